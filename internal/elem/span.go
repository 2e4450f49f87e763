package elem

import "unsafe"

// Span is a range of addresses. The zero Span is empty.
type Span struct{ begin, end uintptr }

// SpanOf returns the addresses of b.
func SpanOf(b []byte) Span {
	if len(b) == 0 {
		return Span{}
	}
	begin := Address(b)
	return Span{begin, begin + uintptr(len(b))}
}

// Overlaps reports whether the spans have an address in common.
func (s Span) Overlaps(t Span) bool { return s.begin < t.end && t.begin < s.end }

// Join returns the smallest span that holds both.
func (s Span) Join(t Span) Span {
	switch {
	case s == Span{}:
		return t
	case t == Span{}:
		return s
	}
	return Span{min(s.begin, t.begin), max(s.end, t.end)}
}

// Address is where b begins.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
