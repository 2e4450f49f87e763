package datatype

import (
	"math/bits"
	"sort"
)

// Size is the length of the packed bytes.
func (s *scatter) Size() int { return s.size }

// Pack fills dst with the piece that begins at offset.
func (s *scatter) Pack(dst, memory []byte, offset int) {
	packing.move(body{s.size, s}, memory[:s.span], dst, offset)
}

// Unpack stores src, the piece that begins at offset.
func (s *scatter) Unpack(memory, src []byte, offset int) {
	unpacking.move(body{s.size, s}, memory[:s.span], src, offset)
}

type direction bool

const packing, unpacking direction = true, false

// move copies between packed and the bytes of b from skip on.
func (d direction) move(b body, memory, packed []byte, skip int) {
	switch s := b.scatter; {
	case len(packed) == 0:
	case s == nil:
		d.copy(memory[skip:], packed)
	case s.parts != nil:
		d.moveParts(s.parts, memory, packed, skip)
	default:
		d.moveItems(s, memory, packed, skip)
	}
}

func (d direction) copy(memory, packed []byte) {
	if d == packing {
		copy(packed, memory)
	} else {
		copy(memory, packed)
	}
}

func (d direction) moveParts(parts []part, memory, packed []byte, skip int) {
	i := 0
	if skip > 0 {
		i = sort.Search(len(parts), func(i int) bool { return parts[i].start > skip }) - 1
		skip -= parts[i].start
	}
	for ; len(packed) > 0; i, skip = i+1, 0 {
		p := &parts[i]
		n := min(len(packed), p.size-skip)
		if p.scatter == nil {
			d.copy(memory[p.at+skip:], packed[:n])
		} else {
			d.move(p.body, memory[p.at:], packed[:n], skip)
		}
		packed = packed[n:]
	}
}

func (s *scatter) place(item int) int {
	if s.offsets != nil {
		return s.offsets[item]
	}
	return s.first + item*s.stride
}

// Items with gaps, up to smallItem bytes, are copied a field at a time, in tiles
// that stay in the first cache.
const smallItem, tile = 128, 64

func (d direction) moveItems(s *scatter, memory, packed []byte, skip int) {
	size := s.item.size
	i, skip := divide(skip, size)
	if skip > 0 {
		n := min(len(packed), size-skip)
		d.move(s.item, memory[s.place(i):], packed[:n], skip)
		i, packed = i+1, packed[n:]
	}
	count, rest := divide(len(packed), size)
	switch {
	case count == 0:
	case s.item.scatter == nil && s.offsets != nil:
		copyListed(d, memory[:s.span], s.offsets[i:i+count], packed, size)
	case s.item.scatter == nil:
		d.moveColumns(s.item, rows{memory, s.place(i), s.stride}, rows{packed, 0, size}, count)
	case s.offsets == nil && size <= smallItem:
		for done := 0; done < count; done += tile {
			d.moveColumns(s.item, rows{memory, s.place(i + done), s.stride}, rows{packed, done * size, size}, min(tile, count-done))
		}
	default:
		for done := range count {
			d.move(s.item, memory[s.place(i+done):], packed[done*size:][:size], 0)
		}
	}
	if rest > 0 {
		d.move(s.item, memory[s.place(i+count):], packed[count*size:], 0)
	}
}

// divide spares small messages a division, where it can.
func divide(n, by int) (quotient, remainder int) {
	if by&(by-1) == 0 {
		return n >> bits.TrailingZeros(uint(by)), n & (by - 1)
	}
	return n / by, n % by
}

// rows is places in some bytes, a stride apart.
type rows struct {
	bytes         []byte
	first, stride int
}

func (r rows) from(offset int) rows { return rows{r.bytes, r.first + offset, r.stride} }

// moveColumns copies count whole bodies.
func (d direction) moveColumns(b body, memory, packed rows, count int) {
	switch s := b.scatter; {
	case s == nil && d == packing:
		copyRows(&packed, &memory, b.size, count)
	case s == nil:
		copyRows(&memory, &packed, b.size, count)
	case s.parts != nil:
		for _, p := range s.parts {
			d.moveColumns(p.body, memory.from(p.at), packed.from(p.start), count)
		}
	default:
		for i := 0; i*s.item.size < s.size; i++ {
			d.moveColumns(s.item, memory.from(s.place(i)), packed.from(i*s.item.size), count)
		}
	}
}
