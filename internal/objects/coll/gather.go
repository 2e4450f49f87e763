package coll

import (
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

// byTree reports whether a gather or a scatter of equal blocks takes a tree.
func (s *schedule) byTree(t *team, choice string) bool {
	return choice == collparams.Binomial || auto(choice) && t.size() > manyRanks && !s.large(t, s.size*t.size())
}

func (s *schedule) gather(t *team, send buffer, recv *blocks, root int) {
	switch choice := s.comm.tuning.Gather; {
	case auto(choice) && t.board != nil:
		s.sharedGather(t, send, recv, root)
	case s.kind != Gatherv && s.byTree(t, choice):
		s.gatherBinomial(t, send.bytes, recv, root)
	default:
		s.gatherLinear(t, send, recv, root)
	}
}

func (s *schedule) gatherLinear(t *team, send buffer, recv *blocks, root int) {
	if t.me != root {
		s.send(t.peers[root], send)
	} else {
		s.receiveFromOthers(t, recv)
		s.copy(recv.at(root), send)
	}
	s.wait()
}

// receiveFromOthers and sendToOthers go around the ring in opposite directions,
// so that the ranks do not all turn to the same one first.
func (s *schedule) receiveFromOthers(t *team, recv *blocks) {
	for distance := 1; distance < t.size(); distance++ {
		from := t.wrap(t.me - distance)
		s.receive(t.peers[from], recv.at(from))
	}
}

func (s *schedule) sendToOthers(t *team, send *blocks) {
	for distance := 1; distance < t.size(); distance++ {
		to := t.wrap(t.me + distance)
		s.send(t.peers[to], send.at(to))
	}
}

func (s *schedule) gatherBinomial(t *team, send []byte, recv *blocks, root int) {
	tr := t.treeFrom(root)
	subtree := blocks{data: s.scratch(tr.size * len(send)), each: len(send)}
	s.copy(subtree.at(0), plain(send))
	for child := 1; child < tr.size; child *= 2 {
		s.receive(t.peer(t.me+child), plain(subtree.span(child, 2*child)))
	}
	s.wait()
	if t.me != root {
		s.send(t.peer(t.me-tr.reach), plain(subtree.data))
		s.wait()
		return
	}
	s.rotate(recv.data, subtree.data, (t.size()-root)*len(send))
}

// rotate copies src to dst, beginning with the byte at start.
func (s *schedule) rotate(dst, src []byte, start int) {
	rest := len(src) - start
	s.copy(plain(dst[:rest]), plain(src[start:]))
	s.copy(plain(dst[rest:]), plain(src[:start]))
}

// scatter takes a nil recv from a root that leaves its block in place.
func (s *schedule) scatter(t *team, send *blocks, recv *buffer, root int) {
	switch choice := s.comm.tuning.Scatter; {
	case s.kind == Scatter && auto(choice) && t.board != nil:
		s.sharedScatter(t, send, recv, root)
	case s.kind == Scatterv && auto(choice) && t.board != nil && t.board.takesTable():
		s.sharedScatterv(t, send, recv, root)
	case s.kind == Scatter && s.byTree(t, choice):
		s.scatterBinomial(t, send, recv, root)
	default:
		s.scatterLinear(t, send, recv, root)
	}
}

func (s *schedule) scatterLinear(t *team, send *blocks, recv *buffer, root int) {
	if t.me != root {
		s.receive(t.peers[root], *recv)
	} else if s.sendToOthers(t, send); recv != nil {
		s.copy(*recv, send.at(root))
	}
	s.wait()
}

func (s *schedule) scatterBinomial(t *team, send *blocks, recv *buffer, root int) {
	tr, each := t.treeFrom(root), send.each
	if t.me != root {
		each = len(recv.bytes)
	}
	subtree := blocks{data: s.scratch(tr.size * each), each: each}
	if t.me == root {
		s.rotate(subtree.data, send.data, root*each)
	} else {
		s.receive(t.peer(t.me-tr.reach), plain(subtree.data))
		s.wait()
	}
	for child := tr.reach / 2; child > 0; child /= 2 {
		if child < tr.size {
			s.send(t.peer(t.me+child), plain(subtree.span(child, 2*child)))
		}
	}
	if recv != nil {
		s.copy(*recv, subtree.at(0))
	}
	s.wait()
}
