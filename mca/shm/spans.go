package shm

import (
	"cmp"
	"slices"
)

// Spans hands out ranges of an address space, lowest first. The same calls
// give the same answers in every process. The zero value has nothing to give.
type Spans struct {
	free []span // in order, none touching another
}

type span struct{ start, end int }

// Take reserves size bytes at a multiple of align, a power of two.
func (s *Spans) Take(size, align int) (start int, ok bool) {
	for i, f := range s.free {
		start = AlignUp(f.start, align)
		if size > f.end-start {
			continue
		}
		before, after := span{f.start, start}, span{start + size, f.end}
		switch {
		case before.empty() && after.empty():
			s.free = slices.Delete(s.free, i, i+1)
		case before.empty():
			s.free[i] = after
		case after.empty():
			s.free[i] = before
		default:
			s.free = slices.Replace(s.free, i, i+1, before, after)
		}
		return start, true
	}
	return 0, false
}

// Give makes a range available.
func (s *Spans) Give(start, size int) {
	merged := span{start, start + size}
	from, _ := slices.BinarySearchFunc(s.free, start, func(f span, at int) int { return cmp.Compare(f.start, at) })
	to := from
	if from > 0 && s.free[from-1].end == merged.start {
		from--
		merged.start = s.free[from].start
	}
	if to < len(s.free) && s.free[to].start == merged.end {
		merged.end = s.free[to].end
		to++
	}
	s.free = slices.Replace(s.free, from, to, merged)
}

// Clone returns a copy that changes independently.
func (s *Spans) Clone() Spans { return Spans{slices.Clone(s.free)} }

func (s span) empty() bool { return s.start == s.end }

// AlignUp rounds n up to a multiple of align, a power of two.
func AlignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }
