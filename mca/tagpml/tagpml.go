// Package tagpml makes a pml of a library that matches tags itself.
//
// The library matches, and chooses between eager and rendezvous. This package
// adds what such libraries lack, in control messages between ranks:
// acknowledgements of synchronous sends, credit that bounds a flood, messages
// beyond the library's longest, and a fence before disconnecting.
// It also watches for the death of peers.
//
// A component's Open makes an [Endpoint] and returns [New] of it. Its Params
// list [UnexpectedLimit] and [device.Staging].
package tagpml

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
)

// UnexpectedLimit is a parameter of each component that uses the package.
var UnexpectedLimit = params.Size("unexpected_limit", 64<<20,
	"Memory that a rank may spend on messages that arrive before their receives. Each sender has an equal share, and past it waits for the receive.",
	params.Range(0, 1<<40), params.Level(5))

// Endpoint is a device that matches tags. It carries the kinds of record that
// send, receive, peek and claim, between any two ranks and from a rank to itself.
// Messages from one rank match in the order of their sends, and receives in the
// order of their posting. Its calls never overlap, and only Connect and Close block.
type Endpoint interface {
	device.Device
	// String names the device, for the report.
	fmt.Stringer
	// Addr is what the other ranks need to reach this one. It may hold any bytes.
	Addr() string
	// Connect is given every rank. The device calls lost, from inside a Step, if it
	// learns that one is gone.
	Connect(ctx context.Context, job mca.Job, lost func(rank int, cause error)) error
	// MatchBits is how many of a record's Bits, from the lowest, are matched.
	// The lowest 32 hold the tag, and the rest bound the number of contexts.
	MatchBits() int
	// Synchronizes reports that a device.SendSync needs no acknowledgement. Receives then
	// ignore no bit, and the library can look them up by hashing.
	Synchronizes() bool
}

// The match bits are the tag, a bit that no control message has, and the context.
// A device without marks needs that bit for "send an acknowledgement", and adds 1 to the context.
const (
	tagMask      = pml.MaxTag
	spareBit     = 1 << 31
	contextShift = 32
	ackMark      = 1 << markBits
)

type module struct {
	endpoint        Endpoint
	queue           *device.Queue[task]
	engine          *progress.Engine
	lifeline        *lifeline.Lifeline
	name            string
	rank            int32
	contexts        uint64
	base            uint64 // the bits of context 0 and tag 0
	ackBit, ackMark uint64 // at most one is not 0, and asks for an acknowledgement
	peers           []peer

	creditBatch int
	unacked     map[sendKey]chain
	probes      []*op // that wait for a message
	controls    int   // being sent
	sent        int64 // bytes, ever

	longMessages
	source        progress.Source // the module, as the engine knows it
	begun         *op             // by a direct call, and not yet posted again
	standIn       pml.Request     // for that operation
	standInPieces *pieces         // what that has become, if it has matched a long message
}

type peer struct {
	credit, owed int
	sameHost     bool
	talked       bool
	toldEnd      bool // that we will send it no more control messages
	ended        bool // it has told us so, or has left
}

type op = device.Op[task]

// task is what an operation is for.
type task struct {
	request   *pml.Request // nil for a control message, or a piece
	pieces    *pieces
	awaited   int8 // of a send's completion and its acknowledgement
	cancelled bool
	next      *op // in its chain
}

// Options say how a module uses its endpoint.
type Options struct {
	// Name begins the module's errors, such as "pml/ucx".
	Name string
	// RetryTimeout is how long the library may refuse an operation. With 0 it must refuse none.
	RetryTimeout time.Duration
	// TCP is for a library that may reach other hosts by TCP.
	TCP lifeline.TCP
}

// New returns the pml of an endpoint, which it owns from now on.
func New(env pml.Env, endpoint Endpoint, options Options) (pml.Module, error) {
	queue, err := device.NewQueue[task](endpoint, device.Options{
		AlwaysStage: device.Staging.Get(env.Params), RetryTimeout: options.RetryTimeout, Wake: env.Engine.Kick,
	})
	if err != nil {
		return nil, err
	}
	if err := queue.Prime(); err != nil {
		return nil, errors.Join(err, queue.Close())
	}
	line, err := lifeline.New(options.TCP)
	if err != nil {
		return nil, errors.Join(err, queue.Close())
	}
	share := max(UnexpectedLimit.Get(env.Params)/env.Size, 2*maxCost)
	m := &module{
		endpoint: endpoint, queue: queue, engine: env.Engine, lifeline: line, name: options.Name, rank: int32(env.Rank),
		base: spareBit, contexts: 1 << max(endpoint.MatchBits()-contextShift, 0), peers: make([]peer, env.Size),
		creditBatch: share / 4, unacked: map[sendKey]chain{},
		longMessages: longMessages{longSends: map[longKey]*pml.Request{}, marks: map[longKey]bool{}, longSizes: map[longKey]int{}},
	}
	switch {
	case endpoint.Synchronizes():
	case queue.Marks():
		m.ackMark = ackMark
	default:
		m.ackBit, m.base = spareBit, 1<<contextShift
		m.contexts--
	}
	for i := range m.peers {
		m.peers[i].credit = share
	}
	if queue.HasDirect() {
		m.source = directModule{m}
		return directModule{m}, nil
	}
	m.source = m
	return m, nil
}

func (m *module) String() string { return m.endpoint.String() }

func (m *module) Addr() string { return m.lifeline.Publish(m.endpoint.Addr()) }

func (m *module) Start(ctx context.Context, job mca.Job) error {
	for _, p := range job.Peers {
		m.peers[p.Rank].sameHost = p.SameHost
		err := m.lifeline.Watch(p, func(cause error) {
			m.engine.Lock()
			defer m.engine.Unlock()
			m.lost(p.Rank, cause)
		})
		if err != nil {
			return err
		}
	}
	if err := m.endpoint.Connect(ctx, lifeline.UnwrapAll(job), m.lost); err != nil {
		return err
	}
	m.engine.Lock()
	defer m.engine.Unlock()
	for range controlReceives {
		m.awaitControl(m.queue.New(device.Recv, device.AnyPeer, device.ControlBits))
	}
	m.engine.Add(m.source)
	return nil
}

// lost takes the end of a peer, which is orderly if cause is nil.
func (m *module) lost(rank int, cause error) {
	if p := &m.peers[rank]; cause == nil || p.ended {
		p.ended, p.toldEnd = true, true
		return
	}
	m.engine.Fail(m.blame(rank, cause))
}

func (m *module) check(err error) {
	if err != nil {
		m.engine.Fail(fmt.Errorf("%s: %w", m.name, err))
	}
}

func (m *module) failed(o *op) {
	if o.Peer == device.AnyPeer {
		m.check(o.Failure())
		return
	}
	m.engine.Fail(m.blame(int(o.Peer), o.Failure()))
}

func (m *module) blame(rank int, cause error) error {
	return &mca.PeerLost{Rank: rank, Cause: fmt.Errorf("%s: %w", m.name, cause)}
}

func (m *module) bitsOf(e pml.Envelope) uint64 {
	return m.base + uint64(e.Context)<<contextShift | uint64(e.Tag)&tagMask
}

// wantsAck reports whether the sender of a message waits to hear of its match.
func (m *module) wantsAck(o *op) bool { return o.Bits&m.ackBit|o.Operand&m.ackMark != 0 }

func (m *module) Post(r *pml.Request) {
	switch {
	case m.begun != nil && m.resume(r):
		if r.Completion.Done() {
			m.engine.Complete(&r.Completion)
		}
	case r.Op == pml.RecvClaimed:
		m.receiveClaimed(r)
	case uint64(r.Envelope.Context) >= m.contexts:
		m.check(errkey.MatchBits.Errorf("context %d is beyond the %d that the fabric tells apart in a job of this size: free some communicators, or use --mca pml ob1",
			r.Envelope.Context, m.contexts))
	case r.Op.Sends():
		m.send(r)
	default:
		m.receive(r)
	}
}

func (m *module) Poll() int {
	for _, probe := range m.probes {
		probe.Submit()
	}
	m.probes = m.probes[:0]
	return m.step(device.EffortOf(m.engine))
}

func (m *module) step(effort device.Effort) int {
	work, err := m.queue.Step(effort)
	m.check(err)
	for o := m.queue.Next(); o != nil; o = m.queue.Next() {
		switch {
		case o.User.pieces != nil:
			m.pieceEnded(o)
		case o.User.request == nil:
			m.controlEnded(o)
		case o.Outcome == device.Failed:
			m.failed(o)
		case o.Kind < device.Recv:
			m.advanceSend(o)
		default:
			m.receiveEnded(o)
		}
	}
	return work
}

// Arm asks for naps while a probe waits, since a library need not report a
// message that matches no receive.
func (m *module) Arm() bool {
	idle, err := m.queue.Arm(len(m.probes) > 0)
	m.check(err)
	return idle
}

func (*module) Disarm() {}

func (m *module) Close() error {
	m.engine.Lock()
	defer m.engine.Unlock()
	m.fence()
	m.engine.Remove(m.source)
	return errors.Join(m.lifeline.Close(), m.queue.Close())
}
