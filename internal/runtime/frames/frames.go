// Package frames carries one-sided operations over btls. The target applies
// them as its engine is polled, with the same instructions as the ranks that map
// its segment, so an atomic is atomic whichever way it arrives.
package frames

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/spml"
)

// The kinds of frame. A request's word is the offset in the target's segment, and
// an answer's is the id in its request. Numbers in a body are little-endian, and
// have 8 bytes unless noted.
const (
	kindPut   = iota // the data
	kindGet          // id, length
	kindApply        // operand, compare, operation (1 byte), width (1 byte)
	kindFetch        // the same, then id
	kindFlush        // nothing

	kindAnswer      // the data, the old value, or nothing
	kindAnswerLarge // an offer of the data
	kindConfirmed   // nothing: the oldest request that asked, and all before it, has been applied

	// confirm, added to the kind of a request, asks for a kindConfirmed.
	confirm = 64

	atomicSize = 18
)

// Carrier is a rank's end of the protocol, as origin and as target.
type Carrier struct {
	engine     *progress.Engine
	net        *bml.Net
	confirming []queue.FIFO[*context] // by rank: who awaits each kindConfirmed
	segment    []byte
	awaited    queue.Slab[question]
	large      queue.Pool[largePut]
	unheeded   progress.Completion
	scratch    [bml.MaxControl]byte
}

// New serves segment to the ranks that reach it over net, which it takes for its
// own. It needs no lock.
func New(engine *progress.Engine, net *bml.Net, ranks int, segment []byte) *Carrier {
	c := &Carrier{engine: engine, net: net, confirming: make([]queue.FIFO[*context], ranks), segment: segment}
	net.Serve(c)
	net.Expose(segment)
	return c
}

// NewContext returns a context that shares the links with all others.
func (c *Carrier) NewContext() (spml.Context, error) {
	return &context{Carrier: c, isUnconfirmed: make([]bool, len(c.confirming))}, nil
}

// Receive takes a frame from the net.
func (c *Carrier) Receive(from *bml.Endpoint, kind uint8, word uint64, body []byte) error {
	switch {
	case kind == kindConfirmed && c.takeConfirmation(from.Rank()):
		return nil
	case (kind == kindAnswer || kind == kindAnswerLarge) && c.takeAnswer(from, kind, word, body):
		return nil
	case c.serve(from, kind&^confirm, word, body):
		if kind&confirm != 0 {
			from.SendControl(kindConfirmed, 0, nil)
		}
		return nil
	}
	return errkey.BadFrame.Errorf("%w: a one-sided frame of kind %d, with the word %d and %d bytes, fits no request and no part of the segment of %d bytes",
		mca.ErrProtocol, kind, word, len(body), len(c.segment))
}

// numbers begins a body in the scratch space.
func (c *Carrier) numbers(values ...uint64) []byte {
	body := c.scratch[:0]
	for _, v := range values {
		body = binary.LittleEndian.AppendUint64(body, v)
	}
	return body
}

func number(body []byte, index int) uint64 { return binary.LittleEndian.Uint64(body[8*index:]) }

func (c *Carrier) encodeAtomic(a spml.Atomic) []byte {
	return append(c.numbers(a.Operand, a.Compare), byte(a.Op), a.Width)
}

func decodeAtomic(body []byte) spml.Atomic {
	return spml.Atomic{Operand: number(body, 0), Compare: number(body, 1), Op: spml.AtomicOp(body[16]), Width: body[17]}
}
