package coll

import (
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

func (s *schedule) barrier(t *team) {
	switch h, choice := t.hosts, s.comm.tuning.Barrier; {
	case auto(choice) && t.board != nil:
		s.exchange(t, 0).reads(0, t.size())
	case auto(choice) && h != nil:
		s.barrier(&h.local)
		if h.leads() {
			s.barrier(&h.leaders)
		}
		s.signal(&h.local)
	default:
		for distance := 1; distance < t.size(); distance *= 2 {
			s.swap(t.peer(t.me+distance), nil, t.peer(t.me-distance), nil)
		}
	}
}

// signal holds the team until its rank 0 has come.
func (s *schedule) signal(t *team) { s.bcast(t, nothing, 0) }

func (s *schedule) bcast(t *team, buf buffer, root int) {
	switch h, choice := t.hosts, s.comm.tuning.Bcast; {
	case t.size() == 1:
	case auto(choice) && t.board != nil:
		s.sharedBcast(t, buf, root)
	case auto(choice) && h != nil:
		s.bcastByHost(h, buf, h.places[root])
	case choice == collparams.ScatterAllgather || auto(choice) && s.kind == Bcast && t.size() > 4 && s.large(t, s.size):
		s.bcastInBlocks(t, buf, root)
	default:
		s.bcastBinomial(t, buf, root)
	}
}

func (s *schedule) bcastByHost(h *hosts, buf buffer, root place) {
	leaderLacks := root.host == h.leaders.me && root.rank != 0
	if leaderLacks {
		s.bcast(&h.local, buf, root.rank)
	}
	if h.leads() {
		s.bcast(&h.leaders, buf, root.host)
	}
	if !leaderLacks {
		s.bcast(&h.local, buf, 0)
	}
}

func (s *schedule) bcastBinomial(t *team, buf buffer, root int) {
	tr := t.treeFrom(root)
	if t.me != root {
		s.receive(t.peer(t.me-tr.reach), buf)
		s.wait()
	}
	for child := tr.reach / 2; child > 0; child /= 2 {
		if child < tr.size {
			s.send(t.peer(t.me+child), buf)
		}
	}
	s.wait()
}

// bcastInBlocks scatters the buffer, and passes the blocks around a ring.
func (s *schedule) bcastInBlocks(t *team, buf buffer, root int) {
	data := buf.bytes
	switch {
	case buf.layout == nil:
	case t.me == root:
		data = s.packed(buf)
	default:
		data = s.scratch(buf.size())
	}
	all := divide(data, t.size(), 1)
	mine := all.at(t.me)
	s.scatterLinear(t, &all, &mine, root)
	s.allgatherRing(t, &all, root)
	if t.me != root {
		s.copy(buf, plain(data))
	}
}
