package oshmem

import (
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/spml"
)

// Mode says whether a call waits for its operation.
type Mode bool

const (
	// Blocking returns when a source may be reused, or a destination is filled.
	Blocking Mode = true
	// NonBlocking leaves the buffer in use until the next Quiet.
	NonBlocking Mode = false
)

// carry gives a request to the carrier.
func (c *Context) carry(r *spml.Request, mode Mode) error {
	c.world.engine.Lock()
	defer c.world.engine.Unlock()
	if mode == Blocking {
		return c.carrier.Do(c.carrier.New(*r))
	}
	return c.carrier.Start(c.carrier.New(*r))
}

// carryCopy is a blocking carry that keeps data off Go's heap.
func (c *Context) carryCopy(r *spml.Request, data []byte) error {
	c.world.engine.Lock()
	defer c.world.engine.Unlock()
	op := c.carrier.New(spml.Request{Op: r.Op, Rank: r.Rank, Offset: r.Offset, Atomic: r.Atomic})
	op.Data = op.Reserve(len(data))
	copy(op.Data, data)
	err := c.carrier.Do(op)
	if err == nil && r.Op != spml.Put {
		copy(data, op.Scratch)
	}
	return err
}

// finishAll waits for the non-blocking operations that have begun.
func (c *Context) finishAll() error {
	c.world.engine.Lock()
	defer c.world.engine.Unlock()
	return c.carrier.Finish()
}

// settle is a fence or a quiet.
func (c *Context) settle(kind spml.Op) error {
	defer observe.Begin().End()
	if c.carrier == nil {
		return nil
	}
	c.world.engine.Lock()
	defer c.world.engine.Unlock()
	return c.carrier.Settle(kind)
}
