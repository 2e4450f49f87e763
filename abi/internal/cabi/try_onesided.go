package cabi

import (
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/objects/window"
)

// like returns the bytes of a plain buffer that has the target's count and type.
func (r remote) like(d data) ([]byte, bool) {
	if d.count != r.count || d.datatype != r.datatype {
		return nil, false
	}
	return d.plain()
}

// buffers returns false unless there is an operation, and they are plain.
func (e element) buffers(op *reduce.Op) (operand, old []byte, ok bool) {
	old, ok = e.at(e.result).plain()
	if ok && op != window.NoOp {
		operand, ok = e.at(e.origin).plain()
	}
	return operand, old, ok && op != nil
}

// resumeDirectCalls follows a short call that came by cgo, and returns its outcome. Those leave
// the engine alone, so it falls asleep, and then refuses direct calls until its lock is used.
func resumeDirectCalls(outcome error) error {
	if engine := directEngine; engine != nil && !threaded {
		engine.Lock()
		defer engine.Unlock()
	}
	return outcome
}

// maxDirectCopy bounds the time for which a copy keeps the engine from other threads.
const maxDirectCopy = 512 << 10

func tryPut(origin data, target remote, h handle) bool {
	w := windows.find(h)
	src, ok := target.like(origin)
	return ok && w != nil && len(src) <= maxDirectCopy && w.TryPut(target.rank, target.disp, src)
}

func tryGet(origin data, target remote, h handle) bool {
	w := windows.find(h)
	dst, ok := target.like(origin)
	return ok && w != nil && len(dst) <= maxDirectCopy && w.TryGet(target.rank, target.disp, dst)
}

// directAccumulation returns nil unless a direct call can apply the operation.
func directAccumulation(opHandle, typeHandle handle) *reduce.Op {
	if op := findAccumulation(opHandle, typeHandle); op != nil && window.Direct(op) {
		return op
	}
	return nil
}

func tryAccumulate(origin data, target remote, opHandle, h handle) bool {
	w := windows.find(h)
	op := directAccumulation(opHandle, target.datatype)
	src, ok := target.like(origin)
	return ok && w != nil && op != nil && w.TryAccumulate(target.rank, target.disp, src, op)
}

func tryFetchAndOp(e element, opHandle, h handle) bool {
	w := windows.find(h)
	op := directAccumulation(opHandle, e.datatype)
	operand, old, ok := e.buffers(op)
	return ok && w != nil && w.TryFetchAndOp(e.rank, e.disp, operand, old, op)
}

func tryCompareAndSwap(e element, compare address, h handle) bool {
	w := windows.find(h)
	if w == nil || !e.swappable() {
		return false
	}
	var room [2 * window.MaxElement]byte
	operand, old, ok := e.swap(compare, &room)
	return ok && w.TryFetchAndOp(e.rank, e.disp, operand, old, window.CompareSwap)
}

func tryFence(bits int, h handle) bool {
	w := windows.find(h)
	assertions, ok := assertionsOf(bits)
	return ok && w != nil && w.FenceDirect(assertions)
}

func tryFlush(rank int, h handle) bool {
	w := windows.find(h)
	return w != nil && w.TryFlush(rank)
}

func tryFlushAll(h handle) bool {
	w := windows.find(h)
	return w != nil && w.TryFlushAll()
}
