package main

// collective is one row of the table.
type collective struct {
	name, generic, parameters string
	call                      string // the kind, and the other fields of the coll.Call
	doc                       string
}

const (
	anyType = "[T any]"
	number  = "[T Number]"

	buffers    = ", Send: mca.Buffer{Bytes: elem.Bytes(send)}, Recv: mca.Buffer{Bytes: elem.Bytes(recv)},\n"
	plain      = buffers + "Fault: elementFault[T]()"
	equal      = plain + ",\nSends: coll.Blocks{Unit: elem.Size[T]()}"
	counted    = ",\nRecvs: coll.Blocks{Counts: counts, Displs: displs, Unit: elem.Size[T]()}"
	predefined = "Op: operation[T](op), Fault: operationFault[T](op)"
	rooted     = ", Root: root"

	twoSlices = "send, recv []T"
	intoV     = "send, recv []T, counts, displs []int"
	bothV     = "send []T, sendCounts, sendDispls []int, recv []T, recvCounts, recvDispls []int"
	bothVCall = plain + ",\nSends: coll.Blocks{Counts: sendCounts, Displs: sendDispls, Unit: elem.Size[T]()},\nRecvs: coll.Blocks{Counts: recvCounts, Displs: recvDispls, Unit: elem.Size[T]()}"
	views     = "send, recv []View"
	viewsCall = ",\nSends: coll.Blocks{Parts: parts.send},\nRecvs: coll.Blocks{Parts: parts.recv}, Fault: parts.fault"
)

var collectives = []collective{
	{"Bcast", anyType, "buf []T, root int", "Bcast, Recv: mca.Buffer{Bytes: elem.Bytes(buf)}, Fault: elementFault[T]()" + rooted,
		"copies root's buf into that of every other rank. They have one length."},
	{"BcastView", "", "buf View, root int", "Bcast, Recv: buf.buffer, Fault: buf.err" + rooted,
		"is [Bcast] for a view. The ranks' views may differ in all but length."},
	{"Gather", anyType, twoSlices + ", root int", "Gather" + plain + rooted,
		"puts each rank's send, in rank order, into root's recv, which is exactly\nlong enough. Other ranks ignore recv."},
	{"Gatherv", anyType, intoV + ", root int", "Gatherv" + plain + counted + rooted,
		"is a [Gather] in which rank i sends counts[i] elements, for\nrecv[displs[i]:]. With nil displs the blocks follow one another. Only root\nneeds recv, counts and displs."},
	{"Scatter", anyType, twoSlices + ", root int", "Scatter" + plain + rooted,
		"cuts root's send into equal blocks, and puts block i into the recv of rank\ni, which is exactly long enough. Other ranks ignore send."},
	{"Scatterv", anyType, "send []T, counts, displs []int, recv []T, root int", "Scatterv" + plain + ",\nSends: coll.Blocks{Counts: counts, Displs: displs, Unit: elem.Size[T]()}" + rooted,
		"is a [Scatter] in which rank i gets the counts[i] elements at\nsend[displs[i]:]. With nil displs the blocks follow one another. Only root\nneeds send, counts and displs."},
	{"Allgather", anyType, twoSlices, "Allgather" + plain, "is a [Gather] to every rank."},
	{"Allgatherv", anyType, intoV, "Allgatherv" + plain + counted, "is a [Gatherv] to every rank."},
	{"Alltoall", anyType, twoSlices, "Alltoall" + equal,
		"cuts send and recv into a block for each rank. Block j of rank i's send\nbecomes block i of rank j's recv."},
	{"Alltoallv", anyType, bothV, "Alltoallv" + bothVCall,
		"is an [Alltoall] whose blocks have their own lengths and places. With nil\ndisplacements they follow one another."},
	{"Alltoallw", "", views, "Alltoallv" + viewsCall,
		"is an [Alltoall] whose blocks are views, each of its own type and shape."},
	{"Reduce", number, twoSlices + ", op Op, root int", "Reduce" + buffers + predefined + rooted,
		"combines the ranks' send, element by element, into root's recv, which has\nthe same length and may be send. Other ranks ignore recv."},
	{"Allreduce", number, twoSlices + ", op Op", "Allreduce" + buffers + predefined,
		"is a [Reduce] to every rank. Each gets the same bits, in every run."},
	{"ReduceScatterBlock", number, twoSlices + ", op Op", "ReduceScatterBlock" + buffers + predefined,
		"is a [Reduce] and then a [Scatter] of the result."},
	{"ReduceScatter", number, twoSlices + ", counts []int, op Op", "ReduceScatter" + buffers + predefined + ",\nRecvs: coll.Blocks{Counts: counts, Unit: elem.Size[T]()}",
		"is a [Reduce], of whose result rank i gets the next counts[i] elements."},
	{"Scan", number, twoSlices + ", op Op", "Scan" + buffers + predefined,
		"gives each rank the [Reduce] of itself and the ranks before it."},
	{"Exscan", number, twoSlices + ", op Op", "Exscan" + buffers + predefined,
		"gives each rank the [Reduce] of the ranks before it. Rank 0 ignores recv."},
	{"NeighborAllgather", anyType, twoSlices, "NeighborAllgather" + plain,
		"gives send to each destination in c's topology, and cuts recv into a\nblock for each source. The block of a [ProcNull] stays as it is."},
	{"NeighborAllgatherv", anyType, intoV, "NeighborAllgatherv" + plain + counted,
		"is a [NeighborAllgather] with blocks as in [Gatherv]."},
	{"NeighborAlltoall", anyType, twoSlices, "NeighborAlltoall" + equal,
		"cuts send into a block for each destination in c's topology, and recv\ninto one for each source."},
	{"NeighborAlltoallv", anyType, bothV, "NeighborAlltoallv" + bothVCall,
		"is a [NeighborAlltoall] with blocks as in [Alltoallv]."},
	{"NeighborAlltoallw", "", views, "NeighborAlltoallv" + viewsCall,
		"is a [NeighborAlltoall] whose blocks are views."},
}

// shortcuts begin the blocking forms that have a shorter way than Run.
var shortcuts = map[string]string{
	"Allreduce": `if kernel := operation[T](op); kernel != nil {
		return c.collective().Allreduce(elem.Bytes(send), elem.Bytes(recv), kernel)
	}
	`,
}
