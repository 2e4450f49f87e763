package oshmem

import (
	"encoding/binary"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/spml"
)

// Fetch performs an atomic operation on a word of a PE's copy of b, and returns
// the word's old value.
func (c *Context) Fetch(pe int, b *Block, index int, a spml.Atomic) (uint64, error) {
	p := c.mapped(pe)
	offset, ok := b.place(index, int(a.Width))
	if p == nil || !ok || offset&int(a.Width-1) != 0 {
		var old [8]byte
		err := c.update(pe, b, index, a, old[:a.Width])
		return binary.LittleEndian.Uint64(old[:]), err
	}
	old := a.Fetch(p.segment, offset)
	if a.Op != spml.Load {
		c.stored(p, offset, int(a.Width))
	}
	return old, nil
}

// Apply is a Fetch that has no result, and may return before it takes effect.
func (c *Context) Apply(pe int, b *Block, index int, a spml.Atomic) error {
	p := c.mapped(pe)
	offset, ok := b.place(index, int(a.Width))
	if p == nil || !ok || offset&int(a.Width-1) != 0 {
		return c.update(pe, b, index, a, nil)
	}
	a.Apply(p.segment, offset)
	c.stored(p, offset, int(a.Width))
	return nil
}

func (c *Context) update(pe int, b *Block, index int, a spml.Atomic, old []byte) error {
	defer observe.Begin().End()
	p, offset, err := c.resolve(pe, b, index, int(a.Width), int(a.Width))
	if err != nil {
		return err
	}
	if p.segment != nil {
		c.updateCounted(p, offset, a, old)
		return nil
	}
	return c.carryCopy(&spml.Request{Op: spml.Update, Rank: p.rank, Offset: offset, Atomic: a}, old)
}

// FetchInto is a non-blocking Fetch: old, which has the word's width, holds the
// value after the next Quiet.
func (c *Context) FetchInto(old []byte, pe int, b *Block, index int, a spml.Atomic) error {
	if observe.On {
		defer observe.Begin().End()
	}
	p, offset, err := c.resolve(pe, b, index, int(a.Width), int(a.Width))
	switch {
	case err != nil:
		return err
	case len(old) != int(a.Width):
		return fmt.Errorf("%w: there is no place for the result", ErrArg)
	case p.segment == nil:
		return c.carry(&spml.Request{Op: spml.Update, Rank: p.rank, Offset: offset, Data: old, Atomic: a}, NonBlocking)
	}
	value, err := c.Fetch(pe, b, index, a)
	spml.PutWord(old, value)
	return err
}
