package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/names"
	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/mca/pml"
)

// Connect is [stack.Stack.Connect]. The peers that it returns are for [Process.NewComm].
func (p *Process) Connect(ctx context.Context, g stack.Group) ([]int32, error) {
	p.Engine.Lock()
	if module, ok := p.Stack.PML.(pml.Resilient); ok {
		p.hearOfFailures(module)
	}
	p.Engine.Unlock()
	peers, err := p.Stack.Connect(ctx, g)
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.placeStrangers()
	return peers, err
}

// IsForeign reports whether a peer is of another job.
func (p *Process) IsForeign(peer int32) bool { return int(peer) >= p.Size() }

// nameForeign explains the number of a lost peer of another job, which is no rank of this one.
func (p *Process) nameForeign(err error) error {
	lost, ok := errors.AsType[*mca.PeerLost](err)
	if !ok || !p.running.Load() || lost.Rank < p.Size() || lost.Rank >= p.Stack.Procs.Len() {
		return err
	}
	return fmt.Errorf("rank %d of a connected job, which counts as rank %d here, has failed: %w", p.Stack.Procs.Name(lost.Rank).Rank, lost.Rank, err)
}

// Hold connects the peers of a new communicator: the death of one counts as that of a
// rank of the job, and Finalize waits for them.
func (p *Process) Hold(peers []int32) {
	p.Engine.Lock()
	p.Stack.Hold(peers)
	p.Engine.Unlock()
	p.AllowForRelays(p.relays())
}

// Release follows the last use of a communicator whose peers were given to Hold.
func (p *Process) Release(peers []int32) {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.Stack.Release(peers)
}

// Part disconnects those of a communicator's peers that no other one holds.
func (p *Process) Part(peers []int32) {
	p.Engine.Lock()
	for _, peer := range p.Stack.Part(peers) {
		p.monitor.forget(peer)
	}
	p.Engine.Unlock()
	p.AllowForRelays(p.relays())
}

func (p *Process) relays() int { return int(p.polling.Load()) }

// forget awaits no answer from a peer any more.
func (m *monitor) forget(peer int32) {
	if m.process.Engine.PeerErr(int(peer)) == nil {
		delete(m.peers, peer)
	}
	delete(m.unanswered, peer)
}

// FinishFreed waits for the operations of the communicator whose requests were freed.
func (c *Comm) FinishFreed() error {
	c.engine.Lock()
	defer c.engine.Unlock()
	var freed unfinished
	for op := range c.process.freed {
		if op.comm == c {
			freed = append(freed, op.handle())
		}
	}
	return failure(c.engine.WaitUntil(&freed))
}

// Spawner returns the launcher, if that can start further jobs.
func (p *Process) Spawner() (bootstrap.Spawner, error) {
	spawner, ok := p.launcher.Module.(bootstrap.Spawner)
	if !ok {
		return nil, errors.New("this job's launcher cannot spawn processes: start the program with mcarun, which also works inside a Slurm allocation")
	}
	return spawner, nil
}

// ownNames serves a process whose launcher keeps no names.
var ownNames names.Table

// Names returns the keeper of the job's published names.
func (p *Process) Names() bootstrap.NameService {
	if service, ok := p.launcher.Module.(bootstrap.NameService); ok {
		return service
	}
	return &ownNames
}
