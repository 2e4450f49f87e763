package btl

import (
	"encoding/binary"

	"github.com/gomca/gomca/mca/ring"
)

const (
	// HeaderSize is the length of a frame's header.
	HeaderSize = 9
	// MaxBody is the longest body that a frame can have.
	MaxBody = ring.MaxBody
)

// Header is the framework's part of a frame. A port carries it unchanged.
type Header [HeaderSize]byte

// NewHeader encodes a frame's kind and word.
func NewHeader(kind uint8, word uint64) Header {
	h := Header{kind}
	binary.LittleEndian.PutUint64(h[1:], word)
	return h
}

// Split is the inverse of [NewHeader].
func (h Header) Split() (kind uint8, word uint64) {
	return h[0], binary.LittleEndian.Uint64(h[1:])
}

// Frame is the unit that a port carries.
type Frame struct {
	Header Header
	Body   []byte
}

// Port is a link whose frames the component moves itself. Its methods never
// block and are never called concurrently. An error from one ends the link.
type Port interface {
	// Send queues frames in order and reports how many it took. It keeps no
	// reference to them. A short count with a nil error means "full, try later".
	Send(frames []Frame) (n int, err error)
	// Poll advances the port, passes the frames that have arrived to deliver, in
	// order, and reports how many were taken. A body is valid during the call
	// only. When deliver returns false, Poll stops and offers that frame again
	// next time. After the peer has closed and its frames have been taken, the
	// error is io.EOF.
	Poll(deliver func(Frame) bool) (n int, err error)
	// Arm is called before the framework sleeps. It returns false if Poll must be
	// called first. Otherwise the port calls wake, from any goroutine, as soon as
	// Poll has work or a full port has room. Needless calls of wake are harmless.
	Arm(wake func()) (idle bool)
	// Close delivers to the peer what Send has taken, and releases the port.
	Close() error
}

// Mover is a port that can also move a buffer straight into one of the peer's.
// The framework uses that for large messages where both ends are linked. The
// port owns a buffer until it calls the transfer's Moved, from inside Poll.
type Mover interface {
	Port
	// Expect makes buffer the target of the peer's Supply with that id, or does
	// nothing and returns false.
	Expect(id uint32, buffer []byte, t Transfer) bool
	// Supply fills the buffer, of the same length, that the peer expects.
	Supply(id uint32, buffer []byte, t Transfer)
}

// Transfer is one end of a move.
type Transfer interface{ Moved() }
