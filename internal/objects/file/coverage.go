package file

import (
	"iter"
	"math/bits"

	"github.com/gomca/gomca/internal/objects/datatype"
)

// coverage has a bit for each byte of a window that some rank has given. Counting
// the bytes would not find the holes, since ranks may overlap.
type coverage []uint64

// reset makes it empty, with room for that many bytes.
func (c *coverage) reset(size int) {
	*c = sized((*[]uint64)(c), size/64+1)
	clear(*c)
}

func (c coverage) add(r datatype.Run) {
	const all = ^uint64(0)
	for i := range r.Count {
		from := uint(r.Offset + i*r.Stride)
		to := from + uint(r.Length)
		head, tail := all<<(from%64), ^(all << (to % 64))
		if from/64 == to/64 {
			c[from/64] |= head & tail
			continue
		}
		c[from/64] |= head
		for word := from/64 + 1; word < to/64; word++ {
			c[word] = all
		}
		c[to/64] |= tail
	}
}

// ranges yields the start and the end of each stretch without a hole.
func (c coverage) ranges() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := c.next(0, 0); from < 64*len(c); {
			to := c.next(from, ^uint64(0))
			if !yield(from, to) {
				return
			}
			from = c.next(to, 0)
		}
	}
}

// next finds the first bit, from one on, that differs from those of the pattern.
func (c coverage) next(from int, pattern uint64) int {
	mask := ^uint64(0) << (from % 64)
	for word := from / 64; word < len(c); word++ {
		if differing := (c[word] ^ pattern) & mask; differing != 0 {
			return 64*word + bits.TrailingZeros64(differing)
		}
		mask = ^uint64(0)
	}
	return 64 * len(c)
}
