package bml

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
)

// windowed marks the word of a kindData whose other bits are an offset in the
// receiver's window, and not the number of a transfer.
const windowed = 1 << 63

// Window is memory that peers may Push into. It need not be contiguous.
type Window interface {
	// Bytes returns length bytes at an offset, or nil unless it has them all.
	Bytes(offset, length uint64) []byte
}

// Expose lets every peer Push into window. Call it before any link is attached; it
// needs no lock.
func (n *Net) Expose(window Window) { n.window = window }

// Push writes data at an offset of the peer's window, without the round trip of an
// offer. When it completes done, frames that are sent later arrive after the data.
// An offer could not promise that: a [btl.Mover] may be done before its data has arrived.
func (ep *Endpoint) Push(offset int, data []byte, done *progress.Completion) {
	t := ep.newTransfer(sending, &mca.Buffer{Bytes: data}, len(data), done)
	t.theirID, t.split, t.lends = windowed|uint64(offset), len(data), ep.link.CanLend(data)
	ep.enqueue(t)
	ep.dial()
}

// after is the word for the data that follows n bytes of a frame with this word.
func after(word uint64, n int) uint64 {
	if word&windowed != 0 {
		return word + uint64(n)
	}
	return word
}

// windowPart returns the memory that a kindData of that word and length fills, if
// that lies in the window.
func (n *Net) windowPart(word uint64, length int) []byte {
	if word < windowed || n.window == nil {
		return nil
	}
	return n.window.Bytes(word-windowed, uint64(length))
}
