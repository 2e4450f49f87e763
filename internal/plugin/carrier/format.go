package carrier

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca/rma"
)

// The frames between a rank and a carrier in a plugin, as specified in
// docs/plugin-protocol.md.
const (
	// kindPost begins a request. Its word is the request's number, and its body a command.
	kindPost = iota
	// kindEager is a request that the rank counts as complete. Its body is a command
	// and then, for a put, the data.
	kindEager
	// kindDone ends the request that its word numbers.
	kindDone
	// kindCredit says that as many eager requests as its word have completed.
	kindCredit
)

const (
	// maxEager is the longest data of a kindEager.
	maxEager = 4 << 10
	// eagerCredit is how many the plugin may have to hold.
	eagerCredit = 1024
)

func formatOf(framework string) relay.Format {
	return relay.Format{
		Framework: framework, Post: kindPost, Eager: kindEager, Done: kindDone, Credit: kindCredit,
		InitialCredit: eagerCredit, FrameCost: 1,
	}
}

// Where a command's data lies.
const (
	nowhere = iota // or in the frame
	inArena
	inSegment
)

// command is a request on its way to the plugin.
type command struct {
	op                    rma.Op
	place                 uint8
	context, rank, region uint32
	offset                uint64
	dataOffset, dataLen   uint64
	atomic                rma.Atomic
}

const commandSize = 48

var le = binary.LittleEndian

// mayBeEager reports whether the request's caller needs no answer.
func (c *command) mayBeEager() bool {
	return c.op == rma.Put && c.dataLen <= maxEager || c.op == rma.Update && c.dataLen == 0 || c.op == rma.Fence
}

// encode gives the length a slot that an update has no use for: its data, if it
// has any, is as wide as its word.
func (c *command) encode(b []byte) {
	b[0], b[1], b[2], b[3] = byte(c.op), c.place, byte(c.atomic.Op), c.atomic.Width
	le.PutUint32(b[4:], c.context)
	le.PutUint32(b[8:], c.rank)
	le.PutUint32(b[12:], c.region)
	le.PutUint64(b[16:], c.offset)
	le.PutUint64(b[24:], c.dataOffset)
	le.PutUint64(b[32:], c.dataLen)
	if c.op == rma.Update {
		le.PutUint64(b[32:], c.atomic.Operand)
	}
	le.PutUint64(b[40:], c.atomic.Compare)
}

func decodeCommand(b *[commandSize]byte, ranks int, sizeOf func(region int) int) (c command, ok bool) {
	c = command{
		op: rma.Op(b[0]), place: b[1], context: le.Uint32(b[4:]), rank: le.Uint32(b[8:]), region: le.Uint32(b[12:]),
		offset: le.Uint64(b[16:]), dataOffset: le.Uint64(b[24:]), dataLen: le.Uint64(b[32:]),
	}
	if c.op == rma.Update {
		c.atomic = rma.Atomic{Op: rma.AtomicOp(b[2]), Width: b[3], Operand: c.dataLen, Compare: le.Uint64(b[40:])}
		c.dataLen = 0
		if c.place != nowhere {
			c.dataLen = uint64(c.atomic.Width)
		}
	}
	switch c.op {
	case rma.Put, rma.Get:
		ok = c.dataLen > 0 && rma.Within(c.offset, c.dataLen, sizeOf(int(c.region)))
	case rma.Update:
		ok = c.atomic.Fits(c.offset, sizeOf(int(c.region)))
	case rma.Fence, rma.Quiet:
		ok = c.dataLen == 0
	}
	return c, ok && int(c.rank) < ranks
}
