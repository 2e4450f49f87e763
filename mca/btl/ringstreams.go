package btl

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// The frames of streams over a ring. The word is the sender's id for the stream.
// A dialler's ids are even, and the other end's id differs in the lowest bit.
const (
	streamOpen   = iota // the body is the lane
	streamData          // the body is the next bytes
	streamCredit        // the body is how many bytes have been read, in 4 bytes
)

const (
	// streamWindow bounds the bytes of a stream that are sent and not read, so the
	// rings can always be emptied, and a full stream never holds up another.
	streamWindow = 256 << 10
	streamPiece  = 32 << 10
)

// ringStreams carries any number of byte streams to each member of a group of
// rings. It has an engine of its own, whose lock guards all of it, and leaves the
// group once it and all of its streams are closed.
type ringStreams struct {
	engine   *progress.Engine
	group    *ring.Group
	members  []*ringMember
	arrivals queue.FIFO[*ringStream]
	users    int // the streams that dial and accept have returned, until they are closed
	closed   bool
}

type ringMember struct {
	owner   *ringStreams
	slot    int
	peer    *ring.Peer
	streams map[uint64]*ringStream
	nextID  uint64
	ended   error
}

// ringStream is an [io.ReadWriteCloser], for one reader and one writer.
type ringStream struct {
	member *ringMember
	id     uint64
	lane   Lane
	in     bytes.Buffer
	credit int // bytes that may be sent
	owed   int // bytes that have been read, and not yet credited
	closed bool
}

// joinRingStreams takes ownership of h.
func joinRingStreams(h *Ring) (*ringStreams, error) {
	engine, err := progress.New(progress.Options{Crowded: true})
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	r := &ringStreams{engine: engine}
	if err := r.join(h); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return r, nil
}

func (r *ringStreams) join(h *Ring) (err error) {
	r.engine.Lock()
	defer r.engine.Unlock()
	r.group, err = ring.Join(r.engine, h, new(shm.Arena))
	if err != nil {
		return err
	}
	for slot := range r.group.Members() {
		m := &ringMember{owner: r, slot: slot, peer: r.group.Peer(slot), streams: map[uint64]*ringStream{}}
		m.peer.Receiver = m
		r.members = append(r.members, m)
	}
	return nil
}

// pairStream returns the one stream over a group of two. Slot 0 dials it.
func pairStream(h *Ring) (*ringStream, error) {
	if h.Members() != 2 {
		return nil, errors.Join(errors.New("the ring of a link must have two members"), h.Close())
	}
	slot := h.Slot
	r, err := joinRingStreams(h)
	if err != nil {
		return nil, err
	}
	defer r.Close() // the stream keeps the group
	if slot == 0 {
		return r.dial(1, LanePML)
	}
	// Waiting for the other end to dial could deadlock two ranks that dial each
	// other, so the stream is made ahead of the frame that opens it.
	r.engine.Lock()
	defer r.engine.Unlock()
	r.users++
	if r.arrivals.Len() > 0 {
		return r.arrivals.Pop(), nil
	}
	return r.members[0].add(1, LanePML), nil
}

func (r *ringStreams) dial(slot int, lane Lane) (*ringStream, error) {
	r.engine.Lock()
	if r.closed {
		r.engine.Unlock()
		return nil, mca.ErrClosed
	}
	m := r.members[slot]
	s := m.add(m.nextID, lane)
	m.nextID += 2
	r.users++
	err := s.send(streamOpen, []byte{byte(lane)})
	r.engine.Unlock()
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (r *ringStreams) accept(ctx context.Context) (*ringStream, error) {
	r.engine.Lock()
	defer r.engine.Unlock()
	defer context.AfterFunc(ctx, r.recheck)()
	err := r.engine.WaitUntil(progress.When(func() bool { return r.arrivals.Len() > 0 || r.closed || ctx.Err() != nil }))
	switch {
	case err != nil:
		return nil, err
	case r.closed:
		return nil, mca.ErrClosed
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	r.users++
	return r.arrivals.Pop(), nil
}

// recheck has the waiters look at their conditions again.
func (r *ringStreams) recheck() {
	r.engine.Lock()
	defer r.engine.Unlock()
	if r.engine.Err() == nil {
		r.engine.Kick()
	}
}

// Close ends dial and accept, and leaves the streams usable.
func (r *ringStreams) Close() error {
	return r.release(&r.closed, func() {})
}

// release closes r or a stream, once, and leaves the group if that was the last.
func (r *ringStreams) release(closed *bool, forget func()) error {
	r.engine.Lock()
	if *closed {
		r.engine.Unlock()
		return nil
	}
	*closed = true
	forget()
	if !r.closed || r.users > 0 {
		r.engine.Unlock()
		return nil
	}
	err := r.group.Close()
	r.engine.Unlock()
	return errors.Join(err, r.engine.Close())
}

func (m *ringMember) add(id uint64, lane Lane) *ringStream {
	s := &ringStream{member: m, id: id, lane: lane, credit: streamWindow}
	m.streams[id] = s
	return s
}

// Receive takes every frame at once.
func (m *ringMember) Receive(kind uint8, word uint64, body []byte) bool {
	id := word ^ 1
	s := m.streams[id]
	switch {
	case kind == streamOpen && len(body) == 1:
		if s == nil { // or else pairStream has made it
			m.owner.arrivals.Push(m.add(id, Lane(body[0])))
		}
	case s == nil: // closed at this end
	case kind == streamData && s.in.Len()+len(body) <= streamWindow:
		s.in.Write(body)
	case kind == streamCredit && len(body) == 4:
		s.credit += int(binary.LittleEndian.Uint32(body))
	default:
		m.Ended(errkey.BadFrame.Errorf("%w: a frame of kind %d and %d bytes fits no stream", mca.ErrProtocol, kind, len(body)))
	}
	return true
}

// Ended is told that the member is gone.
func (m *ringMember) Ended(cause error) {
	if m.ended == nil {
		m.ended = cause
	}
}

// failure is why nothing more can be sent, or nil.
func (s *ringStream) failure() error {
	if s.closed {
		return mca.ErrClosed
	}
	return s.member.ended
}

// await waits, with the engine locked, until met returns true or the stream fails.
func (s *ringStream) await(met func() bool) error {
	done := false
	err := s.member.owner.engine.WaitUntil(progress.When(func() bool {
		done = done || s.failure() == nil && met()
		return done || s.failure() != nil
	}))
	if done || err != nil {
		return err
	}
	return s.failure()
}

func (s *ringStream) send(kind uint8, body []byte) error {
	return s.await(func() bool { return s.member.peer.Send(kind, s.id, body) })
}

func (s *ringStream) Write(data []byte) (written int, err error) {
	engine := s.member.owner.engine
	engine.Lock()
	defer engine.Unlock()
	for written < len(data) {
		if err := s.await(func() bool { return s.credit > 0 }); err != nil {
			return written, err
		}
		length := min(len(data)-written, s.credit, streamPiece)
		s.credit -= length
		if err := s.send(streamData, data[written:][:length]); err != nil {
			return written, err
		}
		written += length
	}
	return written, nil
}

// exhausted reports that no more bytes will arrive. Those of a member that has
// left in good order may still be in the ring.
func (s *ringStream) exhausted() bool {
	err := s.failure()
	return err != nil && (!errors.Is(err, io.EOF) || s.member.peer.Drained())
}

func (s *ringStream) Read(data []byte) (int, error) {
	engine := s.member.owner.engine
	engine.Lock()
	defer engine.Unlock()
	if err := engine.WaitUntil(progress.When(func() bool { return s.in.Len() > 0 || s.exhausted() })); err != nil {
		return 0, err
	}
	if s.in.Len() == 0 {
		return 0, s.failure()
	}
	n := copy(data, s.in.Next(len(data)))
	s.owed += n
	if s.owed >= streamWindow/4 {
		// A member that is gone needs no credit, and a later Read reports its end.
		_ = s.send(streamCredit, binary.LittleEndian.AppendUint32(nil, uint32(s.owed)))
		s.owed = 0
	}
	return n, nil
}

// Close tells the other end nothing: a port over the stream says its own goodbye.
func (s *ringStream) Close() error {
	r := s.member.owner
	return r.release(&s.closed, func() {
		delete(s.member.streams, s.id)
		r.users--
	})
}
