// Package relay keeps a component that sees every operation, such as a pml, in a
// plugin. The rank sends it commands and gets completions over a [Channel], and
// buffers lie in the rank's arena, which the plugin maps. A framework supplies a
// [Format] and the encoding of its commands, and [Client] and [Server] do the rest.
package relay

import (
	"errors"
	"fmt"
	"io"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// MaxQueued is the longest body that Send takes.
const MaxQueued = 48

// Geometry sizes a channel's ring.
var Geometry = ring.Geometry{RingSize: 64 << 10, Chunks: 8, Depth: 8, Fragment: ring.MaxBody}

// Handler takes what the other side sends.
type Handler interface {
	// Receive is given each frame in order, with the engine locked. It may send. The
	// body is valid during the call only, and the other side can still change it, so
	// each field is read once and checked. An error fails the engine.
	Receive(kind uint8, word uint64, body []byte) error
}

// Channel is either end of the ordered way between a rank and its plugin. Unless
// its comment says otherwise, a method needs the engine locked.
type Channel struct {
	engine  *progress.Engine
	other   string
	handler Handler
	group   *ring.Group
	peer    *ring.Peer
	waiting queue.FIFO[frame]
}

type frame struct {
	kind, length uint8
	word         uint64
	body         [MaxQueued]byte
}

// NewChannel returns a channel that has yet to Join. Errors call the other side
// by the name given. It needs no lock.
func NewChannel(engine *progress.Engine, other string) *Channel {
	return &Channel{engine: engine, other: other}
}

// Join takes ownership of one end of a [ring.Pair]. Call it unlocked.
func (c *Channel) Join(h *ring.Handle, handler Handler) (err error) {
	c.engine.Lock()
	defer c.engine.Unlock()
	c.group, err = ring.Join(c.engine, h, new(shm.Arena))
	if err != nil {
		return err
	}
	c.handler, c.peer = handler, c.group.Peer(1-h.Slot)
	c.peer.Receiver = (*receiver)(c)
	return nil
}

// Claim begins a frame of up to [ring.MaxBody] bytes, unless there is no room
// now. Commit must follow before anything else is sent.
func (c *Channel) Claim(kind uint8, word uint64, length int) (body []byte, ok bool) {
	if c.waiting.Len() > 0 || c.peer == nil {
		return nil, false
	}
	return c.peer.Claim(kind, word, length)
}

// Commit sends the frame that was claimed.
func (c *Channel) Commit() { c.peer.Commit() }

// Send sends a frame, now or when there is room.
func (c *Channel) Send(kind uint8, word uint64, body []byte) {
	if dst, ok := c.Claim(kind, word, len(body)); ok {
		copy(dst, body)
		c.Commit()
		return
	}
	if c.waiting.Len() == 0 {
		c.engine.Add((*backlog)(c))
	}
	f := frame{kind: kind, word: word, length: uint8(len(body))}
	copy(f.body[:len(body)], body)
	c.waiting.Push(f)
}

// Close leaves the channel. Call it unlocked.
func (c *Channel) Close() error {
	c.engine.Lock()
	defer c.engine.Unlock()
	if c.peer == nil {
		return nil
	}
	c.peer = nil
	return c.group.Close()
}

type receiver Channel

func (r *receiver) Receive(kind uint8, word uint64, body []byte) bool {
	err := r.handler.Receive(kind, word, body)
	if err != nil {
		r.engine.Fail(fmt.Errorf("%s: %w", r.other, err))
	}
	return err == nil
}

func (r *receiver) Ended(cause error) {
	if !errors.Is(cause, io.EOF) {
		ring.FailRelay(r.engine, fmt.Errorf("%s: %w", r.other, cause))
	}
}

// backlog is the channel as a source of work, while frames wait for room.
type backlog Channel

func (b *backlog) Poll() (sent int) {
	for ; b.waiting.Len() > 0; sent++ {
		f := b.waiting.Front()
		if b.peer == nil || !b.peer.Send(f.kind, f.word, f.body[:f.length]) {
			return sent
		}
		b.waiting.Pop()
	}
	b.engine.Remove(b)
	return sent
}

// Arm has nothing to do: a ring that refused a frame wakes the engine for room.
func (*backlog) Arm() bool { return true }

func (*backlog) Disarm() {}
