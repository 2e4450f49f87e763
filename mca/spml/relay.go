package spml

import (
	"fmt"

	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Relay is the rank's half of the data path to a carrier that [Serve] runs. It is
// for the registry; components have no need of it.
type Relay struct {
	engine  *progress.Engine
	segment []byte
	channel *relay.Channel
	arena   *shm.Arena
	staging *relay.Staging
	credit  int
	posted  queue.Slab[relayed]
}

// relayed is a request that the plugin has.
type relayed struct {
	request *Request
	staged  []byte // stands in for data that the plugin cannot reach
}

// NewRelay returns the handler of a channel to a plugin that has mapped arena.
func NewRelay(env Env, channel *relay.Channel, arena *shm.Arena, staging *relay.Staging) *Relay {
	return &Relay{engine: env.Engine, segment: env.Segment.Bytes, channel: channel, arena: arena, staging: staging, credit: eagerCredit}
}

// Post is that of the plugin's [Context] with that number.
func (r *Relay) Post(context uint32, request *Request) {
	c := command{
		op: request.Op, context: context, rank: uint32(request.Rank), offset: uint64(request.Offset),
		dataLen: uint64(len(request.Data)), atomic: request.Atomic,
	}
	if r.postEagerly(&c, request.Data) {
		r.engine.Complete(&request.Completion)
		return
	}
	number, entry := r.posted.Add()
	if entry.request = request; len(request.Data) > 0 {
		var err error
		if c.place, c.dataOffset, err = r.place(entry); err != nil {
			r.engine.Fail(fmt.Errorf("make room for data on its way to the spml's plugin: %w", err))
			return
		}
	}
	var body [commandSize]byte
	c.encode(body[:])
	r.channel.Send(kindPost, number, body[:])
}

// mayBeEager reports whether the request's caller needs no answer.
func (c *command) mayBeEager() bool {
	return c.op == Put && c.dataLen <= maxEager || c.op == Update && c.dataLen == 0 || c.op == Fence
}

func (r *Relay) postEagerly(c *command, data []byte) bool {
	if r.credit == 0 || !c.mayBeEager() {
		return false
	}
	body, ok := r.channel.Claim(kindEager, 0, commandSize+len(data))
	if ok {
		c.encode(body)
		copy(body[commandSize:], data)
		r.channel.Commit()
		r.credit--
	}
	return ok
}

// place returns where the plugin finds the data.
func (r *Relay) place(entry *relayed) (place uint8, offset uint64, err error) {
	data := entry.request.Data
	if offset, ok := shm.OffsetIn(r.segment, data); ok {
		return inSegment, uint64(offset), nil
	}
	if offset, ok := r.arena.Locate(data); ok {
		return inArena, offset, nil
	}
	if entry.staged, err = r.staging.Get(len(data)); err != nil {
		return nowhere, 0, err
	}
	if entry.request.Op == Put {
		copy(entry.staged, data)
	}
	offset, _ = r.arena.Locate(entry.staged)
	return inArena, offset, nil
}

// Receive takes a frame from the plugin.
func (r *Relay) Receive(kind uint8, word uint64, body []byte) (err error) {
	if kind == kindCredit && word <= uint64(eagerCredit-r.credit) {
		r.credit += int(word)
		return nil
	}
	entry := r.posted.Get(word)
	if kind != kindDone || entry == nil {
		return badFrame(kind, word, body)
	}
	request := entry.request
	if entry.staged != nil {
		if request.Op != Put {
			copy(request.Data, entry.staged)
		}
		err = r.staging.Put(entry.staged)
	}
	r.posted.Delete(word)
	r.engine.Complete(&request.Completion)
	return err
}
