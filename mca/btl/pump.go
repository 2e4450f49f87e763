package btl

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

const (
	// Frames with bodies up to maxBatched are copied out of the ring, so that the
	// port gets up to batchSize at once. It gets a longer one in place.
	maxBatched = 256
	batchSize  = 64
)

var pumpGeometry = ring.Geometry{RingSize: 64 << 10, Chunks: 8, Depth: 8, Fragment: MaxBody}

// pump moves frames both ways between a port and a ring. Neither side is read
// while the other is full, which is all the back-pressure there is.
type pump struct {
	relays *Relays
	name   string
	rank   int
	port   Port
	group  *ring.Group
	user   *ring.Peer

	batch    []Frame // a part of frames, which the port has yet to take
	frames   [batchSize]Frame
	bodies   [batchSize][maxBatched]byte
	filled   int  // how many of frames are in use
	ringFull bool // the port holds a frame that found no room
	userLeft bool
	peerLeft bool

	deliver func(Frame) bool
	wake    func()
}

// pump puts a ring in front of a port, and returns the ring's other end.
func (r *Relays) pump(port Port, name string, rank int) (*Ring, error) {
	theirs, ours, err := ring.Pair(pumpGeometry)
	if err != nil {
		return nil, errors.Join(err, port.Close())
	}
	r.engine.Lock()
	defer r.engine.Unlock()
	group, err := ring.Join(r.engine, ours, new(shm.Arena))
	if err != nil {
		return nil, errors.Join(err, port.Close(), theirs.Close())
	}
	p := &pump{relays: r, name: name, rank: rank, port: port, group: group, user: group.Peer(theirs.Slot), wake: r.engine.Kick}
	p.user.Receiver, p.deliver = p, p.toRing
	r.engine.Add(p) // after the group, so that a batch leaves in the turn that made it
	r.pumps = append(r.pumps, p)
	return theirs, nil
}

// Receive takes a frame from the ring, if there is room for it.
func (p *pump) Receive(kind uint8, word uint64, body []byte) bool {
	if len(body) > MaxBody {
		p.Ended(errkey.BadFrame.Errorf("%w: a frame of %d bytes is too long to relay", mca.ErrProtocol, len(body)))
		return false
	}
	if (len(body) > maxBatched || p.filled == batchSize) && !p.flush() {
		return false
	}
	if len(body) > maxBatched {
		p.frames[0] = Frame{NewHeader(kind, word), body}
		return p.send(p.frames[:1]) == 1
	}
	p.frames[p.filled] = Frame{NewHeader(kind, word), append(p.bodies[p.filled][:0], body...)}
	p.filled++
	p.batch = p.frames[p.filled-1-len(p.batch) : p.filled]
	return true
}

// flush reports whether the port has taken the whole batch.
func (p *pump) flush() bool {
	if len(p.batch) > 0 {
		p.batch = p.batch[p.send(p.batch):]
	}
	if len(p.batch) == 0 {
		p.filled = 0
	}
	return len(p.batch) == 0
}

func (p *pump) send(frames []Frame) int {
	if p.peerLeft {
		return 0
	}
	n, err := p.port.Send(frames)
	p.check(err)
	return n
}

func (p *pump) toRing(f Frame) bool {
	if len(f.Body) > MaxBody {
		p.check(errkey.BadFrame.Errorf("%w: its port delivered a frame of %d bytes", mca.ErrProtocol, len(f.Body)))
		return false
	}
	kind, word := f.Header.Split()
	p.ringFull = !p.userLeft && !p.user.Send(kind, word, f.Body)
	return !p.ringFull
}

func (p *pump) check(err error) {
	if errors.Is(err, io.EOF) {
		p.peerLeft = true
	} else if err != nil {
		p.relays.engine.Fail(&mca.PeerLost{Rank: p.rank, Cause: fmt.Errorf("btl/%s: %w", p.name, err)})
	}
}

// Ended is told that the ring's other end is gone.
func (p *pump) Ended(cause error) {
	p.userLeft = errors.Is(cause, io.EOF)
	if !p.userLeft {
		ring.FailRelay(p.relays.engine, fmt.Errorf("the user of btl/%s's link to rank %d: %w", p.name, p.rank, cause))
	}
}

func (p *pump) holdsFrames() bool { return len(p.batch) > 0 || !p.user.Drained() }

func (p *pump) Poll() int {
	before := len(p.batch)
	p.flush()
	p.ringFull = false
	delivered, err := p.port.Poll(p.deliver)
	p.check(err)
	// After a failure the port stays open, lest the peer see an orderly end.
	if (p.peerLeft || p.userLeft && !p.holdsFrames()) && p.relays.engine.Err() == nil {
		p.close()
		return 1
	}
	return before - len(p.batch) + delivered
}

// Arm leaves the port alone while it has a frame waiting: the ring's reader
// rings for that.
func (p *pump) Arm() bool { return p.ringFull || p.port.Arm(p.wake) }

func (*pump) Disarm() {}

func (p *pump) close() {
	r := p.relays
	r.engine.Remove(p)
	r.pumps = slices.DeleteFunc(r.pumps, func(other *pump) bool { return other == p })
	r.err = errors.Join(r.err, p.group.Close(), p.port.Close())
}
