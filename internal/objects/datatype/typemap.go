package datatype

import (
	"math/bits"
	"slices"
)

// typemap says where the data of a type lies. The zero value is empty.
type typemap struct {
	body
	low, high int // the body's place; both are 0 if it is empty
	end       int // high, or beyond it the end of a part's padding, which counts towards the extent
	align     int
	// marked means that the bounds were set by Resized, here or in a part. They
	// then no longer follow from the data.
	marked            bool
	lowMark, highMark int
	overflow          bool
}

// body is bytes in the order of their packing, placed from the lowest of them.
type body struct {
	size    int
	scatter *scatter // nil if they are contiguous
}

// scatter is a body that is not contiguous: parts, or else alike items.
type scatter struct {
	size, span int
	parts      []part

	item body
	// Item i lies at offsets[i], or without those at first + i*stride.
	offsets       []int
	first, stride int
}

type part struct {
	body
	at    int // in memory
	start int // in the packed bytes
}

// limit leaves room to add or subtract two numbers within it.
const limit = 1 << 62

func (m *typemap) add(a, b int) int {
	m.overflow = m.overflow || max(abs(a), abs(b), abs(a+b)) >= limit
	return a + b
}

func (m *typemap) mul(a, b int) int {
	high, low := bits.Mul64(abs(a), abs(b))
	m.overflow = m.overflow || high > 0 || low >= limit
	return a * b
}

func abs(n int) uint64 { return uint64(max(n, -n)) }

func (m typemap) isEmpty() bool { return m.size == 0 && !m.marked }

// stretch moves the lower bounds and the upper bounds.
func (m typemap) stretch(down, up int) typemap {
	if m.size > 0 {
		m.low, m.high, m.end = m.add(m.low, down), m.add(m.high, up), m.add(m.end, up)
	}
	if m.marked {
		m.lowMark, m.highMark = m.add(m.lowMark, down), m.add(m.highMark, up)
	}
	return m
}

// shift moves it by that many units.
func (m typemap) shift(by, unit int) typemap {
	if m.isEmpty() { // it has no place, however large the number
		return m
	}
	bytes := m.mul(by, unit)
	return m.stretch(bytes, bytes)
}

func (m typemap) resize(lower, extent int) typemap {
	m.marked, m.lowMark, m.highMark = true, lower, m.add(lower, extent)
	return m
}

// repeat returns count of m, stride bytes apart.
func (m typemap) repeat(count, stride int) typemap {
	if count == 0 || m.isEmpty() {
		return typemap{overflow: m.overflow}
	}
	item, reach := m.body, m.mul(count-1, stride)
	m.size = m.mul(count, m.size)
	m = m.stretch(min(reach, 0), max(reach, 0))
	if count == 1 || item.size == 0 || item.scatter == nil && stride == item.size {
		return m
	}
	m.scatter = &scatter{size: m.size, span: m.high - m.low, item: item, first: max(-reach, 0), stride: stride}
	if inner := item.scatter; inner != nil && inner.isStrided() && inner.stride*(inner.size/inner.item.size) == stride {
		m.scatter.item, m.scatter.stride, m.scatter.first = inner.item, inner.stride, m.scatter.first+inner.first
	}
	return m
}

func (s *scatter) isStrided() bool { return s.parts == nil && s.offsets == nil }

// sequence joins typemaps.
type sequence struct {
	typemap
	parts []part
}

func (s *sequence) append(m typemap) {
	s.overflow = s.overflow || m.overflow
	if m.marked {
		if !s.marked {
			s.marked, s.lowMark, s.highMark = true, m.lowMark, m.highMark
		}
		s.lowMark, s.highMark = min(s.lowMark, m.lowMark), max(s.highMark, m.highMark)
	}
	if m.size == 0 {
		return
	}
	if s.size == 0 {
		s.low, s.high, s.end = m.low, m.high, m.end
	}
	s.parts = append(s.parts, part{m.body, m.low, s.size})
	s.low, s.high, s.align = min(s.low, m.low), max(s.high, m.high), max(s.align, m.align)
	s.end = max(s.end, m.end)
	s.size = s.add(s.size, m.size)
}

// join chooses the form of the parts that is quickest to copy.
func (s *sequence) join() typemap {
	if len(s.parts) == 0 {
		return s.typemap
	}
	runs, alike := 1, true
	for i := range s.parts {
		s.parts[i].at -= s.low
		if i > 0 && !s.parts[i-1].runsInto(&s.parts[i]) {
			runs++
		}
		alike = alike && s.parts[i].body == s.parts[0].body
	}
	s.scatter = &scatter{size: s.size, span: s.high - s.low}
	switch {
	case runs == 1:
		s.scatter = s.parts[0].scatter
	case alike && runs > len(s.parts)/8: // an item costs far less than a part
		s.scatter.setItems(s.parts)
	default:
		s.scatter.parts = mergeRuns(s.parts, runs)
	}
	return s.typemap
}

func (p *part) runsInto(next *part) bool {
	return p.scatter == nil && next.scatter == nil && p.at+p.size == next.at
}

func mergeRuns(parts []part, runs int) []part {
	merged := append(make([]part, 0, runs), parts[0])
	for _, p := range parts[1:] {
		if last := &merged[len(merged)-1]; last.runsInto(&p) {
			last.size += p.size
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

func (s *scatter) setItems(parts []part) {
	s.item, s.first, s.stride = parts[0].body, parts[0].at, parts[1].at-parts[0].at
	if !slices.ContainsFunc(parts, func(p part) bool { return p.at != s.first+p.start/p.size*s.stride }) {
		return
	}
	s.offsets = make([]int, len(parts))
	for i, p := range parts {
		s.offsets[i] = p.at
	}
}
