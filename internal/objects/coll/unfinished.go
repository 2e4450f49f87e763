package coll

import (
	"iter"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// Unfinished names the active collective once for each rank that it lacks.
func (s *source) Unfinished() iter.Seq2[inquiry.Item, uint64] {
	c := (*Comm)(s)
	kind, task := c.schedule.kind, c.task
	if (kind == setup || kind == Barrier && c.checking.programs) && c.waiting.Len() > 0 { // which stands before the user's call
		kind, task = c.waiting.Front().call.Kind, c.waiting.Front().task
	}
	item := inquiry.Item{
		Kind: inquiry.Collective, Awaited: task.Awaited(), Name: kind.String(),
		Comm: c.process.ContextName(c.context), First: int(c.all.peers[0]),
	}
	return func(yield func(inquiry.Item, uint64) bool) {
		if c.lost != nil {
			return // it is about to end by itself
		}
		for _, peer := range c.schedule.lacking() {
			item.Peer = int(peer)
			if !yield(item, uint64(c.history.calls)) {
				return
			}
		}
	}
}

// lacking returns the ranks of the job that the next step needs, or inquiry.Any.
func (s *schedule) lacking() (peers []int32) {
	if st := s.steps[s.next]; st.action == runExchange && s.posted == 0 {
		x := &s.exchanges[st.target]
		peers = x.absent(x.eager.from, x.eager.to)
		if peers == nil {
			peers = x.absent(0, x.team.size()) // a writer waits for its readers
		}
	} else {
		for _, r := range s.inFlight() {
			if !r.Completion.Done() {
				peers = append(peers, r.Envelope.Peer)
			}
		}
	}
	if peers == nil {
		return []int32{inquiry.Any}
	}
	return peers
}

// absent returns those of a range of ranks that have posted no descriptor.
func (x *exchange) absent(from, to int) (peers []int32) {
	for rank := from; rank < to; rank++ {
		if b := x.segment; rank != b.me && !b.descriptor(rank).has(b.now) {
			peers = append(peers, x.team.peers[rank])
		}
	}
	return peers
}
