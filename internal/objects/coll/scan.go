package coll

import "github.com/gomca/gomca/internal/runtime/builtin/collparams"

// scan plans a Scan or an Exscan.
func (s *schedule) scan(t *team, send, recv []byte) {
	switch choice := s.comm.tuning.Scan; {
	case auto(choice) && s.reducesShared(t):
		s.sharedScan(t, send, recv)
	case choice == collparams.Linear || auto(choice) && t.size() <= 3:
		s.scanLinear(t, send, recv)
	default:
		s.scanDoubling(t, send, recv)
	}
}

func (s *schedule) scanLinear(t *team, send, recv []byte) {
	last, partial := t.me == t.size()-1, send
	switch {
	case t.me == 0:
	case s.kind == Exscan && last:
		s.receive(t.peers[t.me-1], plain(recv))
	default:
		lower := s.scratch(len(send))
		if partial = recv; s.kind == Exscan {
			partial = s.scratch(len(send))
		}
		s.receive(t.peers[t.me-1], plain(lower))
		s.wait()
		s.combine(partial, lower, send)
		if s.kind == Exscan {
			s.copy(plain(recv), plain(lower))
		}
	}
	if !last {
		s.send(t.peers[t.me+1], plain(partial))
	}
	if t.me == 0 && s.kind == Scan {
		s.copy(plain(recv), plain(send))
	}
	s.wait()
}

// scanDoubling doubles the run of ranks, up to its own, that each has combined.
func (s *schedule) scanDoubling(t *team, send, recv []byte) {
	partial, run, lower := send, recv, s.scratch(len(send))
	if s.kind == Exscan {
		run = s.scratch(len(send))
	}
	for distance := 1; distance < t.size(); distance *= 2 {
		if t.me+distance < t.size() {
			s.send(t.peers[t.me+distance], plain(partial))
		}
		if t.me < distance {
			continue
		}
		s.receive(t.peers[t.me-distance], plain(lower))
		s.wait()
		s.combine(run, lower, partial)
		partial = run
		switch {
		case s.kind == Scan:
		case distance == 1:
			s.copy(plain(recv), plain(lower))
		default:
			s.combine(recv, lower, recv)
		}
	}
	if t.me == 0 && s.kind == Scan {
		s.copy(plain(recv), plain(send))
	}
	s.wait()
}
