package coll

import (
	"encoding/binary"

	"github.com/gomca/gomca/mca/shm"
)

// Only the root of a Scatterv knows all the lengths, so its note begins with a
// table of where each rank's block ends. The blocks follow, if all of them fit.

const entrySize = 8

func (b *board) takesTable() bool { return len(b.seats)*entrySize <= noteRoom }

// tabulate returns the note's data, in the spare, and its length with the blocks.
func (b *board) tabulate(parts []buffer) (data []byte, total int) {
	table := len(b.seats) * entrySize
	total = table
	for rank, part := range parts {
		total += part.size()
		binary.NativeEndian.PutUint64(b.spare[rank*entrySize:], uint64(total))
	}
	if total > noteRoom {
		return b.spare[:table], total
	}
	rest := b.spare[table:total]
	for _, part := range parts {
		part.read(rest[:part.size()], 0)
		rest = rest[part.size():]
	}
	return b.spare[:total], total
}

// lookUp finds this rank's block in the root's note.
func (b *board) lookUp(data []byte) (offset, length, total int) {
	end := func(rank int) int { return int(binary.NativeEndian.Uint64(data[rank*entrySize:])) }
	if offset = len(b.seats) * entrySize; b.me > 0 {
		offset = end(b.me - 1)
	}
	return offset, end(b.me) - offset, end(len(b.seats) - 1)
}

func (s *schedule) sharedScatterv(t *team, send *blocks, recv *buffer, root int) {
	x := s.exchange(t, 0)
	x.personal, x.tabled, x.step = true, true, t.board.cell
	if t.me != root {
		x.takes(*recv, root)
		return
	}
	x.deals(send, send.longest(t.size()))
	if recv != nil {
		s.copy(*recv, send.at(root))
	}
}

// postTable has the root fill its note.
func (x *exchange) postTable() {
	b := x.board
	data, total := b.tabulate(x.cells.parts)
	copy(b.seats[b.me].room(pageOf(b.now), len(data)), data)
	if x.total = total; total <= noteRoom {
		x.writes, x.wrote = 1, 1
	}
}

// readTable has a rank learn from the root's note where its block is.
func (x *exchange) readTable(root int) error {
	offset, length, total := x.board.lookUp(x.board.seats[root].data(pageOf(x.board.now)))
	if length != x.into.size() {
		return lengthError(rankName(x.team.name(root)), length, x.into.size())
	}
	if x.offset, x.total = offset, total; total <= noteRoom {
		x.step, x.rounds = noteRoom, min(x.rounds, 1)
	}
	return nil
}

func (c *Comm) quickScatterv(call *Call, patient bool) bool {
	b, root, recv := c.quickBoard, call.Root, call.Recv.Bytes
	if call.InPlace || len(recv) > noteRoom || !b.takesTable() {
		return false
	}
	var data []byte
	if root == b.me {
		parts, err := c.schedule.listed("send", &call.Sends, call.Send.Bytes, len(b.seats))
		total := noteRoom + 1
		if err == nil && parts[root].size() == len(recv) {
			data, total = b.tabulate(parts)
		}
		if c.schedule.reset(); total > noteRoom {
			return false
		}
	}
	own := signature{terms: termsOf(Scatterv, root, nil, 0)}
	terms := c.noteTerms(own.terms)
	if !b.post(terms, data, 0, false) || !b.find(root, root+1, terms, 0, nil, patient) {
		return false
	}
	offset, length, total := b.lookUp(b.found[root])
	if b.posted = length != len(recv) || total > noteRoom; b.posted {
		return false
	}
	block := b.found[root][offset:][:length]
	if shm.CopyShort(recv, block); root != b.me && length > noteHead {
		shm.Spoil(block)
	}
	b.readsNoMore()
	b.wake()
	c.record(own)
	return true
}
