package file

import (
	"sync"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/mca"
)

// costs tune the accesses that a rank makes by itself.
type costs struct {
	// request is the number of bytes that could be read in the time of one more request.
	request int
	// chunk bounds a copy that is made on the way.
	chunk int
}

var localCosts, remoteCosts = costs{16 << 10, 256 << 10}, costs{256 << 10, 4 << 20}

func (f *File) costs() costs {
	if f.local {
		return localCosts
	}
	return remoteCosts
}

// scratch is memory that is kept between accesses.
type scratch struct {
	packed, window []byte
	runs           []datatype.Run
	covered        coverage
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// sized makes a slice of that length, whose contents are arbitrary.
func sized[T any](kept *[]T, n int) []T {
	if cap(*kept) < n {
		*kept = make([]T, n)
	}
	return (*kept)[:n]
}

// moveAlone makes this rank's requests, with no help from the others.
func (t *transfer) moveAlone() (moved int, err error) {
	if t.buffer.Layout == nil && t.view.tiling.Piece() == t.view.tiling.Size() {
		return t.request(t.buffer.Bytes[:t.to-t.from], t.view.offset(t.from))
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for from := t.from; from < t.to; {
		to := t.chunkEnd(from)
		n, err := t.moveChunk(s, from, to)
		moved += n
		if err != nil || n < to-from {
			return moved, err
		}
		from = to
	}
	return moved, nil
}

func (t *transfer) request(data []byte, offset int) (int, error) {
	if t.Direction == Writing {
		return t.file.storage.write(data, offset)
	}
	return t.file.storage.read(data, offset)
}

// chunkEnd bounds the bytes that are handled at once, and if it can their span.
func (t *transfer) chunkEnd(from int) int {
	const largePieces = 64
	costs, piece := t.file.costs(), t.view.tiling.Piece()
	switch {
	case t.buffer.Layout == nil && piece >= costs.request: // nothing is copied
		return from + min(t.to-from, largePieces*min(piece, maxWindow))
	case t.view.tiling.Ascending():
		return t.view.search(from, t.to, t.view.offset(from)+costs.chunk)
	}
	return min(t.to, from+costs.chunk)
}

func (t *transfer) moveChunk(s *scratch, from, to int) (int, error) {
	skip := from - t.from
	if t.buffer.Layout == nil {
		return t.movePacked(s, t.buffer.Bytes[skip:][:to-from], from)
	}
	packed := sized(&s.packed, to-from)
	if t.Direction == Writing {
		t.buffer.Read(packed, skip)
		return t.movePacked(s, packed, from)
	}
	n, err := t.movePacked(s, packed, from)
	t.buffer.Write(packed[:n], skip)
	return n, err
}

// movePacked moves contiguous memory to or from the positions that begin at from.
func (t *transfer) movePacked(s *scratch, packed []byte, from int) (moved int, err error) {
	origin := t.view.offset(from)
	s.runs = t.view.appendRuns(s.runs[:0], from, from+len(packed), origin)
	span, costs := s.runs[len(s.runs)-1].End(), t.file.costs()
	dense := t.view.tiling.Ascending() && span <= costs.chunk && span < (countBlocks(s.runs)-1)*costs.request
	if dense && t.Direction == Writing && t.file.local && t.file.storage.writeMapped(packed, s.runs, origin) {
		return len(packed), nil
	}
	if dense && t.Direction == Reading {
		// One request, gaps and all, is the quicker. A write cannot do the like, since
		// it would put back bytes that another rank may have changed meanwhile.
		window := sized(&s.window, span)
		n, err := t.request(window, origin)
		wanted := datatype.Over(window, s.runs)
		moved = bytesBefore(s.runs, n)
		wanted.Read(packed[:moved], 0)
		return moved, err
	}
	for _, r := range s.runs {
		for i := range r.Count {
			n, err := t.request(packed[moved:][:r.Length], origin+r.Offset+i*r.Stride)
			moved += n
			if err != nil || n < r.Length {
				return moved, err
			}
		}
	}
	return moved, nil
}

func countBlocks(runs []datatype.Run) (n int) {
	for _, r := range runs {
		n += r.Count
	}
	return n
}

// bytesBefore counts the bytes of ascending runs that lie before an offset.
func bytesBefore(runs []datatype.Run, offset int) (n int) {
	for _, r := range runs {
		if r.End() > offset {
			reach := max(offset-r.Offset, 0)
			stride := max(r.Stride, r.Length)
			return n + reach/stride*r.Length + min(reach%stride, r.Length)
		}
		n += r.Count * r.Length
	}
	return n
}

// section is a part of a buffer's packed bytes.
type section struct {
	mca.Layout
	skip, size int
}

func (s section) Size() int                             { return s.size }
func (s section) Pack(dst, memory []byte, offset int)   { s.Layout.Pack(dst, memory, s.skip+offset) }
func (s section) Unpack(memory, src []byte, offset int) { s.Layout.Unpack(memory, src, s.skip+offset) }

func sectionOf(b mca.Buffer, skip, size int) mca.Buffer {
	if b.Layout == nil {
		return mca.Buffer{Bytes: b.Bytes[skip:][:size]}
	}
	return mca.Buffer{Bytes: b.Bytes, Layout: section{b.Layout, skip, size}}
}
