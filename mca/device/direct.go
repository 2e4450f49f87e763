package device

// These are the forms for a direct call, whose rules are in package progress. They run
// the library on the caller's stack, so no goroutine may use them: ask the engine's
// InDirectCall first. The buffers of such a call are C's, and need no pinning.

// HasDirect reports whether the functions named ...Direct can be used.
func (q *Queue[T]) HasDirect() bool { return callsC && q.traits.C.Step != 0 }

// What Entries.Send returns, in the order of record.h.
const (
	_ = iota
	sent
	posted
)

// SendDirect is Inject. If that would fail it may post a Send instead, which it returns.
func (q *Queue[T]) SendDirect(peer int32, bits uint64, data []byte) (done bool, begun *Op[T]) {
	if q.err != nil || q.batch.sends != nil {
		return false, nil
	}
	q.idle = false
	var spare uintptr
	if len(q.free) > 0 && len(data) <= q.unregistered {
		spare = q.free[len(q.free)-1].Address()
	}
	c := &q.traits.C
	outcome := callC(c.Send, c.Handle, uintptr(peer), uintptr(bits), addressOf(data), uintptr(len(data)), spare)
	if outcome != posted {
		return outcome == sent, nil
	}
	op := q.take(Send, peer, bits)
	op.Outcome, op.data, op.Length = Pending, addressOf(data), len(data)
	return false, op
}

// RecvDirect is New and Use for a Recv. It returns nil if that takes more memory.
func (q *Queue[T]) RecvDirect(peer int32, bits uint64, data []byte) *Op[T] {
	inPlace := len(data) > 0 && len(data) <= q.unregistered
	if len(q.free) == 0 || len(data) > q.maxMessage || !inPlace && len(data) > smallSize {
		return nil
	}
	op := q.take(Recv, peer, bits)
	op.Length = len(data)
	if inPlace {
		op.data, op.key = addressOf(data), 0
	} else {
		op.own, op.target.Bytes = op.small[:len(data)], data
	}
	return op
}

// StepDirect is Step. It returns false if it has left something for Step to do.
func (q *Queue[T]) StepDirect(effort Effort) (work int, all bool) {
	b, c := q.batch, &q.traits.C
	if q.err != nil || callC(c.Step, c.Handle, b.Address(), uintptr(q.polls[effort]), 0, 0, 0) != 0 {
		return 0, false
	}
	work, b.work = b.work, 0
	if work > 0 {
		q.idle = false
	}
	q.steps++
	return work, b.sends == nil && b.receives == nil
}

// Ended returns what Next would, and leaves it in place.
func (q *Queue[T]) Ended() *Op[T] {
	if r := q.batch.firstDone; r != nil {
		return q.ops[r.ID]
	}
	return nil
}

// EndDirect is Next, Deliver and Free for the operation that Ended has returned, or does
// nothing and returns false.
func (op *Op[T]) EndDirect() bool {
	if op.pinned || op.block.region != nil || op.target.Layout != nil {
		return false
	}
	op.queue.batch.firstDone = op.next
	if op.target.Bytes != nil {
		copy(op.target.Bytes[op.offset:], op.own[:min(op.Size, len(op.own))])
	}
	op.recycle()
	return true
}
