package oshmem

import (
	"cmp"
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
)

// The buffers of a collective need not be symmetric. A fault is an error that the
// caller has found in this PE's arguments: the PE takes part all the same, so
// that no other is left waiting.

func (t *Team) run(call *coll.Call) error {
	if err := t.check(); err != nil {
		return err
	}
	return t.comm.Collective().Run(call)
}

// Sync returns once every PE of the team has called it.
func (t *Team) Sync() error {
	if err := t.check(); err != nil {
		return err
	}
	return t.comm.Collective().Barrier()
}

// Barrier quiets the default context, and then syncs.
func (t *Team) Barrier() error {
	defer observe.Begin().End()
	if t == nil {
		return errNoTeam
	}
	if err := t.world.context.Quiet(); err != nil {
		return err
	}
	return t.Sync()
}

// front returns the first n bytes of dst, or a fault.
func front(dst []byte, n int, fault error) (mca.Buffer, error) {
	if len(dst) < n {
		return mca.Buffer{}, cmp.Or(fault, fmt.Errorf("%w: the destination has %d bytes, and needs %d", ErrArg, len(dst), n))
	}
	return mca.Buffer{Bytes: dst[:n]}, fault
}

// Broadcast fills dst on every PE, the root too, from the root's src. Elsewhere
// src is ignored.
func (t *Team) Broadcast(dst, src []byte, root int, fault error) error {
	if t.check() == nil && uint(root) >= uint(t.NPEs()) {
		return errPE(root, t.NPEs())
	}
	if fault == nil && t.PE() == root {
		if len(src) != len(dst) {
			fault = fmt.Errorf("%w: the source has %d bytes, and the destination %d", ErrArg, len(src), len(dst))
		} else if elem.Address(src) != elem.Address(dst) {
			copy(dst, src)
		}
	}
	return t.run(&coll.Call{Kind: coll.Bcast, Root: root, Recv: mca.Buffer{Bytes: dst}, Fault: fault})
}

// Fcollect joins every PE's src, all of one length, at the front of dst.
func (t *Team) Fcollect(dst, src []byte, fault error) error {
	recv, fault := front(dst, len(src)*max(t.NPEs(), 0), fault)
	return t.run(&coll.Call{Kind: coll.Allgather, Send: mca.Buffer{Bytes: src}, Recv: recv, Fault: fault})
}

// Collect is an Fcollect of any lengths, and returns their sum.
func (t *Team) Collect(dst, src []byte, fault error) (total int, err error) {
	defer observe.Begin().End()
	counts := make([]int, max(t.NPEs(), 0))
	if err := t.Fcollect(elem.Bytes(counts), elem.Bytes([]int{len(src)}), fault); err != nil {
		return 0, err
	}
	for _, n := range counts {
		total += n
	}
	recv, fault := front(dst, total, nil)
	return total, t.run(&coll.Call{Kind: coll.Allgatherv, Send: mca.Buffer{Bytes: src}, Recv: recv, Recvs: coll.Blocks{Counts: counts, Unit: 1}, Fault: fault})
}

// Alltoall cuts src into a block of whole units for each PE, and stores the block
// from PE i as block i of dst.
func (t *Team) Alltoall(dst, src []byte, unit int, fault error) error {
	if fault == nil && unit > 0 && len(src)%(unit*t.NPEs()) != 0 {
		fault = fmt.Errorf("%w: %d elements cannot be cut into %d equal blocks", ErrArg, len(src)/unit, t.NPEs())
	}
	recv, fault := front(dst, len(src), fault)
	return t.run(&coll.Call{Kind: coll.Alltoall, Send: mca.Buffer{Bytes: src}, Recv: recv, Fault: fault})
}

// AlltoallStrided is an Alltoall of spaced elements, whose count is that of all
// the blocks together.
func (t *Team) AlltoallStrided(dst, src []byte, s Strides, fault error) error {
	fault = cmp.Or(fault, s.check(dst, s.Dst), s.check(src, s.Src))
	if fault != nil {
		return t.Alltoall(nil, nil, s.Size, fault)
	}
	out, in := make([]byte, s.Count*s.Size), make([]byte, s.Count*s.Size)
	Strides{s.Count, s.Size, 1, s.Src}.copy(out, src)
	if err := t.Alltoall(in, out, s.Size, nil); err != nil {
		return err
	}
	Strides{s.Count, s.Size, s.Dst, 1}.copy(dst, in)
	return nil
}

// Reduce combines every PE's src at the front of dst, which may be src.
func (t *Team) Reduce(dst, src []byte, op *reduce.Op, fault error) error {
	recv, fault := front(dst, len(src), fault)
	if fault == nil && t.check() == nil {
		return t.comm.Collective().Allreduce(src, recv.Bytes, op)
	}
	return t.run(&coll.Call{Kind: coll.Allreduce, Send: mca.Buffer{Bytes: src}, Recv: recv, Op: op, Fault: fault})
}
