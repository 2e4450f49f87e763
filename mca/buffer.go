package mca

import "github.com/gomca/gomca/mca/shm"

// Buffer is the memory that a message is read from or written to.
type Buffer struct {
	Bytes  []byte
	Layout Layout // nil when the message is Bytes itself
}

// Layout scatters a message over memory. Offsets count bytes of the packed
// message, and a piece may begin or end anywhere, even inside an element.
type Layout interface {
	// Size is the length of the packed message.
	Size() int
	// Pack fills dst with the piece that begins at offset.
	Pack(dst, memory []byte, offset int)
	// Unpack stores src, the piece that begins at offset.
	Unpack(memory, src []byte, offset int)
}

// Size is the length of the message that the buffer holds.
func (b *Buffer) Size() int {
	if b.Layout != nil {
		return b.Layout.Size()
	}
	return len(b.Bytes)
}

// Read fills dst with the piece of the message that begins at offset.
func (b *Buffer) Read(dst []byte, offset int) {
	if b.Layout != nil {
		b.Layout.Pack(dst, b.Bytes, offset)
		return
	}
	shm.Copy(dst, b.Bytes[offset:])
}

// Write stores src, which must fit, as the piece that begins at offset.
func (b *Buffer) Write(src []byte, offset int) {
	if b.Layout != nil {
		b.Layout.Unpack(b.Bytes, src, offset)
		return
	}
	shm.Copy(b.Bytes[offset:], src)
}
