package core

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// A peer has failed once this rank cannot reach it, and is dead once the launcher
// has said so. A rank reports each failure to the launcher, which ends one of the
// two if both are alive. So every failure becomes a death, and the survivors agree on the dead.

// detector is a bootstrap whose launcher can let a job outlive a rank.
type detector interface {
	Survive(job string, died func(job string, rank int)) error
	Started()
	Suspect(job string, rank int) (told bool)
}

// failures is what a rank knows of its peers' ends. It needs the engine's lock.
type failures struct {
	survives  atomic.Bool // the job does, by mpi_ft_enable; it needs no lock
	failed    []int32     // in the order in which they were found
	announced map[int32]bool
	strangers []procs.Name // dead, and not yet in the table of processes
	listeners []func(peer int32)
}

// startSurvival follows the start of the components, if the job is to outlive its ranks.
func (p *Process) startSurvival() error {
	if !mpiparams.Survives(p.Settings) {
		return nil
	}
	err := errors.Join(p.SurvivePeers(), p.Stack.CheckResilient())
	launcher, detects := p.launcher.Module.(detector)
	switch {
	case err != nil:
	case detects:
		err = launcher.Survive(p.Stack.Procs.Name(p.Rank()).Job, p.hearOfDeath)
	case p.Size() > 1:
		err = errors.New("the selected bootstrap cannot tell of a rank's death, so start the job with mcarun")
	}
	if err != nil {
		return fmt.Errorf("--with-ft ulfm (mpi_ft_enable): %w", err)
	}
	p.failures.survives.Store(true)
	return nil
}

// endStart tells the launcher that this rank no longer depends on whoever spawned it.
func (p *Process) endStart() {
	if launcher, detects := p.launcher.Module.(detector); detects {
		launcher.Started()
	}
}

// Survives reports whether the job outlives a rank. It needs no lock.
func (p *Process) Survives() bool { return p.failures.survives.Load() }

// SurvivePeers changes what the death of a peer means. By default it ends the job.
// From now on it fails the requests that need that peer, with [mca.ErrPeerLost], and
// leaves the rest alone. The launcher, too, must let the job go on.
func (p *Process) SurvivePeers() error {
	module, ok := p.Stack.PML.(pml.Resilient)
	if !ok {
		return fmt.Errorf("the selected pml cannot outlive a rank, as a linked pml/ob1 can; give --mca pml ob1 --mca pml_ob1_placement linked: %w",
			errors.ErrUnsupported)
	}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	if !p.Engine.SurvivesPeers() {
		p.failures.announced = map[int32]bool{}
		p.Engine.SurvivePeers(true)
		p.hearOfFailures(module)
		p.Engine.OnPeerFailure(p.peerFailed)
	}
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

// OnFailure has f called, with the engine locked, when a peer fails, and again if it
// is found dead only later. It needs the lock.
func (p *Process) OnFailure(f func(peer int32)) {
	p.failures.listeners = append(p.failures.listeners, f)
}

// FailedPeers lists those that have failed, in an order that later ones only add to.
// It needs the lock, and the result is not to be changed.
func (p *Process) FailedPeers() []int32 { return p.failures.failed }

// Dead reports whether a failed peer is known to be gone for good. It needs the lock.
func (p *Process) Dead(peer int32) bool {
	return p.failures.announced[peer] && slices.Contains(p.failures.failed, peer)
}

func (p *Process) peerFailed(peer int, _ error) {
	f := &p.failures
	f.failed = append(f.failed, int32(peer))
	if !f.announced[int32(peer)] && !p.isFinalized() {
		name := p.Stack.Procs.Name(peer)
		launcher, detects := p.launcher.Module.(detector)
		f.announced[int32(peer)] = !detects || !p.Stack.Needs(peer) || !launcher.Suspect(name.Job, name.Rank)
	}
	f.tell(int32(peer))
}

func (f *failures) tell(peer int32) {
	for _, listener := range f.listeners {
		listener(peer)
	}
}

var errAnnounced = errors.New("its process ended")

// NoteDeath takes the word of the launcher, or of a rank that has that. It needs the lock.
func (p *Process) NoteDeath(peer int32) {
	f := &p.failures
	if f.announced[peer] {
		return
	}
	f.announced[peer] = true
	if slices.Contains(f.failed, peer) {
		f.tell(peer)
	} else {
		p.Engine.FailPeer(int(peer), &mca.PeerLost{Rank: int(peer), Cause: errAnnounced})
	}
}

// hearOfDeath is called by the launcher's connection.
func (p *Process) hearOfDeath(job string, rank int) {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.Engine.Turn() // for what the rank sent before it died
	p.failures.strangers = append(p.failures.strangers, procs.Name{Job: job, Rank: rank})
	p.placeStrangers()
}

func (p *Process) placeStrangers() {
	p.failures.strangers = slices.DeleteFunc(p.failures.strangers, func(name procs.Name) bool {
		peer, known := p.Stack.Procs.Find(name)
		if known {
			p.NoteDeath(int32(peer))
		}
		return known
	})
	p.Engine.Turn()
}

// dieAlone ends the process if the job can do without it, and err is its own plugin's failure.
func (p *Process) dieAlone(err error) {
	if p.Survives() && errors.Is(err, mca.ErrPlugin) {
		fmt.Fprintf(os.Stderr, "gomca: rank %d is stopping: %v\n", p.Rank(), err)
		os.Exit(1)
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

// closeStack forgives a plugin that has died too late to harm a job that survives.
func (p *Process) closeStack() error {
	if err := p.Stack.Close(); !p.Survives() || !errors.Is(err, mca.ErrPlugin) {
		return err
	}
	return nil
}
