package coll

// The shared steps of plans: collectives among the ranks of a host, on their segment.

// splitSize is the size from which three or more ranks share out the work of a
// reduction, at the price of a second exchange.
const splitSize = 8 << 10

func splits(t *team, size int) bool { return t.size() > 2 && size >= splitSize }

// share adds a shared step. Size is as in schedule, and root is a rank of the host.
func (s *schedule) share(kind Kind, root, size int, send, recv *side) {
	t := s.comm.local
	switch {
	case s.err != nil:
		s.exchange() // to tell the others
		return
	case (kind == Reduce || kind == Allreduce) && splits(t, size):
		s.shareInBlocks(kind == Allreduce, root, send.buffer.bytes, recv.buffer.bytes)
		return
	case kind == Gatherv || kind == Allgatherv:
		size = send.buffer.size()
	}
	// Short data with a layout passes through scratch memory.
	give, take, gives := send.buffer, recv.buffer, kind == Bcast && t.me == root
	if give.layout != nil && give.size() <= eagerLimit {
		give = s.standIn(give, true)
	}
	if take.layout != nil && take.size() <= eagerLimit {
		take = s.standIn(take, gives)
	}
	scatters := (kind == Scatter || kind == Scatterv) && t.me == root
	inPlace := scatters && same(recv.buffer, send.at(root))

	x := s.exchange()
	e := &x.eager
	e.describe(x.segment, kind, root, size, give.bytes, take.bytes)
	switch {
	case kind == ReduceScatter:
		e.inShares(&send.blocks, t.me)
	case kind == Scatterv:
		e.length = take.size()
		if scatters {
			e.tabulate(x.segment, send.parts)
		}
	case kind.varies() && e.to > 0:
		e.intoParts(recv.parts)
	}
	if inPlace {
		e.take = nil
	}
	if e.long || e.reads {
		s.movePieces(x, root, send, take, &recv.blocks)
	}
	if take.layout == nil && recv.buffer.layout != nil && !gives && !inPlace {
		s.copy(recv.buffer, take)
	}
}

// movePieces has an exchange move the data that is too long for the descriptors.
func (s *schedule) movePieces(x *exchange, root int, send *side, recv buffer, all *blocks) {
	kind, size, me := x.eager.kind, x.eager.size, x.team.me
	switch {
	case kind == Bcast && me == root:
		x.gives(recv)
	case kind == Bcast:
		x.takes(recv, root)
	case kind == Scatter || kind == Scatterv:
		s.scatterPieces(x, root, &send.blocks, recv)
	case kind == Alltoall:
		x.inCells(size, 1).scatters(&send.blocks, size).trading().collects(all)
		s.copy(all.at(me), send.at(me))
	case kind == ReduceScatter || kind == ReduceScatterBlock:
		x.reducesScattered(&send.blocks, recv.bytes, s.grain())
	case kind.reduces():
		s.reducePieces(x, root, send.buffer.bytes, recv.bytes)
	case kind.converges() && me != root:
		x.gives(send.buffer)
	default:
		x.alone = kind.converges() || kind == Allgatherv && x.team.size() == 2
		x.collects(all)
		if !kind.converges() && size > eagerLimit {
			x.gives(send.buffer)
		}
		if kind == Allgather {
			x.tradingInPairs()
		}
		s.copy(all.at(me), send.buffer)
	}
}

func (s *schedule) scatterPieces(x *exchange, root int, send *blocks, recv buffer) {
	if x.eager.kind == Scatterv {
		x.personal, x.step = true, x.segment.cell
	} else {
		x.inCells(recv.size(), 1)
	}
	if x.team.me != root {
		x.takes(recv, root)
		return
	}
	x.scatters(send, send.longest(x.team.size()))
	s.copy(recv, send.at(root))
}

func (s *schedule) reducePieces(x *exchange, root int, send, recv []byte) {
	kind, t := x.eager.kind, x.team
	if len(send) > x.step {
		x.step -= x.step % s.grain()
	}
	switch {
	case kind == Allreduce:
		x.gives(plain(send)).tradingInPairs().folds(recv, send, t.size())
	case kind == Reduce && t.me == root:
		x.alone = true
		x.folds(recv, send, t.size())
	case kind == Reduce:
		x.gives(plain(send))
	default:
		s.scanPieces(x, send, recv)
	}
}

// scanPieces has each rank combine all lower ones or, if there is much to combine,
// take the result of the rank before and pass on its own.
func (s *schedule) scanPieces(x *exchange, send, recv []byte) {
	t := x.team
	x.chained = t.me > 0 && splits(t, len(send))
	x.inclusive = x.eager.kind == Scan
	x.alone = t.size() == 2
	if !x.chained && t.me < t.size()-1 {
		x.gives(plain(send))
	}
	switch {
	case t.me == 0 && x.inclusive:
		s.copy(plain(recv), plain(send))
	case t.me == 0:
	case x.inclusive && !x.chained:
		x.folds(recv, send, t.me+1)
	default:
		x.folds(recv, send, t.me)
	}
}

// shareInBlocks has each rank reduce a block, and then gathers those at the root or
// everywhere, in a second exchange under the same descriptor.
func (s *schedule) shareInBlocks(everywhere bool, root int, send, recv []byte) {
	t := s.comm.local
	in := blocks{data: send, each: blockLength(len(send), t.size(), s.grain())}
	out := blocks{data: recv, each: in.each}
	receives := everywhere || t.me == root
	var mine []byte
	if receives {
		mine = out.span(t.me, t.me+1)
	} else {
		mine = s.scratch(len(in.span(t.me, t.me+1)))
	}
	first := s.exchange()
	first.eager.describe(first.segment, ReduceScatterBlock, 0, len(send), nil, nil)
	first.reducesScattered(&in, mine, s.grain())
	first.continued = true
	rounds := first.rounds

	second := s.exchange()
	second.earlier, second.alone = rounds, !everywhere
	if receives {
		second.collects(&out)
	}
	if everywhere || !receives {
		second.gives(plain(mine))
	}
}

func (x *exchange) gives(out buffer) *exchange {
	x.out, x.writes = out, x.roundsFor(out.size())
	return x
}

// inCells has each piece hold a cell for each rank, of blocks of that length.
func (x *exchange) inCells(length, unit int) *exchange {
	x.personal, x.step = true, length
	if length > x.segment.cell {
		x.step = x.segment.cell / unit * unit
	}
	return x
}

func (x *exchange) scatters(cells *blocks, longest int) *exchange {
	x.cells, x.writes = *cells, x.roundsFor(longest)
	return x
}

// trading is for an exchange in which every rank gives as much as it takes.
func (x *exchange) trading() *exchange {
	x.trades = true
	return x
}

// tradingInPairs is trading, for a piece that is the same for every reader.
func (x *exchange) tradingInPairs() *exchange {
	x.trades = x.team.size() == 2
	return x
}

func (x *exchange) takes(into buffer, from int) {
	x.alone = x.personal || x.team.size() == 2
	x.from, x.to, x.into, x.rounds = from, from+1, into, x.roundsFor(into.size())
}

func (x *exchange) collects(in *blocks) {
	x.to, x.in, x.rounds = x.team.size(), *in, x.roundsFor(in.longest(x.team.size()))
}

// folds has the rank combine the operands of the ranks below to, its own among them.
func (x *exchange) folds(into, own []byte, to int) {
	x.op, x.to = x.eager.op, to
	x.into, x.own, x.rounds = plain(into), own, x.roundsFor(len(into))
}

func (x *exchange) reducesScattered(send *blocks, recv []byte, grain int) {
	t := x.team
	longest := send.longest(t.size())
	x.inCells(longest, grain).scatters(send, longest).trading().folds(recv, send.span(t.me, t.me+1), t.size())
	x.rounds = x.writes // so that the others see it pass every piece
}
