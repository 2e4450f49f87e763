package spec

var collectives = Chapter{Number: 6, Title: "Collective communication", File: "collectives", Rows: []Function{
	{
		Name: "Barrier", Collective: true,
		Params: []Param{in("comm", Comm)},
		Go:     "barrier(comm, form{})",
		Try:    "tryBarrier(comm)",
	},
	{
		Name: "Bcast", Large: true, Collective: true,
		Params: []Param{inout("buffer", Buffer), in("count", Count), in("datatype", Datatype), in("root", Rank), in("comm", Comm)},
		Go:     "bcast(data{buffer, count, datatype}, root, comm, form{})",
		Try:    "tryBcast(data{buffer, count, datatype}, root, comm)",
	},
	{
		Name: "Gather", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcount", Count), in("recvtype", Datatype), in("root", Rank), in("comm", Comm),
		},
		Go:  "gather(data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, root, comm, form{})",
		Try: "tryBlocks(coll.Gather, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, root, comm)",
	},
	{
		Name: "Gatherv", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcounts", Count).array(""), in("displs", Displacement).array(""), in("recvtype", Datatype), in("root", Rank),
			in("comm", Comm),
		},
		Go: "gatherv(data{sendbuf, sendcount, sendtype}, blocks{recvbuf, recvcounts, displs, recvtype}, root, comm, form{})",
	},
	{
		Name: "Scatter", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcount", Count), in("recvtype", Datatype), in("root", Rank), in("comm", Comm),
		},
		Go:  "scatter(data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, root, comm, form{})",
		Try: "tryBlocks(coll.Scatter, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, root, comm)",
	},
	{
		Name: "Scatterv", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcounts", Count).array(""), in("displs", Displacement).array(""),
			in("sendtype", Datatype), out("recvbuf", Buffer), in("recvcount", Count), in("recvtype", Datatype), in("root", Rank),
			in("comm", Comm),
		},
		Go: "scatterv(blocks{sendbuf, sendcounts, displs, sendtype}, data{recvbuf, recvcount, recvtype}, root, comm, form{})",
	},
	{
		Name: "Allgather", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcount", Count), in("recvtype", Datatype), in("comm", Comm),
		},
		Go:  "allgather(coll.Allgather, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, comm, form{})",
		Try: "tryBlocks(coll.Allgather, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, 0, comm)",
	},
	{
		Name: "Allgatherv", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcounts", Count).array(""), in("displs", Displacement).array(""), in("recvtype", Datatype), in("comm", Comm),
		},
		Go: "allgatherv(coll.Allgatherv, data{sendbuf, sendcount, sendtype}, blocks{recvbuf, recvcounts, displs, recvtype}, comm, form{})",
	},
	{
		Name: "Alltoall", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcount", Count), in("recvtype", Datatype), in("comm", Comm),
		},
		Go:  "alltoall(coll.Alltoall, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, comm, form{})",
		Try: "tryBlocks(coll.Alltoall, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, 0, comm)",
	},
	{
		Name: "Alltoallv", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcounts", Count).array(""), in("sdispls", Displacement).array(""),
			in("sendtype", Datatype), out("recvbuf", Buffer), in("recvcounts", Count).array(""),
			in("rdispls", Displacement).array(""), in("recvtype", Datatype), in("comm", Comm),
		},
		Go: "alltoallv(coll.Alltoallv, blocks{sendbuf, sendcounts, sdispls, sendtype}, blocks{recvbuf, recvcounts, rdispls, recvtype}, comm, form{})",
	},
	{
		Name: "Alltoallw", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcounts", Count).array(""), in("sdispls", Displacement).array(""),
			in("sendtypes", Datatype).array(""), out("recvbuf", Buffer), in("recvcounts", Count).array(""),
			in("rdispls", Displacement).array(""), in("recvtypes", Datatype).array(""), in("comm", Comm),
		},
		Go: "alltoallv(coll.Alltoallv, typedBlocks{sendbuf, sendcounts, sdispls, sendtypes}, typedBlocks{recvbuf, recvcounts, rdispls, recvtypes}, comm, form{})",
	},
	{
		Name: "Reduce", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), out("recvbuf", Buffer), in("count", Count), in("datatype", Datatype), in("op", Op),
			in("root", Rank), in("comm", Comm),
		},
		Go:  "reduceToRoot(operands{sendbuf, recvbuf, count, datatype, op}, root, comm, form{})",
		Try: "tryReduction(coll.Reduce, data{sendbuf, count, datatype}, recvbuf, op, root, comm)",
	},
	{
		Name: "Allreduce", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), out("recvbuf", Buffer), in("count", Count), in("datatype", Datatype), in("op", Op),
			in("comm", Comm),
		},
		Go:  "allreduce(coll.Allreduce, operands{sendbuf, recvbuf, count, datatype, op}, comm, form{})",
		Try: "tryReduction(coll.Allreduce, data{sendbuf, count, datatype}, recvbuf, op, 0, comm)",
	},
	{
		Name: "Scan", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), out("recvbuf", Buffer), in("count", Count), in("datatype", Datatype), in("op", Op),
			in("comm", Comm),
		},
		Go:  "allreduce(coll.Scan, operands{sendbuf, recvbuf, count, datatype, op}, comm, form{})",
		Try: "tryReduction(coll.Scan, data{sendbuf, count, datatype}, recvbuf, op, 0, comm)",
	},
	{
		Name: "Exscan", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), out("recvbuf", Buffer), in("count", Count), in("datatype", Datatype), in("op", Op),
			in("comm", Comm),
		},
		Go: "allreduce(coll.Exscan, operands{sendbuf, recvbuf, count, datatype, op}, comm, form{})",
	},
	{
		Name: "Reduce_scatter_block", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), out("recvbuf", Buffer), in("recvcount", Count), in("datatype", Datatype), in("op", Op),
			in("comm", Comm),
		},
		Go: "reduceScatterBlock(operands{sendbuf, recvbuf, recvcount, datatype, op}, comm, form{})",
	},
	{
		Name: "Reduce_scatter", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), out("recvbuf", Buffer), in("recvcounts", Count).array(""), in("datatype", Datatype).unchecked(),
			in("op", Op).unchecked(), in("comm", Comm),
		},
		Go: "reduceScatter(sendbuf, recvbuf, recvcounts, datatype, op, comm, form{})",
	},

	// Operations
	{
		Name: "Op_create", Large: true,
		Params: []Param{in("user_fn", countingCallback("MPI_User_function")), in("commute", Logical), out("op", Op)},
		Go:     "opCreate(user_fn, commute, op)",
	},
	{
		Name:   "Op_free",
		Params: []Param{inout("op", Op)},
		Go:     "opFree(op)",
	},
	{
		Name:   "Op_commutative",
		Params: []Param{in("op", Op), out("commute", Logical)},
		Go:     "opCommutative(op, commute)",
	},
	{
		Name: "Reduce_local", Large: true,
		Params: []Param{in("inbuf", Buffer), inout("inoutbuf", Buffer), in("count", Count), in("datatype", Datatype), in("op", Op)},
		Go:     "reduceLocal(operands{inbuf, inoutbuf, count, datatype, op})",
	},
}}
