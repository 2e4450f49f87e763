package core

import (
	"fmt"
	"iter"
	"slices"
	"time"
	"weak"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/mca/pml"
)

// lookGap parts two looks at a rank. Only what both find is stuck: a busy job's
// ranks wait for each other too, at any one moment.
const lookGap = 100 * time.Millisecond

// Waiter is a source of the engine's that is there while something is unfinished.
type Waiter interface {
	// Unfinished lists what that is, with a number that changes when it advances.
	// It is called with the engine locked.
	Unfinished() iter.Seq2[inquiry.Item, uint64]
}

// holder is a pml that can list the messages that wait for receives, with their sizes.
type holder interface {
	Unmatched() iter.Seq2[pml.Envelope, int]
}

// NameContexts gives the words for contexts. Own is false where only the
// library sends messages. Call it unlocked.
func (p *Process) NameContexts(name func(context uint32) (words string, own bool)) {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.nameContext = name
}

// ContextName is what a user knows a context by. It needs the lock.
func (p *Process) ContextName(context uint32) string {
	words, _ := p.nameContext(context)
	return words
}

func numberContext(context uint32) (string, bool) { return fmt.Sprint("context ", context), true }

// sighting is an item, and which operation it is.
type sighting struct {
	inquiry.Item
	op     *operation
	serial uint64
}

// answer tells the launcher what the rank waits for.
func (p *Process) answer() []byte {
	if !p.running.Load() {
		return (&inquiry.Answer{Calls: inquiry.Calls()}).Encode()
	}
	p.Engine.Lock()
	before, uses, _ := p.look()
	probes, vain := p.probeUnmatched(before), p.vainProbes
	p.Engine.Unlock()
	time.Sleep(lookGap)

	p.Engine.Lock()
	a, items := p.stats(), map[inquiry.Item]int{}
	after, usesAfter, skipped := p.look()
	a.Moving, a.More = uses != usesAfter, skipped
	for s := range after {
		if before[s] {
			items[s.Item]++
		} else {
			a.Moving = true
		}
	}
	if p.vainProbes != vain {
		items[p.messageItem(inquiry.Probe, p.lastVainProbe, 0)] = 1
	}
	held := 0
	for envelope, size := range p.unmatched(probes) {
		held++
		if held > maxSightings {
			a.More++
		} else if _, own := p.nameContext(envelope.Context); own {
			items[p.messageItem(inquiry.Held, envelope, p.dataSize(size))]++
		}
	}
	p.Engine.Unlock()
	a.Calls, a.Stopped = p.presentCalls(), p.Stack.StoppedPlugins()
	p.recorder.Flush()
	a.SetItems(items)
	return a.Encode()
}

// maxSightings keeps a rank with a flood of requests quick to answer. Those that
// a call is blocked on are all seen.
const maxSightings = 1000

// look returns what is unfinished, and a number that grows as operations end.
func (p *Process) look() (seen map[sighting]bool, uses uint64, skipped int) {
	seen = map[sighting]bool{}
	if p.Engine.Err() != nil {
		return seen, 0, 0
	}
	for op := range p.operations {
		uses += op.generation
		switch {
		case op.comm == nil || op.Completion.Done() || op.Op == pml.TryProbe || op.Op == pml.TryClaim:
		case len(seen) >= maxSightings && !op.awaited:
			skipped++
		default:
			seen[sighting{op.item(), op, op.generation}] = true
		}
	}
	for item, serial := range p.unfinishedInSources {
		seen[sighting{Item: item, serial: serial}] = true
	}
	if p.finalizing.Load() != nil {
		seen[sighting{Item: inquiry.Item{Kind: inquiry.Finalize, Peer: inquiry.Any, Awaited: true}}] = true
	}
	return seen, uses - p.vainProbes, skipped
}

func (p *Process) unfinishedInSources(yield func(inquiry.Item, uint64) bool) {
	for _, source := range p.Engine.Sources() {
		if w, ok := source.(Waiter); ok {
			for item, serial := range w.Unfinished() {
				if !yield(item, serial) {
					return
				}
			}
		}
	}
}

// loosen lets the collector take the operations lately made, and their buffers, if
// the program never waits for them. As a part of newOperation it would keep that
// from being inlined in a receive.
func (p *Process) loosen() {
	for p.newest != nil {
		if len(p.loose) == cap(p.loose) {
			p.loose = slices.DeleteFunc(p.loose, func(w weak.Pointer[operation]) bool { return w.Value() == nil })
			p.loose = slices.Grow(p.loose, len(p.loose)+1)
		}
		op := p.newest
		p.loose, p.newest, op.older = append(p.loose, weak.Make(op)), op.older, nil
	}
}

func (p *Process) operations(yield func(*operation) bool) {
	for op := p.newest; op != nil; op = op.older {
		if !yield(op) {
			return
		}
	}
	for _, w := range p.loose {
		if op := w.Value(); op != nil && !yield(op) {
			return
		}
	}
	for op := range p.persistent {
		if !yield(op) {
			return
		}
	}
}

func (op *operation) item() inquiry.Item {
	kind, size := inquiry.Receive, 0
	switch {
	case op.Op.Sends():
		kind, size = inquiry.Send, op.Buffer.Size()
	case op.Op != pml.Recv && op.Op != pml.RecvClaimed:
		kind = inquiry.Probe
	}
	item := op.process.messageItem(kind, op.Envelope, size)
	item.Awaited = op.isAwaited()
	return item
}

// isAwaited reports whether a call is blocked on the operation.
func (op *operation) isAwaited() bool { return op.awaited && !op.handle().usedUp() }

// Awaited reports whether a call is blocked on the task.
func (t Task) Awaited() bool { return t.op.isAwaited() }

func (p *Process) messageItem(kind inquiry.Kind, e pml.Envelope, size int) inquiry.Item {
	return inquiry.Item{Kind: kind, Peer: int(e.Peer), Tag: int(e.Tag), Bytes: size, Comm: p.ContextName(e.Context)}
}

// probeUnmatched asks a pml that cannot list its messages for the oldest one in
// the first context, and in each that has an unfinished operation.
func (p *Process) probeUnmatched(seen map[sighting]bool) map[uint32]*pml.Request {
	if _, lists := p.Stack.PML.(holder); lists || p.Engine.Err() != nil {
		return nil
	}
	probes := map[uint32]*pml.Request{0: nil}
	for s := range seen {
		if s.op != nil {
			probes[s.op.Envelope.Context] = nil
		}
	}
	for context := range probes {
		probes[context] = &pml.Request{Op: pml.TryProbe, Envelope: pml.Envelope{Context: context, Peer: AnySource, Tag: AnyTag}}
		p.pml.Post(probes[context])
	}
	return probes
}

func (p *Process) unmatched(probes map[uint32]*pml.Request) iter.Seq2[pml.Envelope, int] {
	if h, lists := p.Stack.PML.(holder); lists {
		return h.Unmatched()
	}
	return func(yield func(pml.Envelope, int) bool) {
		for context, r := range probes {
			if got := r.Status; r.Completion.Done() && got.Matched && !yield(pml.Envelope{Context: context, Peer: got.Peer, Tag: got.Tag}, got.Size) {
				return
			}
		}
	}
}
