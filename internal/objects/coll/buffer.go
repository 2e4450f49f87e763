package coll

import (
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// buffer is an mca.Buffer that is small enough for the compiler to keep in
// registers, which halves the cost of planning.
type buffer struct {
	bytes  []byte
	layout *mca.Layout // in the workspace
}

func plain(b []byte) buffer { return buffer{bytes: b} }

func (b buffer) size() int {
	if b.layout != nil {
		return (*b.layout).Size()
	}
	return len(b.bytes)
}

// read fills dst with the piece that begins at offset.
func (b buffer) read(dst []byte, offset int) {
	if b.layout != nil {
		(*b.layout).Pack(dst, b.bytes, offset)
	} else {
		shm.Copy(dst, b.bytes[offset:])
	}
}

// write stores the piece that begins at offset.
func (b buffer) write(src []byte, offset int) {
	if b.layout != nil {
		(*b.layout).Unpack(b.bytes, src, offset)
	} else {
		shm.Copy(b.bytes[offset:], src)
	}
}

func same(a, b buffer) bool {
	return a.layout == b.layout && elem.SpanOf(a.bytes) == elem.SpanOf(b.bytes)
}
