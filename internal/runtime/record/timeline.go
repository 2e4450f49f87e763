package record

import (
	"slices"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// timeline is the part of a recorder that only a trace needs.
type timeline struct {
	room    int       // for more events
	arrived []arrived // messages whose arrows end with the next call
}

type arrived struct {
	message uint64
	thread  int // that waits for it in the call that posted its receive, or -1
}

// spend takes room for an event, if there is any.
func (r *Recorder) spend() bool {
	if r.room == 0 {
		r.next.Truncated = true
		return false
	}
	r.room--
	return true
}

func (r *Recorder) addSpan(s Span) {
	if !r.spend() {
		r.arrived = nil
		return
	}
	r.next.Spans = append(r.next.Spans, s)
	r.arrived = slices.DeleteFunc(r.arrived, func(a arrived) bool {
		ends := a.thread < 0 || a.thread == s.Thread
		if ends {
			// A viewer ties an arrow to the call that surrounds its end.
			r.next.Ends = append(r.next.Ends, End{a.message, true, s.Thread, max(s.Began, s.Ended-1)})
		}
		return ends
	})
}

// arrows numbers the messages of each envelope, which arrive in the order of their
// sends. So both ends find the same name for a message, and it carries nothing more.
type arrows struct {
	pml.Module
	recorder       *Recorder
	sent, received map[pml.Envelope]uint64
	posted         map[*pml.Request]*receive
	inOrder        map[pml.Envelope][]*receive // those without wildcards
}

type receive struct {
	thread int
	began  int64  // of the call that has posted it
	number uint64 // of its message, from 1, once that is known
}

// DrawArrows returns a pml that adds the messages of m to the timeline.
func (r *Recorder) DrawArrows(engine *progress.Engine, m pml.Module) pml.Module {
	a := &arrows{
		recorder: r, sent: map[pml.Envelope]uint64{}, received: map[pml.Envelope]uint64{},
		posted: map[*pml.Request]*receive{}, inOrder: map[pml.Envelope][]*receive{},
	}
	a.Module = pml.Observe(pml.Env{Engine: engine}, m, a.completed)
	return a
}

func (a *arrows) TrySend(to pml.Envelope, data []byte) bool {
	now := observe.Now()
	sent := a.Module.TrySend(to, data)
	if sent {
		a.send(to, now)
	}
	return sent
}

func (a *arrows) Post(r *pml.Request) {
	if r.Op.Sends() {
		a.send(r.Envelope, observe.Now())
	} else if r.Op.Receives() {
		a.post(r)
	}
	a.Module.Post(r)
}

func (a *arrows) send(to pml.Envelope, at int64) {
	r := a.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.spend() {
		return
	}
	a.sent[to]++
	if call := observe.Current(); call != nil {
		r.next.Ends = append(r.next.Ends, End{messageName(r.rank.Rank, int(to.Peer), to, a.sent[to]), false, call.Thread, at})
	}
}

func messageName(from, to int, e pml.Envelope, number uint64) uint64 {
	return hash(uint64(from), uint64(to), uint64(e.Context), uint64(e.Tag), number)
}

func (a *arrows) post(request *pml.Request) {
	r, posted := a.recorder, &receive{thread: -1}
	r.mu.Lock()
	defer r.mu.Unlock()
	if call := observe.Current(); call != nil && call.Thread < len(r.threads) {
		posted.thread, posted.began = call.Thread, r.threads[call.Thread].began
	}
	a.posted[request] = posted
	if e := request.Envelope; e.Peer != pml.AnySource && e.Tag != pml.AnyTag {
		a.inOrder[e] = append(a.inOrder[e], posted)
	}
}

func (a *arrows) completed(request *pml.Request) {
	posted := a.posted[request]
	if posted == nil {
		return
	}
	delete(a.posted, request)
	from := pml.Envelope{Context: request.Envelope.Context, Peer: request.Status.Peer, Tag: request.Status.Tag}
	older := a.dequeue(request.Envelope, posted, request.Status.Matched)
	r := a.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	if !request.Status.Matched || !r.spend() {
		return
	}
	// A short message can end before a long one that was matched first.
	for _, matched := range append(older, posted) {
		if matched.number == 0 {
			a.received[from]++
			matched.number = a.received[from]
		}
	}
	thread := posted.thread
	if thread >= 0 && (r.threads[thread].site == nil || r.threads[thread].began != posted.began) {
		thread = -1
	}
	r.arrived = append(r.arrived, arrived{messageName(int(from.Peer), r.rank.Rank, from, posted.number), thread})
}

// dequeue takes a receive out of its queue. If it has matched then so have all
// before it, which it takes out too, and returns.
func (a *arrows) dequeue(e pml.Envelope, posted *receive, matched bool) (older []*receive) {
	queue := a.inOrder[e]
	switch i := slices.Index(queue, posted); {
	case i < 0:
		return nil
	case matched:
		older, queue = queue[:i:i], queue[i+1:]
	default:
		queue = slices.Delete(queue, i, i+1)
	}
	a.inOrder[e] = queue
	if len(queue) == 0 {
		delete(a.inOrder, e)
	}
	return older
}
