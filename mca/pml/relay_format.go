package pml

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/plugin/relay"
)

// The frames between a rank and a pml in a plugin, as specified in
// docs/plugin-protocol.md.
const (
	// kindPost begins a request. Its word is the request's number, and its body a command.
	kindPost = iota
	// kindCancel withdraws the request that its word numbers.
	kindCancel
	// kindEager is a send that the rank counts as finished. Its word is the context
	// and the tag, and its body the peer and then the message.
	kindEager
	// kindDone ends the request that its word numbers. Its body is an outcome.
	kindDone
	// kindCredit gives back the credit in its word.
	kindCredit
)

const (
	// maxEager is the longest message of a kindEager.
	maxEager = 4 << 10
	peerSize = 4
	// An eager send takes its length and eagerCost from eagerCredit, until the
	// plugin's pml has finished it. That bounds what a flood costs the plugin.
	eagerCost   = 256
	eagerCredit = 4 << 20
)

var format = relay.Format{
	Framework: "pml", Post: kindPost, Eager: kindEager, Done: kindDone, Credit: kindCredit,
	InitialCredit: eagerCredit, FrameCost: eagerCost, ByteCost: 1,
}

var le = binary.LittleEndian

// command is a request on its way to the plugin.
type command struct {
	op             Op
	envelope       Envelope
	offset, length uint64 // of the buffer, in the rank's arena
	message        uint64
}

const commandSize = 40

func (c *command) encode(b *[commandSize]byte) {
	le.PutUint32(b[0:], uint32(c.op))
	le.PutUint32(b[4:], c.envelope.Context)
	le.PutUint32(b[8:], uint32(c.envelope.Peer))
	le.PutUint32(b[12:], uint32(c.envelope.Tag))
	le.PutUint64(b[16:], c.offset)
	le.PutUint64(b[24:], c.length)
	le.PutUint64(b[32:], c.message)
}

func decodeCommand(b []byte, ranks int) (c command, ok bool) {
	if len(b) != commandSize {
		return c, false
	}
	op := le.Uint32(b)
	c = command{
		op: Op(op), envelope: Envelope{le.Uint32(b[4:]), int32(le.Uint32(b[8:])), int32(le.Uint32(b[12:]))},
		offset: le.Uint64(b[16:]), length: le.Uint64(b[24:]), message: le.Uint64(b[32:]),
	}
	return c, op == uint32(RecvClaimed) || op < uint32(RecvClaimed) && c.envelope.valid(ranks, !c.op.Sends())
}

func (e Envelope) valid(ranks int, wildcards bool) bool {
	return (e.Peer >= 0 && int(e.Peer) < ranks || wildcards && e.Peer == AnySource) && (e.Tag >= 0 || wildcards && e.Tag == AnyTag)
}

const outcomeSize = 26

func encodeOutcome(b *[outcomeSize]byte, r *Request) {
	le.PutUint32(b[0:], uint32(r.Status.Peer))
	le.PutUint32(b[4:], uint32(r.Status.Tag))
	le.PutUint64(b[8:], uint64(r.Status.Size))
	le.PutUint64(b[16:], r.Message)
	if r.Status.Matched {
		b[24] = 1
	}
	if r.Status.Cancelled {
		b[25] = 1
	}
}

func decodeOutcome(b []byte, ranks int) (s Status, message uint64, ok bool) {
	if len(b) != outcomeSize {
		return s, 0, false
	}
	s = Status{Peer: int32(le.Uint32(b)), Tag: int32(le.Uint32(b[4:])), Size: int(le.Uint64(b[8:])), Matched: b[24] != 0, Cancelled: b[25] != 0}
	return s, le.Uint64(b[16:]), !s.Matched || s.Size >= 0 && Envelope{Peer: s.Peer, Tag: s.Tag}.valid(ranks, false)
}
