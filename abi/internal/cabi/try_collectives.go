package cabi

import "github.com/gomca/gomca/internal/objects/coll"

func tryBarrier(comm handle) bool {
	c := readyComm(comm)
	return c != nil && c.Collective().RunDirect(&coll.Plain{Kind: coll.Barrier})
}

func tryBcast(d data, root int, comm handle) bool {
	bytes, ok := d.plain()
	c := readyComm(comm)
	return ok && c != nil && c.Collective().RunDirect(&coll.Plain{Kind: coll.Bcast, Recv: bytes, Root: root})
}

// tryBlocks serves the collectives in which one side, or both, have a block for each rank.
func tryBlocks(kind coll.Kind, out, in data, root int, comm handle) bool {
	c := readyComm(comm)
	if c == nil || uint(out.count|in.count) >= maxCount/uint(c.peers) {
		return false
	}
	if kind == coll.Scatter || kind == coll.Alltoall {
		out.count *= c.peers
	}
	if kind != coll.Scatter {
		in.count *= c.peers
	}
	call := coll.Plain{Kind: kind, Root: root}
	hasSend, hasRecv := true, true
	if kind != coll.Scatter || root == c.Rank() {
		call.Send, hasSend = out.plain()
	}
	if kind != coll.Gather || root == c.Rank() {
		call.Recv, hasRecv = in.plain()
	}
	return hasSend && hasRecv && c.Collective().RunDirect(&call)
}

func tryReduction(kind coll.Kind, in data, out address, opHandle handle, root int, comm handle) bool {
	c, op, t := readyComm(comm), ops.find(opHandle), types.find(in.datatype)
	if c == nil || op == nil || op.function != 0 || t == nil {
		return false
	}
	call := coll.Plain{Kind: kind, Root: root, Op: t.kernels[op.kind], InPlace: in.at == mpiInPlace}
	hasSend, hasRecv := true, true
	if !call.InPlace {
		call.Send, hasSend = in.plain()
	}
	if kind != coll.Reduce || root == c.Rank() {
		call.Recv, hasRecv = data{out, in.count, in.datatype}.plain()
	}
	return hasSend && hasRecv && c.Collective().RunDirect(&call)
}
