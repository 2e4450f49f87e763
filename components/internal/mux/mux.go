// Package mux makes a btl from a device that carries messages between ranks and
// knows nothing of links. It turns the device's completions into the frames,
// back-pressure, wake-ups and endings of any number of ports.
package mux

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gomca/gomca/components/internal/watch"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
)

// MaxMessage is the longest message that a wire is given.
const MaxMessage = headSize + btl.HeaderSize + btl.MaxBody

// Wire carries messages to each rank, reliably and in order. Apart from Addr and
// Reaches its methods are never called concurrently, and only Connect and Close block.
type Wire interface {
	Addr() string
	// String names the device, for the report.
	String() string
	Reaches(p btl.Peer) error
	Connect(ctx context.Context, job mca.Job, sink Sink) error
	// Send copies a message, head then body, or does nothing and returns false.
	Send(rank int, head, body []byte, flush bool) (bool, error)
	// Poll tells the sink what has happened, and returns 0 if nothing has.
	Poll() (work int, err error)
	// Forget drops what waits to be sent to a rank that is gone, or wants no more.
	Forget(rank int)
	// Flushed reports that each message sent with flush, and those before it, need
	// no more polling to arrive.
	Flushed() bool
	// Arm sees to it that the sink is woken for new work, or returns false.
	Arm() (idle bool, err error)
	Close() error
}

// Sink is what a wire reports to, from inside its own methods.
type Sink interface {
	// Receive is given a message that is valid during the call only.
	Receive(rank int, message []byte)
	// Lost ends the links to one rank.
	Lost(rank int, cause error)
	// Wake alone may be called at any time, from any goroutine.
	Wake()
}

const (
	// neglect is how long a wire may go unpolled before Accept polls it.
	neglect = 200 * time.Millisecond
	// flushTime and partingTime bound the waits for a peer that does not poll.
	flushTime   = 10 * time.Second
	partingTime = time.Second
)

type module struct {
	mu       sync.Mutex
	wire     Wire
	rank     int
	secret   []byte
	lifeline *watch.Lifeline
	peers    []peer // by rank
	ports    []*port
	arrivals queue.FIFO[*port]
	notes    queue.FIFO[note] // that have found no room
	polls    uint
	armed    bool
	sleepers []*port
	err      error

	nudge chan struct{} // for Accept
	woken chan struct{} // from the wire
	done  chan struct{}
}

type peer struct {
	btl.Peer
	links   [2][]*port // those that it dialled and those that we did, by number
	watched bool
	left    bool
	err     error
}

// New returns the btl of a wire, which it owns from now on.
func New(env btl.Env, wire Wire) (btl.Module, error) {
	lifeline, err := watch.NewLifeline()
	if err != nil {
		return nil, errors.Join(err, wire.Close())
	}
	m := &module{
		wire: wire, rank: env.Rank, lifeline: lifeline, peers: make([]peer, env.Size),
		nudge: make(chan struct{}, 1), woken: make(chan struct{}, 1), done: make(chan struct{}),
	}
	go m.passOnWakes()
	return m, nil
}

func (m *module) String() string { return m.wire.String() }

func (m *module) Addr() string { return m.lifeline.Publish(m.wire.Addr()) }

func (m *module) Reaches(p btl.Peer) error { return m.wire.Reaches(watch.Unwrap(p)) }

func (m *module) Start(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.secret = job.Secret
	for _, p := range job.Peers {
		m.peers[p.Rank].Peer = p
	}
	return nil, m.wire.Connect(ctx, watch.UnwrapAll(job), m)
}

func (m *module) Dial(_ context.Context, to btl.Peer, lane btl.Lane) (btl.Link, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return btl.Link{}, m.err
	}
	if err := m.watch(to.Rank); err != nil {
		return btl.Link{}, err
	}
	p := m.port(to.Rank, ours, len(m.peers[to.Rank].links[ours]), lane)
	p.opening = true
	m.tell(p, kindOpen, 0)
	return btl.Link{Port: p.handle()}, m.err
}

func (m *module) watch(rank int) error {
	p := &m.peers[rank]
	if p.watched {
		return nil
	}
	err := m.lifeline.Watch(p.Peer, func(cause error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.err == nil {
			m.wire.Forget(rank)
		}
		if p.left = true; cause != nil {
			m.Lost(rank, cause)
		}
	})
	p.watched, p.left = err == nil, err != nil
	return err
}

// Accept also keeps the wire going while no port is polled.
func (m *module) Accept(ctx context.Context) (btl.Peer, btl.Lane, btl.Link, error) {
	ticker := time.NewTicker(neglect)
	defer ticker.Stop()
	m.mu.Lock()
	defer m.mu.Unlock()
	for seen := m.polls; ctx.Err() == nil && m.err == nil; {
		if m.arrivals.Len() > 0 {
			p := m.arrivals.Pop()
			return p.peer.Peer, p.lane, btl.Link{Port: p.handle()}, nil
		}
		busy := seen == m.polls && (m.poll() > 0 || !m.arm())
		seen = m.polls
		m.mu.Unlock()
		if !busy {
			select {
			case <-ticker.C:
			case <-m.nudge:
			case <-ctx.Done():
			case <-m.done:
			}
		}
		m.mu.Lock()
	}
	return btl.Peer{}, 0, btl.Link{}, errors.Join(ctx.Err(), m.err)
}

func (m *module) poll() (work int) {
	if m.err != nil {
		return 0
	}
	m.polls++
	m.armed = false
	work, err := m.wire.Poll()
	m.fail(err)
	for m.notes.Len() > 0 && m.trySend(*m.notes.Front()) {
		m.notes.Pop()
		work++
	}
	if work > 0 {
		m.wakeSleepers()
	}
	return work
}

func (m *module) arm() bool {
	if !m.armed && m.err == nil {
		var err error
		m.armed, err = m.wire.Arm()
		m.fail(err)
	}
	return m.armed && m.err == nil
}

func (m *module) fail(err error) {
	if err != nil && m.err == nil {
		m.err = err
		m.wakeSleepers()
		signal(m.nudge)
	}
}

func (m *module) Lost(rank int, cause error) {
	if p := &m.peers[rank]; p.err == nil {
		p.err = cause
		m.wakeSleepers()
	}
}

func (m *module) Wake() { signal(m.woken) }

// passOnWakes takes the lock that Wake cannot, since Close holds it while the wire stops.
func (m *module) passOnWakes() {
	for {
		select {
		case <-m.done:
			return
		case <-m.woken:
		}
		m.mu.Lock()
		if m.armed = false; len(m.sleepers) == 0 {
			signal(m.nudge)
		}
		m.wakeSleepers()
		m.mu.Unlock()
	}
}

func (m *module) wakeSleepers() {
	for _, p := range m.sleepers {
		p.wake()
		p.wake = nil
	}
	m.sleepers = m.sleepers[:0]
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// pollUntil reports whether met came true in time. It lets go of the lock meanwhile.
func (m *module) pollUntil(limit time.Duration, met func() bool) bool {
	for deadline := time.Now().Add(limit); m.err == nil && !met(); {
		if time.Now().After(deadline) {
			return false
		}
		if m.poll() == 0 {
			m.mu.Unlock()
			time.Sleep(50 * time.Microsecond)
			m.mu.Lock()
		}
	}
	return true
}

// Close waits until the peers have seen each link end, since a device may drop
// what is on its way when it is closed.
func (m *module) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.ports {
		p.shut()
	}
	m.pollUntil(partingTime, func() bool {
		return !slices.ContainsFunc(m.ports, func(p *port) bool { return !p.parted() }) && m.notes.Len() == 0 && m.wire.Flushed()
	})
	select {
	case <-m.done:
		return nil
	default:
	}
	m.fail(mca.ErrClosed)
	close(m.done)
	return errors.Join(m.lifeline.Close(), m.wire.Close())
}
