// Package carrier is the data path between a rank and an [rma.Carrier] in a plugin,
// whether that is an spml or an osc.
package carrier

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

// Client is the rank's half.
type Client struct {
	client  *relay.Client[rma.Request]
	engine  *progress.Engine
	segment []byte
}

// NewClient returns the handler of a channel to a plugin that has mapped arena, and
// an spml's segment too.
func NewClient(framework string, engine *progress.Engine, segment []byte, channel *relay.Channel, arena *shm.Arena, staging *relay.Staging) *Client {
	client := relay.NewClient(formatOf(framework), channel, arena, staging, record)
	return &Client{client: client, engine: engine, segment: segment}
}

// Post is that of the plugin's context with that number.
func (r *Client) Post(context uint32, request *rma.Request) {
	c := command{
		op: request.Op, context: context, rank: uint32(request.Rank), region: uint32(request.Region), offset: uint64(request.Offset),
		dataLen: uint64(len(request.Data)), atomic: request.Atomic,
	}
	if c.mayBeEager() && r.postEagerly(&c, request.Data) {
		r.engine.Complete(&request.Completion)
		return
	}
	pending := r.client.Begin(request, &request.Completion)
	if len(request.Data) > 0 && !r.place(&c, pending, request.Data) {
		return
	}
	var body [commandSize]byte
	c.encode(body[:])
	r.client.Post(pending, body[:])
}

func (r *Client) postEagerly(c *command, data []byte) bool {
	body, ok := r.client.ClaimEager(0, commandSize, len(data))
	if !ok {
		return false
	}
	c.encode(body)
	shm.CopyShort(body[commandSize:], data)
	r.client.Commit()
	return true
}

// place notes in the command where the plugin finds the data. It returns false
// if the engine has failed.
func (r *Client) place(c *command, pending *relay.Pending[rma.Request], data []byte) (ok bool) {
	if offset, ok := shm.OffsetIn(r.segment, data); ok {
		c.place = inSegment
		c.dataOffset = uint64(offset)
		return true
	}
	direction := relay.Incoming
	if c.op == rma.Put {
		direction = relay.Outgoing
	}
	c.place = inArena
	c.dataOffset, ok = r.client.Place(pending, mca.Buffer{Bytes: data}, direction)
	return ok
}

// Receive takes a frame from the plugin.
func (r *Client) Receive(kind uint8, word uint64, body []byte) error {
	return r.client.Receive(kind, word, body)
}

// record has no outcome to store, since a request that is done has moved all of its data.
func record(request *rma.Request, _ []byte) (received int, ok bool) { return len(request.Data), true }
