//go:build ucx && cgo

package ucx

// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/params"
)

// MaxWorkers is a parameter of each component that has a pool.
var MaxWorkers = params.Int("max_workers", 8,
	"Workers behind the contexts or the windows of a rank. Further ones share them, and then wait for each other's operations in a quiet or a flush.",
	params.Range(1, 1024), params.Level(5))

// PoolOptions are what a pool is made with.
type PoolOptions struct {
	Name   string // the component's, for messages
	Engine *progress.Engine
	Params params.Values
	// Segments are an spml's, by rank, and nil where one is not mapped. The caller may
	// fill them in until Start.
	Segments [][]byte
}

// Pool is an [rma.Carrier] that gives each context a worker of its own, up to a limit.
// Call its methods with the engine unlocked.
type Pool struct {
	options  PoolOptions
	engine   *progress.Engine
	context  *Context
	lifeline *lifeline.Lifeline
	address  []byte
	// cardAtomics means that a card may apply atomic operations, which are then
	// not atomic with the processor's.
	cardAtomics bool

	// These need the engine's lock.
	workers []*pooledWorker // peers address the first
	regions []*region       // by number; the first is nil, and stands for a segment
	vacant  []int           // numbers to use again

	parts        []part // of the segments, if UCX has allocated the heap
	deviceMemory []byte
}

// NewPool returns a pool with one worker.
func (c *Context) NewPool(options PoolOptions) (_ *Pool, err error) {
	p := &Pool{options: options, engine: options.Engine, context: c, cardAtomics: c.HasFabric(), regions: []*region{nil}}
	c.values = options.Params // and not those of the sshmem that may have opened it
	opened := lifeline.FindTCP(options.Params)
	p.address, err = p.addWorker()
	if err != nil {
		return nil, err
	}
	p.lifeline, err = lifeline.New(opened())
	if err != nil {
		return nil, errors.Join(err, p.workers[0].queue.Close())
	}
	return p, nil
}

func (p *Pool) addWorker() (address []byte, err error) {
	w, err := p.context.NewWorker()
	if err != nil {
		return nil, err
	}
	w.c.index = C.int(len(p.workers))
	queue, err := device.NewQueue[*rma.Request](w, device.Options{AlwaysStage: device.Staging.Get(p.options.Params), Wake: p.engine.Kick})
	if err != nil {
		return nil, err
	}
	fences := len(p.workers) == 0 && p.options.Segments != nil && p.context.fences()
	p.workers = append(p.workers, &pooledWorker{Pool: p, queue: queue, fences: fences})
	return w.Address(), nil
}

// Address is the pool's part of a [Place].
func (p *Pool) Address() []byte { return p.address }

// Publish is [lifeline.Lifeline.Publish].
func (p *Pool) Publish(card string) string { return p.lifeline.Publish(card) }

// Learn takes a rank's place, and from then on fails the engine if that rank dies.
func (p *Pool) Learn(peer mca.Peer, place Place) error {
	p.context.Learn(peer, place)
	return p.lifeline.Watch(peer, func(cause error) {
		if cause != nil {
			p.engine.Lock()
			defer p.engine.Unlock()
			p.engine.Fail(p.lost(peer.Rank, cause))
		}
	})
}

func (p *Pool) lost(rank int, cause error) error {
	return &mca.PeerLost{Rank: rank, Cause: fmt.Errorf("%s: %w", p.options.Name, cause)}
}

// Start begins to serve the peers.
func (p *Pool) Start() {
	p.engine.Lock()
	defer p.engine.Unlock()
	p.engine.Add(p.workers[0])
}

// Allocated makes the pool an [spml.Adviser].
func (p *Pool) Allocated(offset, size int) error {
	p.engine.Lock()
	defer p.engine.Unlock()
	return p.context.willNeed(offset, size)
}

// mapped returns a request's region if that is in this process. This rank's own always
// is, since UCX 1.13 reaches it wrongly.
func (p *Pool) mapped(r *rma.Request) []byte {
	if region := p.regions[r.Region]; region != nil {
		return region.memory
	}
	if found := p.partAt(r.Offset); found != nil && found.onDevice {
		return nil
	}
	return p.options.Segments[r.Rank]
}

// NewContext takes the least used worker, or makes one if that is in use.
func (p *Pool) NewContext() (rma.Context, error) {
	p.engine.Lock()
	defer p.engine.Unlock()
	w := p.workers[0]
	for _, other := range p.workers {
		if other.contexts < w.contexts {
			w = other
		}
	}
	if w.contexts > 0 && len(p.workers) < MaxWorkers.Get(p.options.Params) {
		if _, err := p.addWorker(); err != nil {
			return nil, err
		}
		w = p.workers[len(p.workers)-1]
		p.engine.Add(w)
	}
	w.contexts++
	return w, nil
}

// Close releases the regions and the workers, and leaves the context open.
func (p *Pool) Close() error {
	p.engine.Lock()
	defer p.engine.Unlock()
	err := p.lifeline.Close()
	for _, r := range p.regions {
		if r != nil {
			r.destroyKeys()
		}
	}
	for i := len(p.workers) - 1; i >= 0; i-- {
		p.engine.Remove(p.workers[i])
		err = errors.Join(err, p.workers[i].queue.Close())
	}
	for _, r := range p.regions {
		if r != nil {
			err = errors.Join(err, r.release(p.context))
		}
	}
	return err
}
