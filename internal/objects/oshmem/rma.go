package oshmem

import (
	"fmt"
	"math"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

// Put copies src into a PE's copy of b, at index.
func (c *Context) Put(pe int, b *Block, index int, src []byte, mode Mode) error {
	p := c.mapped(pe)
	offset, ok := b.place(index, len(src))
	if p == nil || !ok {
		return c.transfer(spml.Put, pe, b, index, src, mode)
	}
	shm.CopyShort(p.segment[offset:], src)
	c.stored(p, offset, len(src))
	return nil
}

// Get fills dst from a PE's copy of b, at index.
func (c *Context) Get(pe int, b *Block, index int, dst []byte, mode Mode) error {
	p := c.mapped(pe)
	offset, ok := b.place(index, len(dst))
	if p == nil || !ok {
		return c.transfer(spml.Get, pe, b, index, dst, mode)
	}
	shm.CopyShort(dst, p.segment[offset:][:len(dst)])
	return nil
}

func (c *Context) transfer(op spml.Op, pe int, b *Block, index int, data []byte, mode Mode) error {
	defer observe.Begin().End()
	p, offset, err := c.resolve(pe, b, index, len(data), 1)
	if err != nil || len(data) == 0 {
		return err
	}
	if p.segment != nil {
		c.copyCounted(op, p, offset, data)
		return nil
	}
	return c.carry(&spml.Request{Op: op, Rank: p.rank, Offset: offset, Data: data}, mode)
}

// PutValue is a blocking Put of a few bytes, which may stay on the caller's stack.
func (c *Context) PutValue(pe int, b *Block, index int, src []byte) error {
	p := c.mapped(pe)
	offset, ok := b.place(index, len(src))
	if p == nil || !ok {
		return c.transferValue(spml.Put, pe, b, index, src)
	}
	shm.CopyShort(p.segment[offset:], src)
	c.stored(p, offset, len(src))
	return nil
}

// GetValue is to Get as PutValue is to Put.
func (c *Context) GetValue(pe int, b *Block, index int, dst []byte) error {
	p := c.mapped(pe)
	offset, ok := b.place(index, len(dst))
	if p == nil || !ok {
		return c.transferValue(spml.Get, pe, b, index, dst)
	}
	shm.CopyShort(dst, p.segment[offset:][:len(dst)])
	return nil
}

func (c *Context) transferValue(op spml.Op, pe int, b *Block, index int, data []byte) error {
	defer observe.Begin().End()
	p, offset, err := c.resolve(pe, b, index, len(data), 1)
	if err != nil || len(data) == 0 {
		return err
	}
	if p.segment != nil {
		c.copyCounted(op, p, offset, data)
		return nil
	}
	return c.carryCopy(&spml.Request{Op: op, Rank: p.rank, Offset: offset}, data)
}

// Signal is an update of an 8-byte word that follows a put.
type Signal struct {
	Block *Block
	Index int
	Op    spml.AtomicOp // Swap or Add
	Value uint64
}

// PutSignal is a Put and then, once that has arrived, a signal on the same PE.
func (c *Context) PutSignal(pe int, b *Block, index int, src []byte, s Signal, mode Mode) error {
	if observe.On {
		defer observe.Begin().End()
	}
	p, _, err := c.resolve(pe, b, index, len(src), 1)
	if err != nil {
		return err
	}
	if _, err := s.Block.locate(s.Index, 8, 8); err != nil {
		return fmt.Errorf("the signal: %w", err)
	}
	if s.Op != spml.Swap && s.Op != spml.Add {
		return fmt.Errorf("%w: a signal is either set or added to", ErrArg)
	}
	if err := c.Put(pe, b, index, src, mode); err != nil {
		return err
	}
	if p.segment == nil { // an atomic instruction follows earlier stores by itself
		if err := c.Fence(); err != nil {
			return err
		}
	}
	return c.Apply(pe, s.Block, s.Index, spml.Atomic{Op: s.Op, Width: 8, Operand: s.Value})
}

// Strides says how Count elements of Size bytes are spaced, in elements, at the
// destination and at the source.
type Strides struct{ Count, Size, Dst, Src int }

// Span is the length in bytes that the elements cover at that stride. It is
// math.MaxInt if that is too much to count.
func (s Strides) Span(stride int) int {
	if s.Count <= 0 || s.Size <= 0 || stride <= 0 {
		return 0
	}
	if s.Count-1 > (math.MaxInt/s.Size-1)/stride {
		return math.MaxInt
	}
	return ((s.Count-1)*stride + 1) * s.Size
}

func (s Strides) check(local []byte, stride int) error {
	switch {
	case s.Dst < 1 || s.Src < 1:
		return fmt.Errorf("%w: the strides are %d and %d, and must be at least 1", ErrArg, s.Dst, s.Src)
	case s.Count < 0 || s.Span(stride) > len(local):
		return fmt.Errorf("%w: the buffer does not hold %d elements at a stride of %d", ErrArg, s.Count, stride)
	}
	return nil
}

// PutStrided is a blocking Put of spaced elements.
func (c *Context) PutStrided(pe int, b *Block, index int, src []byte, s Strides) error {
	defer observe.Begin().End()
	if err := s.check(src, s.Src); err != nil {
		return err
	}
	p, offset, err := c.resolve(pe, b, index, s.Span(s.Dst), 1)
	switch {
	case err != nil:
		return err
	case p.segment == nil:
		return c.carryEach(spml.Request{Op: spml.Put, Rank: p.rank, Offset: offset}, src, s, s.Dst, s.Src)
	}
	c.countMapped(p, s.Count*s.Size)
	s.copy(p.segment[offset:], src)
	c.stored(p, offset, s.Span(s.Dst))
	return nil
}

// GetStrided is a blocking Get of spaced elements.
func (c *Context) GetStrided(pe int, b *Block, index int, dst []byte, s Strides) error {
	defer observe.Begin().End()
	if err := s.check(dst, s.Dst); err != nil {
		return err
	}
	p, offset, err := c.resolve(pe, b, index, s.Span(s.Src), 1)
	switch {
	case err != nil:
		return err
	case p.segment == nil:
		return c.carryEach(spml.Request{Op: spml.Get, Rank: p.rank, Offset: offset}, dst, s, s.Src, s.Dst)
	}
	c.countMapped(p, s.Count*s.Size)
	s.copy(dst, p.segment[offset:])
	return nil
}

// carryEach makes a request for each element, and waits for all of them.
func (c *Context) carryEach(r spml.Request, local []byte, s Strides, remoteStride, localStride int) error {
	if remoteStride == 1 && localStride == 1 && s.Count > 0 {
		s.Count, s.Size = 1, s.Count*s.Size
	}
	first := r.Offset
	for i := range s.Count {
		r.Offset, r.Data = first+i*remoteStride*s.Size, local[i*localStride*s.Size:][:s.Size]
		if err := c.carry(&r, NonBlocking); err != nil {
			return err
		}
	}
	return c.finishAll()
}

func (s Strides) copy(dst, src []byte) {
	to, from := s.Dst*s.Size, s.Src*s.Size
	switch {
	case s.Dst == 1 && s.Src == 1:
		copy(dst, src[:s.Span(1)])
	case s.Size == 8:
		for i := range s.Count {
			*(*[8]byte)(dst[i*to:]) = [8]byte(src[i*from:])
		}
	case s.Size == 4:
		for i := range s.Count {
			*(*[4]byte)(dst[i*to:]) = [4]byte(src[i*from:])
		}
	default:
		for i := range s.Count {
			copy(dst[i*to:], src[i*from:][:s.Size])
		}
	}
}

// Pointer returns a PE's copy of b, or nil if its memory is not mapped here.
func (c *Context) Pointer(pe int, b *Block) ([]byte, error) {
	p, offset, err := c.resolve(pe, b, 0, 0, 1)
	switch {
	case err != nil:
		return nil, err
	case p.rank == c.world.PE():
		return b.local, nil
	case p.segment == nil:
		return nil, nil
	}
	return p.segment[offset:][:len(b.local):len(b.local)], nil
}
