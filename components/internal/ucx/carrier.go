//go:build ucx && cgo

package ucx

import (
	"fmt"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

// pooledWorker is a UCX worker with its own endpoints and keys, behind some contexts.
type pooledWorker struct {
	*Pool
	queue           *device.Queue[*rma.Request]
	posted, flushed uint64 // operations given to UCX, and those of them that a finished flush covers
	contexts        int
	// fences means that UCX's own fence serves. That of a later worker could block, and
	// leave the first, which the peers wait for, unpolled.
	fences  bool
	crossed uint64 // the latest operation for a rank that the processor reaches too
}

type op = device.Op[*rma.Request]

var atomics = [...]device.Atomic{
	rma.Load: device.Add, rma.Swap: device.Swap, rma.CompareSwap: device.CompareSwap,
	rma.Add: device.Add, rma.And: device.And, rma.Or: device.Or, rma.Xor: device.Xor,
}

func (w *pooledWorker) Post(r *rma.Request) {
	if w.performHere(r) {
		w.engine.Complete(&r.Completion)
		return
	}
	if r.Op == rma.Fence && w.fences && (w.parts == nil || w.context.fencesByEndpoint) && w.crossed <= w.flushed {
		shm.Fence()
		o := w.queue.New(device.Fence, device.AnyPeer, 0)
		o.User = r
		o.Submit()
		w.step(device.PostOnly)
		return
	}
	w.posted++
	o := w.queue.New(device.Put, int32(r.Rank), uint64(r.Offset))
	o.User = r
	if region := w.regions[r.Region]; region != nil {
		o.Ignore = region.handle()
	} else if found := w.partAt(r.Offset); found != nil && r.Op < rma.Fence {
		o.Ignore, o.Bits = found.regions[r.Rank].handle(), uint64(r.Offset-found.offset)
	}
	switch r.Op {
	case rma.Put:
		o.Use(&mca.Buffer{Bytes: r.Data})
	case rma.Get:
		o.Kind = device.Get
		o.Use(&mca.Buffer{Bytes: r.Data})
	case rma.Update:
		prepareAtomic(o, r.Atomic, len(r.Data) > 0)
		if w.mapped(r) != nil {
			w.crossed = w.posted
		}
	default:
		o.Kind, o.Peer, o.Operand = device.Flush, device.AnyPeer, w.posted
	}
	o.Submit()
	w.step(device.PostOnly)
}

// performHere does what needs no UCX.
func (w *pooledWorker) performHere(r *rma.Request) (done bool) {
	var memory []byte
	if r.Op == rma.Fence || r.Op == rma.Quiet {
		done = w.flushed == w.posted
	} else {
		memory = w.mapped(r)
		done = memory != nil && (r.Op != rma.Update || !w.cardAtomics)
	}
	if done {
		r.Perform(memory)
	}
	return done
}

func prepareAtomic(o *op, a rma.Atomic, wanted bool) {
	o.Kind, o.Atomic, o.Operand = device.Fetch, atomics[a.Op], a.Operand
	switch word := o.Reserve(int(a.Width)); {
	case a.Op == rma.Load:
		o.Operand = 0
	case a.Op == rma.CompareSwap:
		o.Operand = a.Compare
		rma.PutWord(word, a.Operand)
	case a.Op != rma.Swap && !wanted:
		o.Kind = device.Update
	}
}

func (w *pooledWorker) step(effort device.Effort) int {
	work, err := w.queue.Step(effort)
	w.check(err)
	for o := w.queue.Next(); o != nil; o = w.queue.Next() {
		r := o.User
		switch {
		case o.Outcome == device.Failed && o.Peer == device.AnyPeer:
			w.check(o.Failure())
			continue
		case o.Outcome == device.Failed:
			w.engine.Fail(w.lost(r.Rank, o.Failure()))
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

func (w *pooledWorker) check(err error) {
	if err != nil {
		w.engine.Fail(fmt.Errorf("%s: %w", w.options.Name, err))
	}
}

func (w *pooledWorker) Poll() int { return w.step(device.EffortOf(w.engine)) }

func (w *pooledWorker) Arm() bool {
	idle, err := w.queue.Arm(false)
	w.check(err)
	return idle
}

func (*pooledWorker) Disarm() {}

// Close ends a context, and keeps the worker for the next.
func (w *pooledWorker) Close() error {
	w.engine.Lock()
	defer w.engine.Unlock()
	w.contexts--
	return nil
}
