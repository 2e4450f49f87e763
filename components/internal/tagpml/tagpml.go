// Package tagpml is the pml over a library that matches tags itself.
//
// The library matches, and chooses between eager and rendezvous. This package
// adds what the libraries lack, in notes between ranks: receipts for synchronous
// sends, credit that bounds a flood, and a fence before disconnecting.
package tagpml

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gomca/gomca/components/internal/device"
	"github.com/gomca/gomca/components/internal/watch"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
)

// UnexpectedLimit is a parameter of each component that uses the package.
var UnexpectedLimit = params.Size("unexpected_limit", 64<<20,
	"Memory that a rank may spend on messages that arrive before their receives. Each sender has an equal share, and past it waits for the receive.",
	params.Range(0, 1<<40), params.Level(5))

// Endpoint is a device that matches tags.
type Endpoint interface {
	device.Device
	fmt.Stringer
	Addr() string
	// Connect is given every rank. The device calls lost, from inside a Step, if it
	// learns that one is gone.
	Connect(ctx context.Context, job mca.Job, lost func(rank int, cause error)) error
	// MatchBits is how many of a record's Bits, from the lowest, are matched.
	MatchBits() int
	// Synchronizes reports that a device.SendSync needs no receipt. Receives then
	// ignore no bit, and the library can look them up by hashing.
	Synchronizes() bool
}

// The match bits: the tag, then one for "send a receipt", then the context plus 1.
const (
	tagMask      = pml.MaxTag
	receiptBit   = 1 << 31
	contextShift = 32
)

type module struct {
	endpoint Endpoint
	queue    *device.Queue[task]
	engine   *progress.Engine
	lifeline *watch.Lifeline
	name     string
	rank     int32
	contexts uint64
	receipt  uint64 // receiptBit, or 0 if there are no receipts
	peers    []peer

	creditBatch int
	unreceipted map[sendKey]chain
	probes      []*op // that wait for a message
	notes       int   // being sent
}

type peer struct {
	credit, owed int
	talked       bool
	toldEnd      bool // that we will send it no more notes
	ended        bool // it has told us so, or has left
}

type op = device.Op[task]

// task is what an operation is for.
type task struct {
	request   *pml.Request // nil for a note
	awaited   int8         // of a send's completion and its receipt
	cancelled bool
	next      *op // in its chain
}

// New returns the pml of an endpoint, which it owns from now on.
func New(env pml.Env, name string, endpoint Endpoint, patience time.Duration) (pml.Module, error) {
	queue, err := device.NewQueue[task](endpoint, device.Options{
		AlwaysStage: device.Staging.Get(env.Params), Patience: patience, Wake: env.Engine.Kick,
	})
	if err != nil {
		return nil, err
	}
	lifeline, err := watch.NewLifeline()
	if err != nil {
		return nil, errors.Join(err, queue.Close())
	}
	share := max(UnexpectedLimit.Get(env.Params)/env.Size, 2*maxCost)
	m := &module{
		endpoint: endpoint, queue: queue, engine: env.Engine, lifeline: lifeline, name: name, rank: int32(env.Rank),
		contexts: 1<<max(endpoint.MatchBits()-contextShift, 0) - 1, peers: make([]peer, env.Size),
		creditBatch: share / 4, unreceipted: map[sendKey]chain{},
	}
	if !endpoint.Synchronizes() {
		m.receipt = receiptBit
	}
	for i := range m.peers {
		m.peers[i].credit = share
	}
	return m, nil
}

func (m *module) String() string { return m.endpoint.String() }

func (m *module) Addr() string { return m.lifeline.Publish(m.endpoint.Addr()) }

func (m *module) Start(ctx context.Context, job mca.Job) error {
	for _, p := range job.Peers {
		err := m.lifeline.Watch(p, func(cause error) {
			m.engine.Lock()
			defer m.engine.Unlock()
			m.lost(p.Rank, cause)
		})
		if err != nil {
			return err
		}
	}
	if err := m.endpoint.Connect(ctx, watch.UnwrapAll(job), m.lost); err != nil {
		return err
	}
	m.engine.Lock()
	defer m.engine.Unlock()
	for range noteReceives {
		m.awaitNote(m.queue.New(device.Recv, device.AnyPeer, device.NoteBits))
	}
	m.engine.Add(m)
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

func bitsOf(e pml.Envelope) uint64 {
	return (uint64(e.Context)+1)<<contextShift | uint64(e.Tag)&tagMask
}

func (m *module) Post(r *pml.Request) {
	switch {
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
		case o.User.request == nil:
			m.noteEnded(o)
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
	m.engine.Remove(m)
	return errors.Join(m.lifeline.Close(), m.queue.Close())
}
