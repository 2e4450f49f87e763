package coll

import (
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

func (s *schedule) allgather(t *team, send buffer, recv *blocks) {
	switch h, choice := t.hosts, s.comm.tuning.Allgather; {
	case auto(choice) && t.board != nil:
		s.sharedAllgather(t, send, recv)
	case auto(choice) && h != nil && h.firsts != nil && s.kind == Allgather:
		s.allgatherByHost(h, send, recv)
	case s.kind == Allgatherv && choice != collparams.Ring:
		s.allgatherLinear(t, send, recv)
	default:
		s.allgatherMessages(t, send, recv, s.size*s.comm.all.size())
	}
}

func (s *schedule) allgatherMessages(t *team, send buffer, recv *blocks, total int) {
	switch choice := s.comm.tuning.Allgather; {
	case choice == collparams.Linear || auto(choice) && t.size() <= 3:
		s.allgatherLinear(t, send, recv)
	case choice == collparams.Ring || auto(choice) && s.large(t, total):
		s.copy(recv.at(t.me), send)
		s.allgatherRing(t, recv, -1)
	default:
		s.copy(recv.at(t.me), send)
		s.allgatherBruck(t, recv)
	}
}

func (s *schedule) allgatherByHost(h *hosts, send buffer, recv *blocks) {
	byHost := blocks{data: recv.data, each: recv.each, cuts: h.firsts}
	ours := byHost.at(h.leaders.me)
	s.gather(&h.local, send, &blocks{data: ours.bytes, each: recv.each}, 0)
	if h.leads() {
		s.allgather(&h.leaders, ours, &byHost)
	}
	s.bcast(&h.local, plain(recv.data), 0)
}

func (s *schedule) allgatherLinear(t *team, send buffer, recv *blocks) {
	mine := s.repeat(send, t.size())
	s.alltoallLinear(t, &mine, recv)
}

// allgatherRing passes on the blocks, of which each rank has its own. The rank
// that is full, if any, has them all and is sent none.
func (s *schedule) allgatherRing(t *team, all *blocks, full int) {
	for turn := range t.size() - 1 {
		if t.wrap(t.me+1) != full {
			s.send(t.peer(t.me+1), all.at(t.wrap(t.me-turn)))
		}
		if t.me != full {
			s.receive(t.peer(t.me-1), all.at(t.wrap(t.me-turn-1)))
		}
		s.wait()
	}
}

// allgatherBruck doubles the run of blocks that each rank has, from its own on.
// A run that passes the last block goes as two messages.
func (s *schedule) allgatherBruck(t *team, all *blocks) {
	n := t.size()
	for have := 1; have < n; have *= 2 {
		count, to, from := min(have, n-have), t.wrap(t.me-have), t.wrap(t.me+have)
		s.send(t.peers[to], plain(all.span(t.me, min(t.me+count, n))))
		if t.me+count > n {
			s.send(t.peers[to], plain(all.span(0, t.me+count-n)))
		}
		s.receive(t.peers[from], plain(all.span(from, min(from+count, n))))
		if from+count > n {
			s.receive(t.peers[from], plain(all.span(0, from+count-n)))
		}
		s.wait()
	}
}
