package bml

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
)

// Each direction of a stream is a hello, any number of frames and a goodbye. A
// stream that ends without the goodbye has lost its peer. Numbers are
// little-endian:
//
//	0   kind (1 byte)
//	1   length of the body (3 bytes)
//	4   word (8 bytes)
//	12  the body
const (
	streamHeader  = 12
	streamVersion = 1

	kindHello   = 254 // its word is the version
	kindGoodbye = 255
)

func appendHeader(dst []byte, kind uint8, word uint64, length int) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(kind)|uint32(length)<<8)
	return binary.LittleEndian.AppendUint64(dst, word)
}

func parseHeader(header []byte) (kind uint8, word uint64, length int) {
	first := binary.LittleEndian.Uint32(header)
	return uint8(first), binary.LittleEndian.Uint64(header[4:]), int(first >> 8)
}

func maxStreamBody(kind uint8) int {
	if kind == kindData {
		return ring.MaxLent
	}
	return btl.MaxBody
}

// stream drives a connected stream socket.
type stream struct {
	socket
	streamWriter
	streamReader
	set      *streams
	receiver *receiver
	onEvents func(progress.Events)
	streak   int // fruitful turns since it was last watched
}

const (
	// maxDirect is how many streams are read in turn. For more, it is quicker to
	// ask which are ready.
	maxDirect = 4
	// A vain read holds the lock that an arriving packet needs, so a spinning waiter
	// reads once in briskStride turns. Beside rings, which a system call would slow,
	// that becomes sparseStride from briskTurns after the last traffic.
	briskStride  = 32
	sparseStride = 128
	briskTurns   = 64 * briskStride
	// Every arrival on a watched socket pays to tell the watcher, so a stream that is
	// read in turn goes unwatched from this many fruitful turns until the next sleep.
	hotTurns = 16
)

// streams are the streams of a net, as one source of work.
type streams struct {
	net      *Net
	open     []*stream
	bursting []*stream // those sent to since the last poll
	quiet    uint      // turns since the last traffic
	watchdog *watchdog // nil until a stream needs one
}

func (n *Net) attachStream(ep *Endpoint, l btl.Link, route Route) error {
	sock, err := takeSocket(l.Stream, l.TLS)
	if err != nil {
		return fmt.Errorf("btl/%s: %w", route.Name, err)
	}
	if n.streams == nil {
		n.streams = &streams{net: n}
		n.engine.Add(n.streams)
		n.closers = append(n.closers, n.streams.close)
	}
	s := &stream{socket: sock, set: n.streams, receiver: ep.receiver(route)}
	s.in, s.onEvents = make([]byte, 0, minInput), s.handle
	n.streams.watchAll() // they may be too many to read in turn from here on
	n.streams.open = append(n.streams.open, s)
	if err := errors.Join(s.watch(), n.streams.guard(s)); err != nil {
		s.release()
		return fmt.Errorf("btl/%s: %w", route.Name, err)
	}
	s.out = appendHeader(s.out, kindHello, streamVersion, 0)
	s.flush()
	ep.drops = append(ep.drops, s.release)
	ep.adopt(s, route)
	return nil
}

func (set *streams) Poll() (work int) {
	set.endBursts()
	engine := set.net.engine
	if set.skips() {
		return 0
	}
	if len(set.open) > maxDirect {
		return engine.PollDescriptors()
	}
	for i := 0; i < len(set.open); i++ {
		if s := set.open[i]; s.advance() > 0 {
			s.streak++
			if s.streak == hotTurns {
				engine.Unwatch(s.fd)
			}
			work++
		}
	}
	return work
}

// skips reports that this turn is not for the streams. When CPUs are short, a
// turn may last a time slice, and none is skipped.
func (set *streams) skips() bool {
	stride, engine := uint(briskStride), set.net.engine
	set.quiet++
	if set.quiet > briskTurns && set.net.besideRings() {
		stride = sparseStride
	}
	return set.quiet&(stride-1) != 1 && engine.Spinning() && !engine.Options().Crowded
}

// Arm leaves what is held to the poll that follows.
func (set *streams) Arm() bool {
	set.watchAll()
	return true
}

func (set *streams) watchAll() {
	if len(set.open) > maxDirect {
		return // none is unwatched
	}
	for _, s := range set.open {
		if s.streak >= hotTurns {
			if err := s.watch(); err != nil {
				s.fail(err)
				return
			}
		}
		s.streak = 0
	}
}

// watch has the engine woken by input, and by room if the socket is full.
func (s *stream) watch() error {
	events := progress.Readable
	s.streak = 0
	if s.blocked {
		events |= progress.Writable
	}
	return s.set.net.engine.Watch(s.fd, events, s.onEvents)
}

func (*streams) Disarm() {}

// idle reports that the kernel has all that was sent, and that each peer has
// taken up its end, so that it will say goodbye.
func (set *streams) idle() bool {
	return set == nil || !slices.ContainsFunc(set.open, func(s *stream) bool { return s.pending() || !s.greeted })
}

func (s *stream) handle(progress.Events) { s.advance() }

func (s *stream) advance() (work int) {
	if s.blocked {
		work = s.flush()
	}
	work += s.read()
	if work > 0 {
		s.set.quiet = 0
		s.set.endBursts()
	}
	return work
}

// fail reports the link as lost.
func (s *stream) fail(cause error) {
	s.receiver.Ended(fmt.Errorf("the link from rank %d%s: %w", s.set.net.config.Rank, s.ends, cause))
	s.release()
}

// release closes the socket. What is sent from now on is dropped.
func (s *stream) release() {
	if s.fd < 0 {
		return
	}
	s.set.net.engine.Unwatch(s.fd)
	s.set.open = slices.DeleteFunc(s.set.open, func(other *stream) bool { return other == s })
	s.close()
	s.dropOutput()
}
