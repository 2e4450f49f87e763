package core

// partitionSource advances the partitioned transfers of a process. It is one of the
// engine's sources while there are any.
type partitionSource struct {
	transfers map[*Partitioned]bool
	due       *Partitioned             // a list of those that may have work
	pairs     []*pair                  // those whose announcement has come
	watched   [maxWatched]*Partitioned // receives whose run has no listener
	watching  int
}

func (s *partitionSource) open(p *Partitioned) {
	if len(s.transfers) == 0 {
		s.transfers = map[*Partitioned]bool{}
		p.comm.engine.Add(s)
	}
	s.transfers[p] = true
}

func (s *partitionSource) close(p *Partitioned) {
	delete(s.transfers, p)
	if len(s.transfers) == 0 {
		p.comm.engine.Remove(s)
	}
}

// halted lets the transfers of c that have no message on its way learn of [Comm.Halt].
func (s *partitionSource) halted(c *Comm) {
	for p := range s.transfers {
		if p.comm == c {
			s.add(p)
		}
	}
}

func (s *partitionSource) add(p *Partitioned) {
	if !p.due {
		p.due, p.nextDue, s.due = true, s.due, p
	}
}

func (s *partitionSource) takeDue() *Partitioned {
	p := s.due
	s.due = p.nextDue
	p.due = false
	p.nextDue = nil
	return p
}

func (s *partitionSource) Poll() (work int) {
	for ; len(s.pairs) > 0; work++ {
		last := len(s.pairs) - 1
		heard := s.pairs[last]
		s.pairs = s.pairs[:last]
		heard.takeAnnouncement()
	}
	for p := s.takeWatched(); p != nil; p = s.takeWatched() {
		s.add(p)
	}
	for ; s.due != nil; work++ {
		s.takeDue().advance()
	}
	return work
}

func (s *partitionSource) Arm() bool {
	return s.due == nil && len(s.pairs) == 0 && s.firstWatched() < 0
}

func (s *partitionSource) Disarm() {}
