package core

import (
	"errors"
	"fmt"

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
	p.Engine.SurvivePeers(true)
	p.hearOfFailures(module)
	return nil
}

// hearOfFailures needs the engine locked.
func (p *Process) hearOfFailures(module pml.Resilient) {
	if !p.hearsOfFailures {
		p.hearsOfFailures = true
		p.Engine.OnPeerFailure(module.PeerFailed)
		p.Engine.OnPeerFailure(p.monitor.peerFailed)
	}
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
