package coll

import (
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
)

// blocks gives a buffer for each rank of a team.
type blocks struct {
	data  []byte
	each  int      // the length of a block, of which the last may fall short
	cuts  []int    // if not nil, block i runs from cuts[i]*each to cuts[i+1]*each
	parts []buffer // if not nil, the blocks, which then have no span
}

// blockLength is that of each of n blocks of whole units that hold size bytes.
func blockLength(size, n, unit int) int {
	units := (size + unit - 1) / unit
	return (units + n - 1) / n * unit
}

func (b *blocks) at(i int) buffer {
	if b.parts != nil {
		return b.parts[i]
	}
	return plain(b.span(i, i+1))
}

// span returns the blocks from i up to j.
func (b *blocks) span(i, j int) []byte { return b.data[b.start(i):b.start(j)] }

func (b *blocks) start(i int) int {
	if b.cuts != nil {
		i = b.cuts[i]
	}
	return min(i*b.each, len(b.data))
}

// digest is the cuts, for the top of a descriptor's terms.
func (b *blocks) digest() (d uint64) {
	for _, cut := range b.cuts {
		d = (d + uint64(cut*b.each)) * 0x9e3779b97f4a7c15
	}
	return d >> 48 << 48
}

// longest is the length of the longest of n blocks.
func (b *blocks) longest(n int) (length int) {
	if b.parts == nil && b.cuts == nil {
		return b.each
	}
	for i := range n {
		length = max(length, b.at(i).size())
	}
	return length
}

// overlaps reports whether a block, apart from the one to skip, may share memory
// with other.
func (b *blocks) overlaps(other elem.Span, skip int) bool {
	for i, part := range b.parts {
		if i != skip && part.layout == nil && elem.SpanOf(part.bytes).Overlaps(other) {
			return true
		}
	}
	return b.parts == nil && elem.SpanOf(b.data).Overlaps(other)
}

// coincides reports whether two blocks with one index begin at one place. That is
// the only overlap of layouts that is cheap to see, and is the in-place form.
func (b *blocks) coincides(other *blocks) bool {
	for i := range min(len(b.parts), len(other.parts)) {
		if x, y := b.parts[i].bytes, other.parts[i].bytes; len(x) > 0 && len(y) > 0 && &x[0] == &y[0] {
			return true
		}
	}
	return false
}

// extent is the memory that holds all the blocks that have no layout.
func (b *blocks) extent() elem.Span {
	all := elem.SpanOf(b.data)
	for _, part := range b.parts {
		if part.layout == nil {
			all = all.Join(elem.SpanOf(part.bytes))
		}
	}
	return all
}

// listed checks and resolves the n blocks of a v form. Side names the buffer.
func (s *schedule) listed(side string, b *Blocks, memory []byte, n int) ([]buffer, error) {
	switch {
	case b.Parts != nil && len(b.Parts) != n:
		return nil, fmt.Errorf("%w: %s has %d blocks for %d ranks", core.ErrCount, side, len(b.Parts), n)
	case b.Parts != nil:
		parts := s.newParts(n)
		for i := range parts {
			parts[i] = s.adopt(&b.Parts[i])
		}
		return parts, nil
	case len(b.Counts) != n:
		return nil, fmt.Errorf("%w: %s has %d counts for %d ranks", core.ErrCount, side, len(b.Counts), n)
	case b.Displs != nil && len(b.Displs) != n:
		return nil, fmt.Errorf("%w: %s has %d displacements for %d ranks", core.ErrCount, side, len(b.Displs), n)
	case b.Unit == 0:
		return s.newParts(n), nil
	}
	parts, room, start := s.newParts(n), len(memory)/b.Unit, 0
	for i, count := range b.Counts {
		if b.Displs != nil {
			start = b.Displs[i]
		}
		if count == 0 {
			continue
		}
		if count < 0 || start < 0 || count > room-start {
			return nil, fmt.Errorf("%w: block %d of %s has %d elements at %d, and %[3]s has %[6]d",
				core.ErrCount, i, side, count, start, room)
		}
		parts[i].bytes = memory[start*b.Unit:][:count*b.Unit]
		start += count
	}
	return parts, nil
}

// counted checks and resolves n blocks that follow one another and fill memory.
func (s *schedule) counted(out *blocks, b *Blocks, memory []byte, n int) error {
	if len(b.Counts) != n {
		return fmt.Errorf("%w: there are %d counts for %d ranks", core.ErrCount, len(b.Counts), n)
	}
	if b.Unit == 0 {
		return nil
	}
	room := len(memory) / b.Unit
	s.cuts = append(s.cuts[:0], 0)
	for i, count := range b.Counts {
		if count < 0 || count > room-s.cuts[i] {
			return fmt.Errorf("%w: count %d is %d, and send has %d elements left for it", core.ErrCount, i, count, room-s.cuts[i])
		}
		s.cuts = append(s.cuts, s.cuts[i]+count)
	}
	if s.cuts[n] != room {
		return fmt.Errorf("%w: the counts add up to %d, and send has %d elements", core.ErrCount, s.cuts[n], room)
	}
	out.data, out.each, out.cuts = memory, b.Unit, s.cuts
	return nil
}
