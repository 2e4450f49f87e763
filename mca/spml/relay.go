package spml

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Relay is the rank's half of the data path to a carrier that [Serve] runs. It is
// for the registry; components have no need of it.
type Relay struct {
	client  *relay.Client[Request]
	engine  *progress.Engine
	segment []byte
}

// NewRelay returns the handler of a channel to a plugin that has mapped arena.
func NewRelay(env Env, channel *relay.Channel, arena *shm.Arena, staging *relay.Staging) *Relay {
	client := relay.NewClient(format, channel, arena, staging, record)
	return &Relay{client: client, engine: env.Engine, segment: env.Segment.Bytes}
}

// Post is that of the plugin's [Context] with that number.
func (r *Relay) Post(context uint32, request *Request) {
	c := command{
		op: request.Op, context: context, rank: uint32(request.Rank), offset: uint64(request.Offset),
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

func (r *Relay) postEagerly(c *command, data []byte) bool {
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
func (r *Relay) place(c *command, pending *relay.Pending[Request], data []byte) (ok bool) {
	if offset, ok := shm.OffsetIn(r.segment, data); ok {
		c.place = inSegment
		c.dataOffset = uint64(offset)
		return true
	}
	direction := relay.Incoming
	if c.op == Put {
		direction = relay.Outgoing
	}
	c.place = inArena
	c.dataOffset, ok = r.client.Place(pending, mca.Buffer{Bytes: data}, direction)
	return ok
}

// Receive takes a frame from the plugin.
func (r *Relay) Receive(kind uint8, word uint64, body []byte) error {
	return r.client.Receive(kind, word, body)
}

// record has no outcome to store, since a request that is done has moved all of its data.
func record(request *Request, _ []byte) (received int, ok bool) { return len(request.Data), true }
