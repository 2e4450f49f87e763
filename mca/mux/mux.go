// Package mux makes a btl from a device that carries messages between ranks and
// knows nothing of links. It turns the device's completions into the frames,
// back-pressure, wake-ups and endings of any number of ports, and watches for the
// death of peers.
//
// A component sets Relays. Its Open makes a [Transport] and returns [New] of it.
package mux

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/lifeline"
)

// MaxMessage is the longest message that a transport is given.
const MaxMessage = headSize + btl.HeaderSize + btl.MaxBody

// Transport carries messages to each rank, reliably and in order. Apart from Addr and
// Reaches its methods are never called concurrently, and only Connect and Close block.
type Transport interface {
	// Addr is what the other ranks need to reach this one. It may hold any bytes.
	Addr() string
	// String names the device, for the report.
	String() string
	// Reaches returns why the transport cannot reach p, or nil. Both ends must agree.
	Reaches(p btl.Peer) error
	// Connect is given the peers that it reaches, once. The module itself has each
	// link prove that it belongs to the job.
	Connect(ctx context.Context, job mca.Job, handler Handler) error
	// Send copies a message, head then body, or does nothing and returns false. It
	// must then wake the handler, or refuse to Arm, when it has room. An error is final.
	Send(rank int, head, body []byte, flush bool) (bool, error)
	// Poll tells the handler what has happened, and returns 0 if nothing has.
	Poll() (work int, err error)
	// Forget drops what waits to be sent to a rank that is gone, or wants no more.
	Forget(rank int)
	// Flushed reports that each message sent with flush, and those before it, need
	// no more polling to arrive.
	Flushed() bool
	// Arm sees to it that the handler is woken for new work, or returns false.
	Arm() (idle bool, err error)
	// Close releases the device. It may come without a Connect.
	Close() error
}

// Handler is what a transport reports to, from inside its own methods.
type Handler interface {
	// Receive is given a message that is valid during the call only.
	Receive(rank int, message []byte)
	// Lost ends the links to one rank.
	Lost(rank int, cause error)
	// Wake alone may be called at any time, from any goroutine.
	Wake()
}

const (
	// pollInterval is how long a transport may go unpolled before Accept polls it.
	pollInterval = 200 * time.Millisecond
	// partingTime is how long Close waits for the answer of another host, unless that
	// host has yet to get all that was sent. The peer may have left without a word.
	partingTime = time.Second
)

type module struct {
	mu        sync.Mutex
	transport Transport
	rank      int
	secret    []byte
	lifeline  *lifeline.Lifeline
	peers     []peer // by rank
	ports     []*port
	arrivals  queue.FIFO[*port]
	controls  queue.FIFO[control] // that have found no room
	polls     uint
	armed     bool
	sleepers  []*port
	err       error

	acceptWake chan struct{} // for Accept
	woken      chan struct{} // from the transport
	done       chan struct{}
}

type peer struct {
	btl.Peer
	links   [2][]*port // those that it dialled and those that we did, by number
	watched bool
	left    bool
	err     error
}

// Options say how a module uses its transport.
type Options struct {
	// TCP is for a library that may reach other hosts by TCP.
	TCP lifeline.TCP
}

// New returns the btl of a transport, which it owns from now on.
func New(env btl.Env, transport Transport, options Options) (btl.Module, error) {
	line, err := lifeline.New(options.TCP)
	if err != nil {
		return nil, errors.Join(err, transport.Close())
	}
	m := &module{
		transport: transport, rank: env.Rank, lifeline: line, peers: make([]peer, env.Size),
		acceptWake: make(chan struct{}, 1), woken: make(chan struct{}, 1), done: make(chan struct{}),
	}
	go m.passOnWakes()
	return m, nil
}

func (m *module) String() string { return m.transport.String() }

func (m *module) Addr() string { return m.lifeline.Publish(m.transport.Addr()) }

func (m *module) Reaches(p btl.Peer) error { return m.transport.Reaches(lifeline.Unwrap(p)) }

func (m *module) Start(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.secret = job.Secret
	for _, p := range job.Peers {
		m.peers[p.Rank].Peer = p
	}
	return nil, m.transport.Connect(ctx, lifeline.UnwrapAll(job), m)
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
			m.transport.Forget(rank)
		}
		p.left = true
		if cause != nil {
			m.Lost(rank, cause)
		}
	})
	p.watched, p.left = err == nil, err != nil
	return err
}

// Accept also keeps the transport going while no port is polled.
func (m *module) Accept(ctx context.Context) (btl.Peer, btl.Lane, btl.Link, error) {
	ticker := time.NewTicker(pollInterval)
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
			case <-m.acceptWake:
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
	work, err := m.transport.Poll()
	m.fail(err)
	for m.controls.Len() > 0 && m.trySend(*m.controls.Front()) {
		m.controls.Pop()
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
		m.armed, err = m.transport.Arm()
		m.fail(err)
	}
	return m.armed && m.err == nil
}

func (m *module) fail(err error) {
	if err != nil && m.err == nil {
		m.err = err
		m.wakeSleepers()
		signal(m.acceptWake)
	}
}

func (m *module) Lost(rank int, cause error) {
	if p := &m.peers[rank]; p.err == nil {
		p.err = cause
		m.wakeSleepers()
	}
}

func (m *module) Wake() { signal(m.woken) }

// passOnWakes takes the lock that Wake cannot, since Close holds it while the transport stops.
func (m *module) passOnWakes() {
	for {
		select {
		case <-m.done:
			return
		case <-m.woken:
		}
		m.mu.Lock()
		m.armed = false
		if len(m.sleepers) == 0 {
			signal(m.acceptWake)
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

// pollUntil polls until met is true or the module fails. It lets go of the lock meanwhile.
func (m *module) pollUntil(met func() bool) {
	for m.err == nil && !met() {
		if m.poll() == 0 {
			m.mu.Unlock()
			time.Sleep(50 * time.Microsecond)
			m.mu.Lock()
		}
	}
}

// awaitParting waits for the peers to answer the end of each link. Only an
// answer from another host is ever given up, and never with frames on their way.
func (m *module) awaitParting() {
	open := func(p *port) bool { return !p.parted() }
	openHere := func(p *port) bool { return open(p) && p.peer.SameHost }
	deadline := time.Now().Add(partingTime)
	m.pollUntil(func() bool {
		waiting := slices.ContainsFunc(m.ports, open)
		if !waiting && m.flushed() {
			return true
		}
		if time.Now().Before(deadline) {
			return false
		}
		deadline = time.Now().Add(partingTime)
		unsent := waiting && (!m.flushed() || m.lifeline.Sending())
		return !unsent && !slices.ContainsFunc(m.ports, openHere)
	})
}

func (m *module) flushed() bool { return m.controls.Len() == 0 && m.transport.Flushed() }

// Close waits until the peers have seen each link end, since a device may drop
// what is on its way when it is closed.
func (m *module) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.ports {
		p.shut()
	}
	m.awaitParting()
	select {
	case <-m.done:
		return nil
	default:
	}
	m.fail(mca.ErrClosed)
	close(m.done)
	return errors.Join(m.lifeline.Close(), m.transport.Close())
}
