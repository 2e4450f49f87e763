package window

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/gomca/gomca/internal/runtime/frames"
	"github.com/gomca/gomca/internal/runtime/onesided"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

// maxFrameBatch leaves a frame room for the spans.
const maxFrameBatch = 96 * grain

const _ = uint(frames.MaxArgument - headerSize - (maxSpans+grain)*spanSize - maxFrameBatch)

// startOp needs the engine locked.
func (w *Win) startOp(op *onesided.Operation, writes bool) error {
	if writes {
		w.writes++
	}
	return w.stream.Start(op)
}

// carry gives the stream a put or a get for each span.
func (w *Win) carry(x *transfer) error {
	t, buffer := x.target, x.buffer()
	kind, limit := rma.Put, x.length
	if x.Fetches {
		kind = rma.Get
	}
	if buffer.Layout != nil {
		limit = maxLocalBatch
	}
	return x.eachBatch(limit, func(b batch) error {
		w.engine.Lock()
		defer w.engine.Unlock()
		at := b.at
		for _, s := range b.spans {
			n := int(s.Length)
			op := w.stream.New(rma.Request{Op: kind, Rank: t.peer, Region: t.region, Offset: int(s.Address)})
			op.Group = x.group
			switch {
			case buffer.Layout == nil:
				op.Data = buffer.Bytes[at:][:n]
			case x.Fetches:
				op.Data = op.Reserve(n)
				op.Result, op.Into, op.At = op.Data, *buffer, at
			default:
				op.Data = op.Reserve(n)
				buffer.Read(op.Data, at)
			}
			if err := w.startOp(op, !x.Fetches); err != nil {
				return err
			}
			at += n
		}
		return nil
	})
}

// invoke has the target work on each batch. A put is a Replace there, and a get a NoOp.
func (w *Win) invoke(x *transfer) error {
	t, operation := x.target, cmp.Or(x.Op, Replace)
	if x.Op == nil && x.Fetches {
		operation = NoOp
	}
	return x.eachBatch(maxFrameBatch, func(b batch) error {
		operand := x.operandOf(b)
		w.engine.Lock()
		defer w.engine.Unlock()
		op := w.stream.New(rma.Request{Op: frames.Invoke, Rank: t.peer, Region: t.region})
		op.Group = x.group
		op.Scratch = appendUpdate(op.Scratch, operation.ID, x.Fetches, b.spans, operand)
		op.Data = op.Scratch
		switch {
		case x.Fetches && x.Result.Layout == nil:
			op.Result = x.Result.Bytes[b.at:][:b.length]
		case x.Fetches:
			op.Result, op.Into, op.At = op.Reserve(b.length), x.Result, b.at
		}
		return w.startOp(op, !x.Fetches)
	})
}

// deviceSpace waits for a carrier's puts and gets.
type deviceSpace struct {
	win    *Win
	target *target
}

func (d deviceSpace) ReadSpans(dst []byte, spans []shm.Span) error {
	return cmp.Or(d.move(rma.Get, dst, spans), d.win.finish())
}

func (d deviceSpace) WriteSpans(spans []shm.Span, src []byte) error {
	return cmp.Or(d.move(rma.Put, src, spans), d.win.quiet())
}

func (d deviceSpace) move(kind rma.Op, data []byte, spans []shm.Span) error {
	w, t := d.win, d.target
	w.engine.Lock()
	defer w.engine.Unlock()
	for _, s := range spans {
		op := w.stream.New(rma.Request{Op: kind, Rank: t.peer, Region: t.region, Offset: int(s.Address), Data: data[:s.Length]})
		if err := w.startOp(op, kind == rma.Put); err != nil {
			return err
		}
		data = data[s.Length:]
	}
	return nil
}

// controlOp returns an atomic on a word of a target's control block. It needs the engine locked.
func (w *Win) controlOp(t *target, offset int, op rma.AtomicOp, operand uint64) *onesided.Operation {
	return w.stream.New(rma.Request{
		Op: rma.Update, Rank: t.peer, Region: t.controlRegion, Offset: offset,
		Atomic: rma.Atomic{Op: op, Width: 8, Operand: operand},
	})
}

// fetch waits for the old value of an atomic's word. It needs the engine locked.
func (w *Win) fetch(op *onesided.Operation) (uint64, error) {
	op.Data = op.Reserve(8)
	err := w.stream.Do(op)
	return binary.NativeEndian.Uint64(op.Scratch), err
}

// retry repeats a look at a distant word until it succeeds, at first at once and then
// with growing pauses. It needs the engine locked.
func (w *Win) retry(look func() (done bool, err error)) error {
	const quickLooks, longestPause = 16, 20 * time.Millisecond
	var began time.Time
	for looks := 1; ; looks++ {
		done, err := look()
		err = cmp.Or(err, w.lost)
		if done || err != nil {
			return err
		}
		if looks == 1 {
			began = time.Now()
		}
		if looks > quickLooks {
			// A pause that is a small part of the wait so far keeps a queue of waiters moving.
			pause := min(time.Since(began)/64, longestPause)
			if err := w.engine.WaitAtMost(pause, func() bool { return false }); err != nil {
				return err
			}
		}
	}
}

func (w *Win) takeGuardOf(t *target) error {
	if t.control != nil {
		return takeGuard(t.control)
	}
	w.engine.Lock()
	defer w.engine.Unlock()
	return w.retry(func() (bool, error) {
		holder, err := w.fetch(w.controlOp(t, guardOffset, rma.CompareSwap, 1))
		return holder == 0, err
	})
}

func (w *Win) releaseGuardOf(t *target) error {
	if t.control != nil {
		releaseGuard(t.control)
		return nil
	}
	w.engine.Lock()
	defer w.engine.Unlock()
	_, err := w.fetch(w.controlOp(t, guardOffset, rma.Swap, 0))
	return err
}

// finish waits until the buffers of all accesses are free.
func (w *Win) finish() error {
	w.engine.Lock()
	defer w.engine.Unlock()
	return w.stream.Finish()
}

// quiet waits until all accesses have taken effect.
func (w *Win) quiet() error {
	shm.Fence()
	if !w.carries {
		return nil
	}
	w.engine.Lock()
	defer w.engine.Unlock()
	writes := w.writes
	if writes == w.flushed {
		return w.stream.Finish()
	}
	err := w.stream.Settle(rma.Quiet)
	w.flushed = max(w.flushed, writes)
	return err
}

// poll lets other ranks have this one's engine, and its CPU if that is scarce.
func (w *Win) poll() error {
	w.engine.Lock()
	defer w.engine.Unlock()
	w.engine.Poll()
	return w.process.Err()
}
