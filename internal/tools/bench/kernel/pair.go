package kernel

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/gomca/gomca/mpi"
)

const (
	word    = 8
	line    = 64
	window  = 64   // messages in flight
	posted  = 4096 // receives that a message is matched against
	threads = 12
	trips   = 10 // of each thread in an iteration
	ackTag  = posted
)

var errPayload = errors.New("wrong payload")

// pair makes a loop of a conversation whose buffers hold slots messages.
func pair(slots, ops int, run func(e *end, n int) error) func(*task) loop {
	return func(t *task) loop {
		e := t.end(0, slots*t.bytes)
		return loop{func(n int) error { return run(e, n) }, e.verify, ops}
	}
}

// end is one rank's end of a conversation, which rank 0 leads.
type end struct {
	world        *mpi.Comm
	leads        bool
	peer, tag    int
	from, wanted int // the source and tag that a ping-pong receives
	bytes        int // in a message
	out, in      []byte
	seq          uint64
	requests     []mpi.Request
}

func (t *task) end(tag, length int) *end { return t.endOf(tag, t.bytes, length) }

// endOf returns an end for messages of the given bytes, with buffers of the given length.
func (t *task) endOf(tag, bytes, length int) *end {
	if t.world.Size() != 2 {
		t.err = errors.New("this kernel needs 2 ranks")
	}
	e := &end{
		world: t.world, leads: t.world.Rank() == 0, peer: 1 - t.world.Rank(), tag: tag, bytes: bytes,
		out: buffer[byte](t, length), in: buffer[byte](t, length), requests: make([]mpi.Request, posted),
	}
	e.from, e.wanted = e.peer, e.tag
	for i := range e.out {
		e.out[i] = byte(1 + i%251)
	}
	return e
}

// stamp numbers a message at both ends, as far as it has room.
func stamp(message []byte, seq uint64) {
	if len(message) >= word {
		binary.NativeEndian.PutUint64(message, seq)
	}
	if len(message) >= 2*word {
		binary.NativeEndian.PutUint64(message[len(message)-word:], seq)
	}
}

func stamped(message []byte, seq uint64) bool {
	return (len(message) < word || binary.NativeEndian.Uint64(message) == seq) &&
		(len(message) < 2*word || binary.NativeEndian.Uint64(message[len(message)-word:]) == seq)
}

// verify takes the receiver's own pattern as the model, since both have the same.
func (e *end) verify() error {
	stamp(e.out[:e.bytes], e.seq)
	if !e.leads && !bytes.Equal(e.in[:e.bytes], e.out[:e.bytes]) {
		return errPayload
	}
	return nil
}

// acknowledge makes the leader wait for the other rank.
func (e *end) acknowledge() error {
	if !e.leads {
		return mpi.Send(e.world, e.out[:0], e.peer, ackTag)
	}
	_, err := mpi.Recv(e.world, e.in[:0], e.peer, ackTag)
	return err
}

func (e *end) receive() error {
	_, err := mpi.Recv(e.world, e.in, e.from, e.wanted)
	if err == nil && !stamped(e.in, e.seq) {
		return errPayload
	}
	return err
}

// pingPong sends a message there and back.
func (e *end) pingPong(n int) error {
	for range n {
		e.seq++
		if !e.leads {
			if err := e.receive(); err != nil {
				return err
			}
		}
		stamp(e.out, e.seq)
		if err := mpi.Send(e.world, e.out, e.peer, e.tag); err != nil {
			return err
		}
		if e.leads {
			if err := e.receive(); err != nil {
				return err
			}
		}
	}
	return nil
}

// wildcard is a ping-pong that receives from any source with any tag.
func (e *end) wildcard(n int) error {
	e.from, e.wanted = mpi.AnySource, mpi.AnyTag
	return e.pingPong(n)
}

// both swaps messages, so that the two directions are in use at once.
func (e *end) both(n int) error {
	for range n {
		e.seq++
		stamp(e.out, e.seq)
		e.requests[0], e.requests[1] = mpi.Irecv(e.world, e.in, e.peer, 0), mpi.Isend(e.world, e.out, e.peer, 0)
		if err := mpi.WaitAll(e.requests[:2]...); err != nil {
			return err
		}
		if !stamped(e.in, e.seq) {
			return errPayload
		}
	}
	return nil
}

// window has count messages in flight, which lie step bytes apart.
func (e *end) window(count, step int) error {
	e.seq++
	requests, slots := e.requests[:count], count
	if step == 0 {
		slots = 1
	}
	if e.leads {
		for i := range slots {
			stamp(e.out[i*step:][:e.bytes], e.seq+uint64(i))
		}
		for i := range requests {
			requests[i] = mpi.Isend(e.world, e.out[i*step:][:e.bytes], e.peer, 0)
		}
	} else {
		for i := range requests {
			requests[i] = mpi.Irecv(e.world, e.in[i*step:][:e.bytes], e.peer, 0)
		}
	}
	if err := mpi.WaitAll(requests...); err != nil {
		return err
	}
	if !e.leads && !e.slotsStamped(slots) {
		return errPayload
	}
	return e.acknowledge()
}

func (e *end) slotsStamped(slots int) bool {
	for i := range slots {
		if !stamped(e.in[i*e.bytes:][:e.bytes], e.seq+uint64(i)) {
			return false
		}
	}
	return true
}

// rate sends windows of messages, each from and to a place of its own.
func (e *end) rate(n int) error {
	for range n {
		if err := e.window(window, e.bytes); err != nil {
			return err
		}
	}
	return nil
}

// stream sends one buffer again and again, so that it stays in the cache.
func (e *end) stream(n int) error {
	for ; n > 0; n -= window {
		if err := e.window(min(n, window), 0); err != nil {
			return err
		}
	}
	return nil
}

// fresh writes to every cache line before a send, and reads every one after a
// receive. One word a line keeps the compilers' vector code out of the figure.
func (e *end) fresh(n int) error {
	for range n {
		e.seq++
		seq, out, in := e.seq, e.out, e.in
		if e.leads {
			for i := 0; i+word <= len(out); i += line {
				binary.NativeEndian.PutUint64(out[i:i+word], seq+uint64(i))
			}
			if err := mpi.Send(e.world, out, e.peer, 0); err != nil {
				return err
			}
			continue
		}
		if _, err := mpi.Recv(e.world, in, e.peer, 0); err != nil {
			return err
		}
		for i := 0; i+word <= len(in); i += line {
			if binary.NativeEndian.Uint64(in[i:i+word]) != seq+uint64(i) {
				return errPayload
			}
		}
	}
	return e.acknowledge()
}

// match posts a receive for each of many tags, then sends them last first.
func (e *end) match(n int) error {
	side := e.matchReceive
	if e.leads {
		side = e.matchSend
	}
	for range n {
		e.seq++
		if err := side(); err != nil {
			return err
		}
	}
	return nil
}

func (e *end) matchSend() error {
	err := e.acknowledge()
	for tag := posted - 1; tag >= 0 && err == nil; tag-- {
		stamp(e.out[:e.bytes], e.seq+uint64(tag))
		err = mpi.Send(e.world, e.out[:e.bytes], e.peer, tag)
	}
	return err
}

func (e *end) matchReceive() error {
	for tag := range e.requests {
		e.requests[tag] = mpi.Irecv(e.world, e.in[tag*e.bytes:][:e.bytes], e.peer, tag)
	}
	if err := e.acknowledge(); err != nil {
		return err
	}
	err := mpi.WaitAll(e.requests...)
	if err == nil && !e.slotsStamped(posted) {
		return errPayload
	}
	return err
}

// openThreads gives each of many goroutines a ping-pong on a tag of its own.
func openThreads(t *task) loop {
	ends := make([]*end, threads)
	for tag := range ends {
		ends[tag] = t.end(tag, t.bytes)
	}
	run := func(n int) error {
		var all errgroup.Group
		for _, e := range ends {
			all.Go(func() error { return e.pingPong(n * trips) })
		}
		return all.Wait()
	}
	return loop{run, ends[0].verify, 2 * threads * trips}
}
