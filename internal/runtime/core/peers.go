package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// SurvivePeers changes what the death of a peer means. By default it ends the job.
// From now on it fails the requests that need that peer, with [mca.ErrPeerLost], and
// leaves the rest alone. The launcher, too, must let the job go on.
func (p *Process) SurvivePeers() error {
	module, ok := p.Stack.PML.(pml.Resilient)
	if !ok {
		return fmt.Errorf("the selected pml cannot outlive a rank, as a linked pml/ob1 can: %w", errors.ErrUnsupported)
	}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	if !p.Engine.SurvivesPeers() {
		p.Engine.SurvivePeers(true)
		p.Engine.OnPeerFailure(module.PeerFailed)
		p.Engine.OnPeerFailure(p.monitor.peerFailed)
	}
	return nil
}

// neighbourLost is told, from any goroutine, of a death that no link has shown.
func (p *Process) neighbourLost(err error) {
	lost, ok := errors.AsType[*mca.PeerLost](err)
	if !ok || !p.running.Load() {
		p.Fail(err)
		return
	}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.Engine.FailPeer(lost.Rank, err)
}

// Connect is [stack.Stack.Connect]. The peers that it returns are for [Process.NewComm].
// Finalize waits for them as it does for the ranks of the job.
func (p *Process) Connect(ctx context.Context, g stack.Group) ([]int32, error) {
	return p.Stack.Connect(ctx, g)
}
