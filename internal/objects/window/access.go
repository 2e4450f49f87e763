package window

import (
	"errors"
	"math/bits"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/onesided"
	"github.com/gomca/gomca/mca"
)

// Access is an operation on a target's memory: a put, a get, or with an Op an accumulation.
type Access struct {
	Rank, Disp int
	Target     datatype.Array // from the displacement
	// Origin goes to the start of the target. It is empty in a get, and with NoOp.
	Origin mca.Buffer
	// Fetches says that the start of Result takes all of the target, as it was before.
	Fetches bool
	Result  mca.Buffer
	Op      *reduce.Op
}

// length is the number of the target's bytes that take part.
func (a *Access) length() int {
	if a.Fetches {
		return a.Target.Size
	}
	return a.Origin.Size()
}

// buffer is the one that a put or a get has.
func (a *Access) buffer() *mca.Buffer {
	if a.Fetches {
		return &a.Result
	}
	return &a.Origin
}

// transfer is an access that has been checked.
type transfer struct {
	*Access
	target *target
	offset int // of the displacement, in the target's memory
	length int
	group  *onesided.Group
}

// Start begins an access. Its buffers are in use until a flush or the end of the epoch.
func (w *Win) Start(a *Access) error {
	if observe.On {
		defer observe.Begin().End()
	}
	x, err := w.check(a)
	if err != nil || x.length == 0 {
		return err
	}
	return w.reportLoss(w.perform(&x))
}

// Request begins an access, and returns a request that ends when its buffers are free.
func (w *Win) Request(a *Access) core.Request {
	defer observe.Begin().End()
	x, err := w.check(a)
	if err != nil {
		return core.Failed(err)
	}
	w.engine.Lock()
	group, request := w.stream.NewGroup()
	w.engine.Unlock()
	if x.length > 0 {
		x.group = group
		err = w.reportLoss(w.perform(&x))
	}
	w.engine.Lock()
	defer w.engine.Unlock()
	group.Done(err)
	return request
}

// FetchAndOp is a TryFetchAndOp on any route. It returns once old has its value.
func (w *Win) FetchAndOp(rank, disp int, operand, old []byte, op *reduce.Op) error {
	if w == nil {
		return w.Check()
	}
	switch {
	case !w.TryFetchAndOp(rank, disp, operand, old, op):
		return w.fetchSlowly(rank, disp, operand, old, op)
	case w.timeToPoll():
		return w.poll()
	}
	return nil
}

func (w *Win) fetchSlowly(rank, disp int, operand, old []byte, op *reduce.Op) error {
	defer observe.Begin().End()
	s := workspaces.Get().(*workspace)
	n := copy(s.element[:], operand)
	result := s.element[n:][:len(old)]
	copy(result, old)
	a := Access{
		Rank: rank, Disp: disp, Target: datatype.Bytes(len(old)), Op: op,
		Origin: mca.Buffer{Bytes: s.element[:n]}, Fetches: true, Result: mca.Buffer{Bytes: result},
	}
	err := w.Start(&a)
	if err == nil && rank != core.ProcNull && w.targets[rank].route == viaFrames {
		err = w.finish()
	}
	if err != nil {
		return err // the stream may still hold the workspace
	}
	copy(old, result)
	workspaces.Put(s)
	return nil
}

// StartSwap begins a CompareSwap, and needs operand no longer once it returns.
func (w *Win) StartSwap(rank, disp int, operand, old []byte) error {
	if w.TryFetchAndOp(rank, disp, operand, old, CompareSwap) {
		return nil
	}
	s := workspaces.Get().(*workspace)
	defer workspaces.Put(s) // every route copies or uses the operand at once
	n := copy(s.element[:], operand)
	return w.Start(&Access{
		Rank: rank, Disp: disp, Target: datatype.Bytes(len(old)), Op: CompareSwap,
		Origin: mca.Buffer{Bytes: s.element[:n]}, Fetches: true, Result: mca.Buffer{Bytes: old},
	})
}

// check returns a transfer of no length if there is nothing to do.
func (w *Win) check(a *Access) (transfer, error) {
	t, err := w.target(a.Rank)
	if t == nil {
		return transfer{}, err
	}
	x := transfer{Access: a, target: t, length: a.length()}
	switch size := a.Target.Size; {
	case a.Origin.Size() > size && a.Op != CompareSwap:
		return x, errclass.Truncate.Errorf("%v: the origin has %d bytes, and the target holds %d", core.ErrTruncate, a.Origin.Size(), size)
	case a.Fetches && a.Result.Size() < size:
		return x, errclass.Truncate.Errorf("%v: the target has %d bytes, and the buffer holds %d", core.ErrTruncate, size, a.Result.Size())
	case a.Disp < 0 && w.flavor != Dynamic:
		return x, errclass.Disp.Errorf("invalid displacement: it is %d", a.Disp)
	case w.epoch.Load() != fenced && !w.mayAccess(t):
		return x, errNoEpoch(a.Rank)
	case x.length > 0:
		if err := w.checkRange(&x); err != nil {
			return x, err
		}
	}
	if !w.mayAccess(t) { // only an access that is valid begins a fence's epoch
		return x, errNoEpoch(a.Rank)
	}
	return x, nil
}

func errNoEpoch(rank int) error {
	return syncError("no epoch gives access to rank %d: begin one with a fence, a start or a lock", rank)
}

// checkRange also sets the transfer's offset.
func (w *Win) checkRange(x *transfer) error {
	const limit = 1 << 61 // leaves room to add any displacement of a datatype
	overflow, offset := bits.Mul64(uint64(x.Disp), uint64(x.target.unit))
	x.offset = int(offset)
	if w.flavor == Dynamic {
		return w.checkAttached(x)
	}
	if overflow != 0 || offset > limit || x.offset+x.Target.Low < 0 || x.offset+x.Target.High > x.target.size {
		return errclass.RMARange.Errorf("out of the window's range: the access covers bytes %d to %d from the displacement %d, in units of %d, and rank %d has %d bytes",
			x.Target.Low, x.Target.High-1, x.Disp, x.target.unit, x.Rank, x.target.size)
	}
	return nil
}

func (w *Win) perform(x *transfer) error {
	t := x.target
	if observe.On {
		w.process.CountAccess(t.peer, x.length)
	}
	if t.route == viaKernel {
		core.KernelCopies.RLock()
		defer core.KernelCopies.RUnlock()
	}
	switch {
	case t.route == viaFrames && (x.Op != nil || !x.contiguous()):
		return w.invoke(x)
	case x.Op != nil:
		return w.accumulate(x)
	case t.memory != nil:
		x.copyMapped()
		return nil
	case t.route >= viaFrames:
		return w.carry(x)
	case t.mailbox != nil && x.length >= minSharedCopy && x.contiguous():
		return w.copyTogether(x)
	}
	return x.copyThrough(w.spaceOf(t))
}

// reportLoss tells the engine of a dead target that an access has found first, and returns err.
func (w *Win) reportLoss(err error) error {
	if err == nil {
		return nil
	}
	if lost, ok := errors.AsType[*mca.PeerLost](err); ok {
		w.engine.Lock()
		defer w.engine.Unlock()
		w.engine.FailPeer(lost.Rank, lost)
	}
	return err
}

func (x *transfer) contiguous() bool { return x.Target.Contiguous() && x.buffer().Layout == nil }
