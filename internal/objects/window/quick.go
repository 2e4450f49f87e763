package window

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/shm"
)

// The methods that begin with Try are the short ways to mapped memory, and to a mailbox. Each
// finishes its call, or does nothing and returns false; the full method then finishes, or says
// what is wrong. A direct call (see package progress) can use them, with an operation
// that is [Direct]. The window is not nil. Only the full method can observe an access.

// MaxElement is the size of the largest element of an accumulation.
const MaxElement = 32

// Direct reports whether a direct call can apply op.
func Direct(op *reduce.Op) bool { return op.Direct() || op == Replace || op == NoOp }

// mapped returns n bytes of a target's memory, if an epoch allows them to be reached.
func (w *Win) mapped(rank, disp, n int) (*target, []byte) {
	if uint(rank) >= uint(len(w.quick)) {
		return nil, nil
	}
	t := &w.quick[rank]
	offset := uint(disp * t.unit)
	end := offset + uint(n)
	if uint(disp) > t.lastDisp || offset >= end || end > uint(len(t.memory)) || !w.mayAccess(t) {
		return nil, nil
	}
	return t, t.memory[offset:end]
}

// TryPut copies src to a target.
func (w *Win) TryPut(rank, disp int, src []byte) bool {
	t, memory := w.mapped(rank, disp, len(src))
	if t == nil {
		return w.mailShort(rank, disp, len(src), src, nil, nil)
	}
	copyQuickly(memory, src)
	return true
}

// TryGet fills dst from a target.
func (w *Win) TryGet(rank, disp int, dst []byte) bool {
	t, memory := w.mapped(rank, disp, len(dst))
	if t == nil {
		return w.mailShort(rank, disp, len(dst), nil, dst, nil)
	}
	copyQuickly(dst, memory)
	return true
}

// copyQuickly copies between slices of one length.
func copyQuickly(dst, src []byte) {
	if len(src) == 8 && len(dst) == 8 {
		*(*[8]byte)(dst) = [8]byte(src)
	} else {
		shm.Copy(dst, src)
	}
}

// TryAccumulate applies op, which is not CompareSwap, to a target and whole elements of src.
func (w *Win) TryAccumulate(rank, disp int, src []byte, op *reduce.Op) bool {
	t, memory := w.mapped(rank, disp, len(src))
	if t == nil {
		return w.mailShort(rank, disp, len(src), src, nil, op)
	}
	if t.control == nil || len(src) > maxLocalBatch || !tryGuard(t.control) {
		return false
	}
	combine(op, memory, src)
	releaseGuard(t.control)
	return true
}

var (
	sum64 = reduce.For(reduce.Sum, reduce.Int64).ID
	sum32 = reduce.For(reduce.Sum, reduce.Int32).ID
)

// TryFetchAndOp applies op to one element, whose old value goes to old. The operand
// and old may lie on the caller's stack, and may be the same memory.
func (w *Win) TryFetchAndOp(rank, disp int, operand, old []byte, op *reduce.Op) bool {
	t, element := w.mapped(rank, disp, len(old))
	if t == nil {
		return w.mailShort(rank, disp, len(old), operand, old, op)
	}
	return t.control != nil && tryUpdate(t.control, element, operand, old, op)
}

// tryUpdate works on a few bytes, unless their guard is held.
func tryUpdate(control, element, operand, old []byte, op *reduce.Op) bool {
	if !tryGuard(control) {
		return false
	}
	order := binary.NativeEndian
	switch {
	case op.ID == sum64 && len(old) == 8 && len(operand) == 8:
		found := order.Uint64(element)
		order.PutUint64(element, found+order.Uint64(operand))
		order.PutUint64(old, found)
	case op.ID == sum32 && len(old) == 4 && len(operand) == 4:
		found := order.Uint32(element)
		order.PutUint32(element, found+order.Uint32(operand))
		order.PutUint32(old, found)
	default:
		room := control[operandOffset:][:len(operand)] // a kernel's arguments escape
		copy(room, operand)
		copy(old, element)
		combine(op, element, room)
	}
	releaseGuard(control)
	return true
}

// TryFlush is Flush, and serves for FlushLocal too.
func (w *Win) TryFlush(rank int) bool {
	if uint(rank) >= uint(len(w.quick)) {
		return false
	}
	t := &w.quick[rank]
	if t.route >= viaFrames || !w.isLocked(t) || w.pollIsDue() {
		return false
	}
	shm.Fence()
	return true
}

// TryFlushAll is FlushAll, and serves for FlushLocalAll and Sync too.
func (w *Win) TryFlushAll() bool {
	if w.carries || w.quick == nil || w.epoch.Load() != lockedAll || w.pollIsDue() {
		return false
	}
	shm.Fence()
	return true
}

// FlushIsFence reports that a flush of any locked rank is no more than [shm.Fence].
func (w *Win) FlushIsFence() bool { return w.pollInterval == 0 }

// So many calls on mapped memory share one poll. In a crowded job a poll gives the CPU
// away, perhaps for milliseconds.
const (
	servingInterval = 8
	crowdedInterval = 1024
)

// pollIsDue counts a call, unless it is the one that must poll. The full method counts that.
func (w *Win) pollIsDue() bool {
	if w.pollInterval == 0 {
		return false
	}
	due := (w.calls.Load()+1)&(w.pollInterval-1) == 0
	if !due {
		w.calls.Add(1)
	}
	return due
}

func (w *Win) timeToPoll() bool { return w.pollInterval != 0 && w.calls.Add(1)&(w.pollInterval-1) == 0 }
