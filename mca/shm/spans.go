package shm

import "github.com/gomca/gomca/internal/intervals"

// Spans hands out ranges of an address space, low ones first, in logarithmic
// time. The same calls give the same answers in every process. The zero value
// has nothing to give.
type Spans struct {
	free intervals.Tree[struct{}] // none touches another
}

type span = intervals.Interval[struct{}]

// Take reserves size bytes at a multiple of align, a power of two.
func (s *Spans) Take(size, align int) (start int, ok bool) {
	var found span
	fits := func(f span) bool {
		found, start = f, AlignUp(f.Start, align)
		ok = size <= f.End()-start
		return ok
	}
	// Aligned blocks leave many gaps that are long enough and begin at the wrong
	// place. So only the first is tried, then a span that must fit, and all of
	// them only when space is running out.
	for _, least := range [...]int{size, size + align - 1} {
		s.free.AtLeast(least, func(f span) bool { fits(f); return false })
		if ok {
			break
		}
	}
	if !ok {
		s.free.AtLeast(size, func(f span) bool { return !fits(f) })
	}
	if !ok {
		return 0, false
	}
	s.cut(found, start, size)
	return start, true
}

// cut takes a range out of the free span that holds it.
func (s *Spans) cut(f span, start, size int) {
	s.free.Delete(f.Start)
	if start > f.Start {
		s.free.Insert(span{Start: f.Start, Size: start - f.Start})
	}
	if end := start + size; end < f.End() {
		s.free.Insert(span{Start: end, Size: f.End() - end})
	}
}

// Give makes a range available.
func (s *Spans) Give(start, size int) {
	if size == 0 {
		return
	}
	end := start + size
	if after, ok := s.free.Floor(end); ok && after.Start == end {
		s.free.Delete(after.Start)
		end = after.End()
	}
	if before, ok := s.free.Floor(start); ok && before.End() == start {
		s.free.Delete(before.Start)
		start = before.Start
	}
	s.free.Insert(span{Start: start, Size: end - start})
}

// Exchange gives one range back and takes another, which may overlap it. If
// there is no room, the first stays taken.
func (s *Spans) Exchange(oldStart, oldSize, size, align int) (start int, ok bool) {
	s.Give(oldStart, oldSize)
	start, ok = s.Take(size, align)
	if !ok {
		holder, _ := s.free.Floor(oldStart)
		s.cut(holder, oldStart, oldSize)
	}
	return start, ok
}

// AlignUp rounds n up to a multiple of align, a power of two.
func AlignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }
