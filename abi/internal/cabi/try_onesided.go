package cabi

import (
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/objects/window"
)

// The quick forms reach mapped memory with plain buffers, or do nothing and return false.

// like returns the bytes of a plain buffer that has the target's count and type.
func (r remote) like(d data) ([]byte, bool) {
	if d.count != r.count || d.datatype != r.datatype {
		return nil, false
	}
	return d.plain()
}

func (w *win) quickPut(origin data, target remote) bool {
	src, ok := target.like(origin)
	return ok && w.TryPut(target.rank, target.disp, src)
}

func (w *win) quickGet(origin data, target remote) bool {
	dst, ok := target.like(origin)
	return ok && w.TryGet(target.rank, target.disp, dst)
}

func (w *win) quickAccumulate(origin data, target remote, op *reduce.Op) bool {
	src, ok := target.like(origin)
	return ok && op != nil && w.TryAccumulate(target.rank, target.disp, src, op)
}

func (w *win) quickFetchAndOp(e element, op *reduce.Op) bool {
	old, ok := e.at(e.result).plain()
	var operand []byte
	if ok && op != window.NoOp {
		operand, ok = e.at(e.origin).plain()
	}
	return ok && op != nil && w.TryFetchAndOp(e.rank, e.disp, operand, old, op)
}

// resumeDirectCalls follows a quick form that came by cgo. Those leave the engine alone,
// so it falls asleep, and then refuses direct calls until somebody has used its lock.
func resumeDirectCalls() error {
	if engine := directEngine; engine != nil && !threaded {
		engine.Lock()
		defer engine.Unlock()
	}
	return nil
}

// maxDirectCount bounds the time for which a copy keeps the engine from other threads.
const maxDirectCount = 16 << 10

func tryPut(origin data, target remote, h handle) bool {
	w := windows.find(h)
	return w != nil && origin.count <= maxDirectCount && w.quickPut(origin, target)
}

func tryGet(origin data, target remote, h handle) bool {
	w := windows.find(h)
	return w != nil && origin.count <= maxDirectCount && w.quickGet(origin, target)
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
	return w != nil && w.quickAccumulate(origin, target, directAccumulation(opHandle, target.datatype))
}

func tryFetchAndOp(e element, opHandle, h handle) bool {
	w := windows.find(h)
	return w != nil && w.quickFetchAndOp(e, directAccumulation(opHandle, e.datatype))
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
