// Package frames carries one-sided operations over btls. The target applies
// them as its engine is polled, with the same instructions as the ranks that map
// its memory, so an atomic is atomic whichever way it arrives.
package frames

import (
	"encoding/binary"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
)

// The kinds of frame. A request's word is a place: the target's region, and in the
// low bits an offset there. An answer's is the id in its request. Numbers in a body are little-endian, and
// have 8 bytes unless noted.
const (
	kindPut    = iota // the data
	kindGet           // id, length
	kindApply         // operand, compare, operation (1 byte), width (1 byte)
	kindFetch         // the same, then id
	kindFlush         // nothing
	kindInvoke        // the argument
	kindQuery         // id, the argument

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
	regions    regions
	awaited    queue.Slab[question]
	large      queue.Pool[largePut]
	unheeded   progress.Completion
	scratch    [bml.MaxControl]byte
	query      []byte // holds the body of a kindQuery for a moment
}

// New serves the ranks that reach this one over net, which it takes for its own.
// It needs the engine locked.
func New(engine *progress.Engine, net *bml.Net, ranks int) *Carrier {
	c := &Carrier{engine: engine, net: net, confirming: make([]queue.FIFO[*context], ranks)}
	c.regions.Add() // the segment's number
	net.Serve(c)
	net.Expose(&c.regions)
	engine.OnPeerFailure(c.failPeer)
	return c
}

// Grow makes room for the peers of other jobs. It needs the engine locked.
func (c *Carrier) Grow(peers int) {
	if more := peers - len(c.confirming); more > 0 {
		c.confirming = append(c.confirming, make([]queue.FIFO[*context], more)...)
		c.net.Grow(peers)
	}
}

// NewContext returns a context that shares the links with all others. It reaches
// the peers that there is room for by now.
func (c *Carrier) NewContext() (rma.Context, error) {
	c.engine.Lock()
	defer c.engine.Unlock()
	return c.newContext(), nil
}

func (c *Carrier) newContext() *context {
	return &context{Carrier: c, isUnconfirmed: make([]bool, len(c.confirming))}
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
	return errkey.BadFrame.Errorf("%w: a one-sided frame of kind %d, with the word %#x and %d bytes, fits no request and no registered memory",
		mca.ErrProtocol, kind, word, len(body))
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

func (c *Carrier) encodeAtomic(a rma.Atomic) []byte {
	return append(c.numbers(a.Operand, a.Compare), byte(a.Op), a.Width)
}

func decodeAtomic(body []byte) rma.Atomic {
	return rma.Atomic{Operand: number(body, 0), Compare: number(body, 1), Op: rma.AtomicOp(body[16]), Width: body[17]}
}
