package datatype

import (
	"sort"

	"github.com/gomca/gomca/mca"
)

// Tiling is a type repeated as far as numbers go, as in the view of a file. It
// relates positions in the packed bytes to offsets. The zero Tiling is empty.
type Tiling struct {
	body
	low       int
	ascending bool
	piece     int
}

// Tile repeats t. With a negative extent there is only the first item.
func (t *Type) Tile() Tiling {
	if t.size == 0 {
		return Tiling{ascending: true}
	}
	m := t.times(max(limit/4/max(t.extent, t.size), 1))
	if m.overflow || t.extent < 0 {
		m = t.typemap
	}
	tiling := Tiling{body: m.body, low: m.low, ascending: m.ordered(body.span), piece: m.size}
	if m.scatter != nil {
		tiling.piece = t.size / t.pieces()
	}
	return tiling
}

// Size is the number of packed bytes.
func (t *Tiling) Size() int { return t.size }

// Ascending reports that each byte lies after the one that is packed before it.
func (t *Tiling) Ascending() bool { return t.ascending }

// Piece is the mean length of the contiguous pieces.
func (t *Tiling) Piece() int { return t.piece }

func (b body) span() int {
	if b.scatter == nil {
		return b.size
	}
	return b.scatter.span
}

func (b body) pieces() (n int) {
	switch s := b.scatter; {
	case s == nil:
		return 1
	case s.parts == nil:
		return s.size / s.item.size * s.item.pieces()
	}
	for _, p := range b.scatter.parts {
		n += p.pieces()
	}
	return n
}

// Ascending reports that each byte of t lies after the one that is packed before it.
func (t *Type) Ascending() bool { return t.ordered(body.span) }

// Monotonic is an Ascending that lets blocks overlap, if none begins before the one before it.
func (t *Type) Monotonic() bool { return t.ordered(func(body) int { return 0 }) }

// ordered reports whether each part or item begins at least its room after the one before it.
func (b body) ordered(room func(body) int) bool {
	s := b.scatter
	switch {
	case s == nil:
		return true
	case s.isStrided():
		return s.stride >= room(s.item) && s.item.ordered(room)
	}
	for i := 1; i < len(s.offsets); i++ {
		if s.offsets[i] < s.offsets[i-1]+room(s.item) {
			return false
		}
	}
	end := 0
	for _, p := range s.parts {
		if p.at < end || !p.ordered(room) {
			return false
		}
		end = p.at + room(p.body)
	}
	return s.item.ordered(room)
}

// partOf finds the part that holds a position.
func (s *scatter) partOf(position int) int {
	return sort.Search(len(s.parts), func(i int) bool { return s.parts[i].start > position }) - 1
}

// Offset is where the byte at a position below Size lies.
func (t *Tiling) Offset(position int) int {
	offset := t.low
	for s := t.scatter; s != nil; {
		if s.parts != nil {
			p := &s.parts[s.partOf(position)]
			offset += p.at
			position -= p.start
			s = p.scatter
			continue
		}
		item, rest := divide(position, s.item.size)
		offset += s.place(item)
		position = rest
		s = s.item.scatter
	}
	return offset + position
}

// Run is Count blocks of Length bytes, the first at Offset and each Stride after the last.
type Run struct{ Offset, Length, Stride, Count int }

// End is the offset after the last block.
func (r Run) End() int { return r.Offset + (r.Count-1)*r.Stride + r.Length }

// AppendRuns appends the places of the positions from one up to another, in their
// order, with shift added to each offset.
func (t *Tiling) AppendRuns(runs []Run, from, to, shift int) []Run {
	list := runList{runs: runs, first: len(runs)}
	list.add(t.body, t.low+shift, from, to-from)
	return list.runs
}

type runList struct {
	runs  []Run
	first int // the runs before it are not to be lengthened
}

// add lists n bytes, from skip on, of a body that lies at offset.
func (l *runList) add(b body, offset, skip, n int) {
	switch s := b.scatter; {
	case n == 0:
	case s == nil:
		l.addBlock(offset+skip, n)
	case s.parts != nil:
		for i := s.partOf(skip); n > 0; i++ {
			p := &s.parts[i]
			length := min(n, p.start+p.size-skip)
			l.add(p.body, offset+p.at, skip-p.start, length)
			skip += length
			n -= length
		}
	default:
		l.addItems(s, offset, skip, n)
	}
}

func (l *runList) addItems(s *scatter, offset, skip, n int) {
	size := s.item.size
	regular := s.item.scatter == nil && s.isStrided()
	for i, skip := divide(skip, size); n > 0; skip = 0 {
		if regular && skip == 0 && n >= 2*size {
			count := n / size
			l.runs = append(l.runs, Run{offset + s.place(i), size, s.stride, count})
			i += count
			n -= count * size
			continue
		}
		length := min(n, size-skip)
		l.add(s.item, offset+s.place(i), skip, length)
		i++
		n -= length
	}
}

func (l *runList) addBlock(offset, length int) {
	if len(l.runs) > l.first {
		if last := &l.runs[len(l.runs)-1]; last.Count == 1 && last.End() == offset {
			last.Length += length
			return
		}
	}
	l.runs = append(l.runs, Run{offset, length, length, 1})
}

// Over lays runs, which ascend, over memory.
func Over(memory []byte, runs []Run) mca.Buffer {
	if len(runs) == 1 && runs[0].Count == 1 {
		return mca.Buffer{Bytes: memory[runs[0].Offset:runs[0].End()]}
	}
	all := &scatter{span: len(memory), parts: make([]part, len(runs))}
	for i, r := range runs {
		block := typemap{body: body{size: r.Length}, high: r.Length}
		all.parts[i] = part{body: block.body, at: r.Offset, start: all.size}
		if r.Count > 1 {
			all.parts[i].body = block.repeat(r.Count, r.Stride).body
		}
		all.size += r.Count * r.Length
	}
	return mca.Buffer{Bytes: memory, Layout: all}
}
