package bml

import (
	"cmp"
	"errors"
	"slices"
	"syscall"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// A stream's input buffer grows with its traffic, from minInput to maxInput.
const (
	minInput = 2 << 10
	maxInput = 128 << 10
)

var errNoGoodbye = errors.New("closed by the other end, whose process has ended or failed")

// streamReader is the receiving half of a stream.
type streamReader struct {
	in      []byte // the start of a frame that has not all arrived
	greeted bool

	// The body of a data frame is not gathered, but passed on as it comes.
	dataFor  uint64
	dataLeft int
	inPlace  bool // the last read went straight to a transfer's buffer
}

// read takes in what has arrived, and returns 0 if that was nothing.
func (s *stream) read() (work int) {
	work = s.readOnce()
	for s.tls != nil && s.fd >= 0 && s.tls.Buffered() { // no event would tell of those bytes
		work |= s.readOnce()
	}
	return work
}

func (s *stream) readOnce() (work int) {
	if s.fd < 0 {
		return 0
	}
	space, t, inPlace := s.space()
	n, err := s.recv(space)
	switch {
	case err == syscall.EAGAIN: //nolint:errorlint // never wrapped, and errors.Is would slow every poll
		return 0
	case n == 0 && s.spare() && !errors.Is(err, errkey.Altered):
		s.release()
		return 1
	case n == 0:
		err = cmp.Or(err, errNoGoodbye)
	case inPlace:
		s.dataFor, s.dataLeft, s.inPlace = after(s.dataFor, n), s.dataLeft-n, true
		if t != nil {
			t.received(n, 0)
		}
	default:
		s.inPlace = false
		err = s.parse(s.in[:len(s.in)+n])
	}
	if err != nil {
		s.fail(err)
	}
	return 1
}

// spare reports that the peer never took up this stream, but did take up another,
// which will tell its fate. That happens if it closes soon after crossed dials.
func (s *stream) spare() bool { return !s.greeted && s.receiver.from.greeted }

// space returns where to read to. In place, that is the buffer of t, or the window.
func (s *stream) space() (space []byte, t *transfer, inPlace bool) {
	if s.dataLeft >= minInput {
		if part := s.set.net.windowPart(s.dataFor, s.dataLeft); part != nil {
			return part, nil, true
		}
		if t := s.receiver.from.transfer(s.dataFor, fetching); t != nil && t.buffer.Layout == nil && s.dataLeft <= t.missing() {
			return t.buffer.Bytes[t.framed:][:s.dataLeft], t, true
		}
	}
	space = s.in[len(s.in):cap(s.in)]
	if s.inPlace {
		space = space[:minInput] // more data is likely, and would be copied twice
	}
	return space, nil, false
}

// parse delivers the frames in data, which begins at s.in, and keeps the rest.
func (s *stream) parse(data []byte) error {
	filled := len(data) == cap(s.in)
	for len(data) > 0 {
		used, err := s.parseFrame(data)
		if err != nil {
			return err
		}
		if used == 0 {
			break
		}
		data = data[used:]
	}
	s.in = append(s.in[:0], data...)
	if filled && cap(s.in) < maxInput {
		s.in = slices.Grow(s.in, 2*cap(s.in)-len(s.in))
	}
	return nil
}

// parseFrame returns how many bytes it has used: none if it needs more, or if
// the stream has ended.
func (s *stream) parseFrame(data []byte) (used int, err error) {
	if s.dataLeft > 0 {
		piece, word := data[:min(len(data), s.dataLeft)], s.dataFor
		s.dataFor, s.dataLeft = after(word, len(piece)), s.dataLeft-len(piece)
		return s.deliver(kindData, word, piece, len(piece)), nil
	}
	if len(data) < streamHeader {
		return 0, nil
	}
	kind, word, length := parseHeader(data)
	switch {
	case !s.greeted:
		if kind != kindHello || length != 0 {
			return 0, errkey.BadFrame.Errorf("%w: the stream does not begin with a hello", mca.ErrProtocol)
		}
		if word != streamVersion {
			return 0, errkey.BadFrame.Errorf("%w: its streams have version %d, and ours %d: use one release of gomca", mca.ErrProtocol, word, streamVersion)
		}
		s.greeted, s.receiver.from.greeted = true, true
	case length > maxStreamBody(kind):
		return 0, errkey.BadFrame.Errorf("%w: a frame of kind %d claims %d bytes", mca.ErrProtocol, kind, length)
	case kind == kindGoodbye:
		s.release()
		s.receiver.leave()
		return 0, nil
	case kind == kindData:
		s.dataFor, s.dataLeft = word, length
	case len(data) < streamHeader+length:
		return 0, nil
	default:
		return s.deliver(kind, word, data[streamHeader:][:length:length], streamHeader+length), nil
	}
	return streamHeader, nil
}

// deliver returns size, or 0 if the frame has failed the engine.
func (s *stream) deliver(kind uint8, word uint64, body []byte, size int) int {
	if !s.receiver.Receive(kind, word, body) {
		s.release()
		return 0
	}
	return size
}
