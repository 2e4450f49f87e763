package relay

import (
	"fmt"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Client is the rank's half of a relay, for requests of type R. It keeps the
// credit, numbers the requests, stages their buffers and completes them. It is
// the [Handler] of its channel, and its methods need the engine locked.
type Client[R any] struct {
	format  Format
	channel *Channel
	arena   *shm.Arena
	staging *Staging
	record  Recorder[R]
	credit  int
	pending queue.Slab[Pending[R]]
}

// Recorder stores the plugin's outcome in a request that is about to complete,
// and returns how many bytes were received. It refuses a malformed outcome.
type Recorder[R any] func(request *R, outcome []byte) (received int, ok bool)

// Pending is a request that the plugin has yet to answer.
type Pending[R any] struct {
	Number     uint64
	request    *R
	completion *progress.Completion
	staged     []byte     // stands in for a buffer that the plugin cannot reach
	target     mca.Buffer // takes what the plugin has written to staged
	incoming   bool
}

// Direction is the way that the bytes of a buffer go.
type Direction bool

// The plugin reads an Outgoing buffer, and writes an Incoming one.
const (
	Outgoing Direction = false
	Incoming Direction = true
)

// NewClient returns the client of a plugin that has mapped arena.
func NewClient[R any](format Format, channel *Channel, arena *shm.Arena, staging *Staging, record Recorder[R]) *Client[R] {
	return &Client[R]{format: format, channel: channel, arena: arena, staging: staging, record: record, credit: format.InitialCredit}
}

// ClaimEager begins an eager frame, whose body the caller fills with a header and
// data before it calls Commit. It returns false if it lacks the credit or the room.
func (c *Client[R]) ClaimEager(word uint64, headerLength, dataLength int) (body []byte, ok bool) {
	cost := c.format.cost(dataLength)
	if cost > c.credit {
		return nil, false
	}
	body, ok = c.channel.Claim(c.format.Eager, word, headerLength+dataLength)
	if ok {
		c.credit -= cost
	}
	return body, ok
}

// Commit sends the frame that was claimed.
func (c *Client[R]) Commit() { c.channel.Commit() }

// Begin numbers a request. Post must follow, after Place if it has a buffer.
func (c *Client[R]) Begin(request *R, completion *progress.Completion) *Pending[R] {
	number, p := c.pending.Add()
	p.Number = number
	p.request = request
	p.completion = completion
	return p
}

// Place returns where in the arena the plugin finds a buffer that is not empty,
// which it stages unless it lies there in one piece. If there is no memory for
// that, it fails the engine and returns false.
func (c *Client[R]) Place(p *Pending[R], buffer mca.Buffer, direction Direction) (offset uint64, ok bool) {
	offset, shared := c.arena.Locate(buffer.Bytes)
	if shared && buffer.Layout == nil {
		return offset, true
	}
	staged, err := c.staging.Get(buffer.Size())
	if err != nil {
		c.channel.engine.Fail(fmt.Errorf("make room for data on its way to the %s's plugin: %w", c.format.Framework, err))
		return 0, false
	}
	p.staged = staged
	if direction == Incoming {
		p.target = buffer
		p.incoming = true
	} else {
		buffer.Read(staged, 0)
	}
	return c.arena.Locate(staged)
}

// Post sends a request's command, of at most [MaxQueued] bytes.
func (c *Client[R]) Post(p *Pending[R], command []byte) {
	c.channel.Send(c.format.Post, p.Number, command)
}

// Receive takes a frame from the plugin.
func (c *Client[R]) Receive(kind uint8, word uint64, body []byte) error {
	if kind == c.format.Credit && word <= uint64(c.format.InitialCredit-c.credit) {
		c.credit += int(word)
		return nil
	}
	p := c.pending.Get(word)
	if kind != c.format.Done || p == nil {
		return c.format.BadFrame(kind, word, body)
	}
	received, ok := c.record(p.request, body)
	if !ok {
		return c.format.BadFrame(kind, word, body)
	}
	err := c.unstage(p, received)
	completion := p.completion
	c.pending.Delete(word)
	c.channel.engine.Complete(completion)
	return err
}

// unstage copies out what was received, and frees the block.
func (c *Client[R]) unstage(p *Pending[R], received int) error {
	if p.staged == nil {
		return nil
	}
	data := p.staged[:min(received, len(p.staged))]
	switch {
	case !p.incoming || len(data) == 0:
	case p.target.Layout != nil:
		p.target.Write(data, 0)
	default:
		shm.Drain(p.target.Bytes, data) // leaves the block quick for the plugin to write again
	}
	return c.staging.Put(p.staged)
}
