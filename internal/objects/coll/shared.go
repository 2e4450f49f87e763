package coll

// The collectives of a team that has a board.

// splitSize is the size from which three or more ranks share out the work of a
// reduction, at the price of a second exchange.
const splitSize = 8 << 10

func splits(t *team, size int) bool { return t.size() > 2 && size >= splitSize }

func (x *exchange) gives(out buffer) *exchange {
	x.out, x.writes = out, x.roundsFor(out.size())
	return x
}

// inCells has each piece hold a cell for each rank, of blocks of that length.
func (x *exchange) inCells(length, unit int) *exchange {
	x.personal, x.step, x.total, x.offset = true, length, length*x.team.size(), length*x.team.me
	if length > x.board.cell && x.total > noteRoom {
		x.step = x.board.cell / unit * unit
	}
	return x
}

func (x *exchange) deals(cells *blocks, longest int) *exchange {
	x.cells, x.writes = *cells, x.roundsFor(longest)
	return x
}

// trading is for an exchange in which every rank gives as much as it takes.
func (x *exchange) trading() *exchange {
	x.trades = x.writes > 0 && !x.inNote(x.size)
	return x
}

// tradingInPairs is trading, for a piece that is the same for every reader.
func (x *exchange) tradingInPairs() *exchange {
	if x.team.size() == 2 {
		x.trading()
	}
	return x
}

func (x *exchange) takes(into buffer, from int) {
	x.alone = x.personal || x.team.size() == 2
	x.reads(from, from+1).into, x.rounds = into, x.roundsFor(into.size())
}

func (x *exchange) collects(in *blocks) {
	n := x.team.size()
	x.reads(0, n).in, x.rounds = *in, x.roundsFor(in.longest(n))
}

func (s *schedule) sharedBcast(t *team, buf buffer, root int) {
	if x := s.exchange(t, buf.size()); t.me == root {
		x.gives(buf)
	} else {
		x.takes(buf, root)
	}
}

func (s *schedule) sharedGather(t *team, send buffer, recv *blocks, root int) {
	if t.me != root {
		s.exchange(t, send.size()).gives(send)
		return
	}
	s.copy(recv.at(root), send)
	x := s.exchange(t, send.size())
	x.alone = true
	x.collects(recv)
}

func (s *schedule) sharedAllgather(t *team, send buffer, recv *blocks) {
	x := s.exchange(t, send.size()).gives(send)
	if x.collects(recv); s.kind == Allgather {
		x.tradingInPairs()
	} else {
		x.alone = t.size() == 2
	}
	s.copy(recv.at(t.me), send)
}

func (s *schedule) sharedScatter(t *team, send *blocks, recv *buffer, root int) {
	if t.me != root {
		s.exchange(t, recv.size()).inCells(recv.size(), 1).takes(*recv, root)
		return
	}
	s.exchange(t, send.each).inCells(send.each, 1).deals(send, send.each)
	if recv != nil {
		s.copy(*recv, send.at(root))
	}
}

func (s *schedule) sharedAlltoall(t *team, send, recv *blocks) {
	s.exchange(t, send.each).inCells(send.each, 1).deals(send, send.each).trading().collects(recv)
	s.copy(recv.at(t.me), send.at(t.me))
}

// reduction adds an exchange whose pieces hold whole elements.
func (s *schedule) reduction(t *team, size int) *exchange {
	x := s.exchange(t, size)
	if x.op = s.op; size > x.step {
		x.step -= x.step % s.elementSize()
	}
	return x
}

// folds has the rank combine the operands of the ranks below to, its own among them.
func (x *exchange) folds(into, own []byte, to int) {
	x.reads(0, to)
	x.into, x.own, x.rounds = plain(into), own, x.roundsFor(len(into))
}

func (s *schedule) sharedReduce(t *team, send, recv []byte, root int) {
	switch {
	case splits(t, len(send)):
		in, out, mine := s.split(t, send, recv, t.me == root)
		if x := s.afterReduceScatter(t, &in, mine); t.me == root {
			x.alone = true
			x.collects(&out)
		} else {
			x.gives(plain(mine))
		}
	case t.me == root:
		x := s.reduction(t, len(send))
		x.alone = true
		x.folds(recv, send, t.size())
	default:
		s.reduction(t, len(send)).gives(plain(send))
	}
}

func (s *schedule) sharedAllreduce(t *team, send, recv []byte) {
	if !splits(t, len(send)) {
		s.reduction(t, len(send)).gives(plain(send)).tradingInPairs().folds(recv, send, t.size())
		return
	}
	in, out, mine := s.split(t, send, recv, true)
	s.afterReduceScatter(t, &in, mine).gives(plain(mine)).collects(&out)
}

func (s *schedule) sharedReduceScatter(t *team, send *blocks, recv []byte) *exchange {
	longest := send.longest(t.size())
	x := s.reduction(t, len(send.data)).inCells(longest, s.elementSize())
	if x.total, x.offset = len(send.data), send.start(t.me); x.total <= noteRoom {
		x.step = longest
	}
	x.deals(send, longest).trading().folds(recv, send.span(t.me, t.me+1), t.size())
	x.rounds = x.writes // so that the others see it pass every piece
	x.terms ^= send.digest()
	return x
}

// afterReduceScatter adds that, and returns a second exchange that continues it.
func (s *schedule) afterReduceScatter(t *team, send *blocks, recv []byte) *exchange {
	first := s.sharedReduceScatter(t, send, recv)
	first.continued = true
	rounds := first.rounds
	second := s.exchange(t, 0)
	second.earlier = rounds
	return second
}

// sharedScan has each rank combine all lower ones or, if there is much to
// combine, take the result of the rank before and pass on its own.
func (s *schedule) sharedScan(t *team, send, recv []byte) {
	x, inclusive := s.reduction(t, len(send)), s.kind == Scan
	x.chained, x.inclusive = t.me > 0 && splits(t, len(send)), inclusive
	x.alone = t.size() == 2
	if !x.chained && t.me < t.size()-1 {
		x.gives(plain(send))
	}
	switch {
	case t.me == 0 && inclusive:
		s.copy(plain(recv), plain(send))
	case t.me == 0:
	case inclusive && !x.chained:
		x.folds(recv, send, t.me+1)
	default:
		x.folds(recv, send, t.me)
	}
}
