//go:build ucx && cgo

package ucx

import (
	"fmt"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/spml"
)

// worker is a UCX worker with its own endpoints and keys, behind some contexts.
type worker struct {
	engine          *progress.Engine
	queue           *device.Queue[*spml.Request]
	host            *host
	posted, flushed uint64 // operations given to UCX, and those of them that a finished flush covers
	contexts        int
}

type op = device.Op[*spml.Request]

var atomics = [...]device.Atomic{
	spml.Load: device.Add, spml.Swap: device.Swap, spml.CompareSwap: device.CompareSwap,
	spml.Add: device.Add, spml.And: device.And, spml.Or: device.Or, spml.Xor: device.Xor,
}

// Post makes a fence a flush too: UCX's own fence does not order operations that
// take different transports in older releases, and may block in newer ones.
func (w *worker) Post(r *spml.Request) {
	if w.host.perform(r, w.flushed < w.posted) {
		w.engine.Complete(&r.Completion)
		return
	}
	w.posted++
	o := w.queue.New(device.Put, int32(r.Rank), uint64(r.Offset))
	o.User = r
	switch r.Op {
	case spml.Put:
		o.Use(&mca.Buffer{Bytes: r.Data})
	case spml.Get:
		o.Kind = device.Get
		o.Use(&mca.Buffer{Bytes: r.Data})
	case spml.Update:
		prepareAtomic(o, r.Atomic, len(r.Data) > 0)
	default:
		o.Kind, o.Peer, o.Operand = device.Flush, device.AnyPeer, w.posted
	}
	o.Submit()
	w.step(device.PostOnly)
}

func prepareAtomic(o *op, a spml.Atomic, wanted bool) {
	o.Kind, o.Atomic, o.Operand = device.Fetch, atomics[a.Op], a.Operand
	switch word := o.Reserve(int(a.Width)); {
	case a.Op == spml.Load:
		o.Operand = 0
	case a.Op == spml.CompareSwap:
		o.Operand = a.Compare
		spml.PutWord(word, a.Operand)
	case a.Op != spml.Swap && !wanted:
		o.Kind = device.Update
	}
}

func (w *worker) step(effort device.Effort) int {
	work, err := w.queue.Step(effort)
	w.check(err)
	for o := w.queue.Next(); o != nil; o = w.queue.Next() {
		r := o.User
		switch {
		case o.Outcome == device.Failed && o.Kind == device.Flush:
			w.check(o.Failure())
			continue
		case o.Outcome == device.Failed:
			w.engine.Fail(lost(r.Rank, o.Failure()))
			continue
		case o.Kind == device.Flush:
			w.flushed = max(w.flushed, o.Operand)
		case o.Kind == device.Get:
			o.Deliver(o.Length)
		case o.Kind == device.Fetch:
			copy(r.Data, o.Data())
		}
		o.Free()
		w.engine.Complete(&r.Completion)
	}
	return work
}

func (w *worker) check(err error) {
	if err != nil {
		w.engine.Fail(fmt.Errorf("spml/ucx: %w", err))
	}
}

func (w *worker) Poll() int { return w.step(device.EffortOf(w.engine)) }

func (w *worker) Arm() bool {
	idle, err := w.queue.Arm(false)
	w.check(err)
	return idle
}

func (*worker) Disarm() {}

// Close ends a context, and keeps the worker for the next.
func (w *worker) Close() error {
	w.engine.Lock()
	defer w.engine.Unlock()
	w.contexts--
	return nil
}
