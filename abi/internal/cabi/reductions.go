package cabi

import (
	"cmp"

	"github.com/gomca/gomca/internal/objects/coll"
)

// The methods of operands take a pointer, since a copy of five fresh words stalls the processor.
type operands struct {
	send, recv   address
	count        int
	datatype, op handle
}

func (o *operands) input() data  { return data{o.send, o.count, o.datatype} }
func (o *operands) output() data { return data{o.recv, o.count, o.datatype} }

func (o *operands) useOp(call *coll.Call) {
	var err error
	call.Op, err = kernelFor(o.op, o.datatype)
	note(call, err)
}

func reduceToRoot(o operands, root int, c *communicator, f form) error {
	call := coll.Call{Kind: coll.Reduce, Root: root}
	if c.ownBlock(&call, &call.Send, o.input()) {
		use(&call, &call.Recv, o.output(), 1)
	}
	if root != mpiProcNull {
		o.useOp(&call)
	}
	return f.run(c, &call)
}

// allreduce also serves the scans.
func allreduce(kind coll.Kind, o operands, c *communicator, f form) error {
	if kind == coll.Allreduce && f.request == nil {
		out, plainOut := o.output().plain()
		in, plainIn := o.input().plain()
		if o.send == mpiInPlace && c.Remote() == nil {
			in, plainIn = out, true
		}
		if op, err := kernelFor(o.op, o.datatype); err == nil && plainIn && plainOut {
			return c.Collective().Allreduce(in, out, op)
		}
	}
	call := coll.Call{Kind: kind}
	useUnlessInPlace(&call, &call.Send, o.input(), 1)
	if kind != coll.Exscan || c.Rank() > 0 || call.InPlace {
		use(&call, &call.Recv, o.output(), 1)
	}
	o.useOp(&call)
	return f.run(c, &call)
}

func reduceScatterBlock(o operands, c *communicator, f form) error {
	call, times := coll.Call{Kind: coll.ReduceScatterBlock}, 1
	useUnlessInPlace(&call, &call.Send, o.input(), c.Group().Size())
	if call.InPlace {
		times = c.Group().Size()
	}
	use(&call, &call.Recv, o.output(), times)
	o.useOp(&call)
	return f.run(c, &call)
}

func reduceScatter(send, recv address, counts list, datatype, op handle, c *communicator, f form) error {
	var r reader
	call := coll.Call{Kind: coll.ReduceScatter, Recvs: coll.Blocks{Counts: r.ints(counts, c.Group().Size())}}
	t, err := types.get(datatype)
	call.Fault = cmp.Or(r.err, err)
	if call.Fault != nil {
		return f.run(c, &call)
	}
	o := operands{send, recv, 0, datatype, op}
	for _, count := range call.Recvs.Counts {
		o.count += count
		if count < 0 {
			note(&call, negativeCount(count))
		}
	}
	useUnlessInPlace(&call, &call.Send, o.input(), 1)
	if !call.InPlace {
		o.count = call.Recvs.Counts[c.Rank()]
	}
	use(&call, &call.Recv, o.output(), 1)
	call.Recvs.Unit = t.Size()
	o.useOp(&call)
	return f.run(c, &call)
}

func reduceLocal(o operands) error {
	op, opErr := kernelFor(o.op, o.datatype)
	in, inErr := o.input().buffer()
	out, outErr := o.output().buffer()
	switch err := cmp.Or(inErr, outErr, opErr); {
	case err != nil:
		return err
	case out.Layout == nil:
		op.Apply(out.Bytes, in.Bytes, out.Bytes)
		return nil
	}
	a, b := make([]byte, in.Size()), make([]byte, in.Size())
	in.Read(a, 0)
	out.Read(b, 0)
	op.Apply(b, a, b)
	out.Write(b, 0)
	return nil
}
