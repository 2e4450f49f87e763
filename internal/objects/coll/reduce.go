package coll

import (
	"math/bits"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

// Every reduction combines in an order that only the ranks, the hosts and the
// parameters decide, and ranks that each compute a result take the same order.

func (s *schedule) commutes() bool { return s.op == nil || s.size == 0 || s.op.Commutative }

func (s *schedule) elementSize() int {
	if s.op == nil || s.size == 0 {
		return 1
	}
	return s.op.Grain()
}

// reducesShared reports that the team has a board with room for an element.
func (s *schedule) reducesShared(t *team) bool {
	return t.board != nil && s.elementSize() <= t.board.cell
}

// reducesByHost reports that combining within hosts first keeps the result.
func (s *schedule) reducesByHost(t *team) bool {
	return t.hosts != nil && (s.commutes() || t.hosts.firsts != nil)
}

// reduce, like the others, takes a recv that is send or lies apart from it.
func (s *schedule) reduce(t *team, send, recv []byte, root int) {
	switch choice := s.comm.tuning.Reduce; {
	case t.size() == 1:
		s.copy(plain(recv), plain(send))
	case auto(choice) && s.reducesShared(t):
		s.sharedReduce(t, send, recv, root)
	case auto(choice) && s.reducesByHost(t):
		s.reduceByHost(t, send, recv, root)
	case choice == collparams.ScatterGather || auto(choice) && t.size() > 4 && s.large(t, s.size):
		in, out, mine := s.split(t, send, recv, t.me == root)
		s.reduceScatterLinear(t, &in, mine)
		s.gatherLinear(t, plain(mine), &out, root)
	case s.commutes():
		s.reduceBinomial(t, send, recv, root)
	default:
		s.reduceVia(t, 0, recv, root, len(send), func(result []byte) { s.reduceBinomial(t, send, result, 0) })
	}
}

// split cuts a reduction into a block for each rank, and finds room for this
// rank's block of the result.
func (s *schedule) split(t *team, send, recv []byte, receives bool) (in, out blocks, mine []byte) {
	in = divide(send, t.size(), s.elementSize())
	if !receives {
		return in, out, s.scratch(len(in.span(t.me, t.me+1)))
	}
	out = blocks{data: recv, each: in.each}
	return in, out, out.span(t.me, t.me+1)
}

// reduceVia has reduction leave size bytes at the rank via, and passes them to root.
func (s *schedule) reduceVia(t *team, via int, recv []byte, root, size int, reduction func(result []byte)) {
	switch {
	case via == root || t.me != via && t.me != root:
		reduction(recv)
	case t.me == via:
		result := s.scratch(size)
		reduction(result)
		s.send(t.peers[root], plain(result))
	default:
		reduction(nil)
		s.receive(t.peers[via], plain(recv))
	}
	s.wait()
}

func (s *schedule) reduceByHost(t *team, send, recv []byte, root int) {
	h, at := t.hosts, t.hosts.places[root]
	if at.host == h.leaders.me {
		s.reduceVia(&h.local, 0, recv, at.rank, len(send), func(result []byte) { s.reduceToLeader(h, send, result, at.host) })
	} else {
		s.reduceToLeader(h, send, nil, at.host)
	}
}

func (s *schedule) reduceToLeader(h *hosts, send, recv []byte, host int) {
	if h.leads() && host != h.leaders.me {
		recv = s.scratch(len(send))
	}
	s.reduce(&h.local, send, recv, 0)
	if h.leads() {
		s.reduce(&h.leaders, recv, recv, host)
	}
}

// reduceBinomial combines in the order of the ranks, counted from the root.
func (s *schedule) reduceBinomial(t *team, send, recv []byte, root int) {
	tr, partial := t.treeFrom(root), send
	if tr.size > 1 {
		if t.me != root {
			recv = s.scratch(len(send))
		}
		theirs := s.scratch(len(send))
		for child := 1; child < tr.size; child *= 2 {
			s.receive(t.peer(t.me+child), plain(theirs))
			s.wait()
			s.combine(recv, partial, theirs)
			partial = recv
		}
	}
	if t.me != root {
		s.send(t.peer(t.me-tr.reach), plain(partial))
		s.wait()
	}
}

func (s *schedule) allreduce(t *team, send, recv []byte) {
	switch h, choice := t.hosts, s.comm.tuning.Allreduce; {
	case t.size() == 1:
		s.copy(plain(recv), plain(send))
	case auto(choice) && s.reducesShared(t):
		s.sharedAllreduce(t, send, recv)
	case auto(choice) && s.reducesByHost(t):
		s.reduce(&h.local, send, recv, 0)
		if h.leads() {
			s.allreduce(&h.leaders, recv, recv)
		}
		s.bcast(&h.local, plain(recv), 0)
	case choice == collparams.ScatterAllgather || auto(choice) && t.size() > 2 && s.large(t, s.size):
		in, out, mine := s.split(t, send, recv, true)
		s.reduceScatterLinear(t, &in, mine)
		s.allgatherLinear(t, plain(mine), &out)
	default:
		s.allreduceDoubling(t, send, recv)
	}
}

// allreduceDoubling swaps partial results among a power of two of the ranks. To
// get there, some even ranks first leave their part to the next.
func (s *schedule) allreduceDoubling(t *team, send, recv []byte) {
	active := 1 << (bits.Len(uint(t.size())) - 1)
	extra := t.size() - active
	paired := t.me < 2*extra
	if paired && t.me%2 == 0 {
		s.send(t.peers[t.me+1], plain(send))
		s.wait()
		s.receive(t.peers[t.me+1], plain(recv))
		s.wait()
		return
	}
	partial, theirs, place := send, s.scratch(len(send)), t.me-extra
	if paired {
		s.receive(t.peers[t.me-1], plain(theirs))
		s.wait()
		s.combine(recv, theirs, send)
		partial, place = recv, t.me/2
	}
	for bit := 1; bit < active; bit *= 2 {
		other := place ^ bit
		peer := t.peers[min(2*other+1, other+extra)]
		s.swap(peer, partial, peer, theirs)
		if other < place {
			s.combine(recv, theirs, partial)
		} else {
			s.combine(recv, partial, theirs)
		}
		partial = recv
	}
	if paired {
		s.send(t.peers[t.me-1], plain(recv))
		s.wait()
	}
}

func (s *schedule) reduceScatter(t *team, send *blocks, recv []byte) {
	switch choice := s.comm.tuning.ReduceScatter; {
	case t.size() == 1:
		s.copy(plain(recv), send.at(0))
	case auto(choice) && s.reducesShared(t):
		s.sharedReduceScatter(t, send, recv)
	case choice == collparams.Linear || auto(choice) && (t.size() <= 4 || s.large(t, s.size)):
		s.reduceScatterLinear(t, send, recv)
	default:
		all := *send
		all.data = s.scratch(len(send.data))
		s.allreduceDoubling(t, send.data, all.data)
		s.copy(plain(recv), all.at(t.me))
	}
}

// reduceScatterLinear sends each block straight to the rank that combines it.
func (s *schedule) reduceScatterLinear(t *team, send *blocks, recv []byte) {
	theirs := blocks{data: s.scratch(t.size() * len(recv)), each: len(recv)}
	s.sendToOthers(t, send)
	s.receiveFromOthers(t, &theirs)
	s.wait()
	operand := func(rank int) []byte {
		if rank == t.me {
			return send.span(rank, rank+1)
		}
		return theirs.span(rank, rank+1)
	}
	partial, last := operand(0), t.size()-1
	for rank := 1; rank < last; rank++ {
		s.combine(theirs.span(0, 1), partial, operand(rank))
		partial = theirs.span(0, 1)
	}
	s.combine(recv, partial, operand(last))
}
