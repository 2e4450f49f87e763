package coll

import "github.com/gomca/gomca/internal/runtime/builtin/collparams"

// bruckLimit is the longest block that is worth forwarding to save messages.
const bruckLimit = 256

func (s *schedule) alltoall(t *team, send, recv *blocks) {
	switch choice := s.comm.tuning.Alltoall; {
	case s.kind == Alltoallv:
		s.alltoallLinear(t, send, recv)
	case auto(choice) && t.board != nil:
		s.sharedAlltoall(t, send, recv)
	case choice == collparams.Bruck || auto(choice) && t.size() > manyRanks && s.size <= bruckLimit:
		s.alltoallBruck(t, send, recv)
	default:
		s.alltoallLinear(t, send, recv)
	}
}

func (s *schedule) alltoallLinear(t *team, send, recv *blocks) {
	s.sendToOthers(t, send)
	s.receiveFromOthers(t, recv)
	s.copy(recv.at(t.me), send.at(t.me))
	s.wait()
}

// alltoallBruck numbers blocks by the distance that they have to go, and in each
// turn moves those that have one bit set.
func (s *schedule) alltoallBruck(t *team, send, recv *blocks) {
	n := t.size()
	space := func(count int) blocks { return blocks{data: s.scratch(count * send.each), each: send.each} }
	held, out, in := space(n), space(n/2), space(n/2)
	s.rotate(held.data, send.data, t.me*send.each)
	for bit := 1; bit < n; bit *= 2 {
		count := 0
		for first := bit; first < n; first += 2 * bit {
			run := min(bit, n-first)
			s.copy(plain(out.span(count, count+run)), plain(held.span(first, first+run)))
			count += run
		}
		s.swap(t.peer(t.me+bit), out.span(0, count), t.peer(t.me-bit), in.span(0, count))
		for first := bit; first < n; first += 2 * bit {
			run, at := min(bit, n-first), (first-bit)/2
			s.copy(plain(held.span(first, first+run)), plain(in.span(at, at+run)))
		}
	}
	for distance := range n {
		s.copy(recv.at(t.wrap(t.me-distance)), held.at(distance))
	}
}
