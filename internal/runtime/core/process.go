// Package core is a rank: its one launcher connection, component stack and
// progress engine, and point-to-point messages on top of them. It moves untyped
// bytes, for every interface above it.
package core

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/check"
	"github.com/gomca/gomca/internal/runtime/neighbours"
	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// Arena holds this process's memory that the other ranks of the host can map.
// It is usable before Init and after Finalize.
var Arena shm.Arena

// Process is this rank's part of a running job.
type Process struct {
	Engine   *progress.Engine
	Stack    *stack.Stack
	Settings params.Settings

	pml        pml.Module
	spare      *operation // a list of those free for reuse
	spareSent  *operation // the same, for sends that ended at once
	sendBuffer SendBuffer
	spareWatch *watch
	freed      map[*operation]bool // unfinished, and nobody will wait for them
	launcher   *launcher
	neighbours *neighbours.Watch // nil under mcarun
	hostCPUs   int
	finalized  chan struct{}
	monitor    *monitor
	failures   failures
	checker    *check.Checker // nil unless the job runs under --check
	checks     []func() error // for Finalize
	starting   atomic.Bool    // Start has been asked for
	startOnce  func() error
	copies     map[Request]*staged // of buffered sends that can still be cancelled
	partitions partitionSource

	hearsOfFailures bool
	polling         atomic.Int32 // plugins of this rank's that poll

	// For the launcher's inquiries.
	running       atomic.Bool // Init has succeeded
	began         time.Time
	finalizing    atomic.Pointer[time.Time]
	newest        *operation                // the reusable operations: a list of those lately made,
	loose         []weak.Pointer[operation] // and the rest
	persistent    map[*operation]bool
	vainProbes    uint64 // that found nothing, and did not wait
	lastVainProbe pml.Envelope
	nameContext   func(context uint32) (words string, own bool)
	wantsStats    bool // the launcher does
	tallies       []*Tally
	recording
}

// Init joins the job, with the parameters of the program's own command line. If
// the job cannot start it is aborted, since the other ranks would wait for this
// one; an error is returned only when there is nobody to tell.
func Init(commandLine []params.Setting) (*Process, error) {
	p, err := attach(commandLine)
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// attach is the part of Init that needs no other rank.
func attach(commandLine []params.Setting) (*Process, error) {
	settings, selector, settingsErr := configure(commandLine)
	launcher, err := openLauncher(selector)
	if err != nil {
		return nil, errors.Join(settingsErr, err)
	}
	p := &Process{
		Settings: settings, launcher: launcher, finalized: make(chan struct{}), nameContext: numberContext,
		freed: map[*operation]bool{}, persistent: map[*operation]bool{},
	}
	if asks, ok := launcher.Module.(inquirer); ok {
		asks.Attend(p.answer)
	}
	if settingsErr != nil {
		return nil, p.cannotStart(settingsErr)
	}
	p.startOnce = sync.OnceValue(func() error { return p.cannotStart(p.start(selector)) })
	return p, nil
}

// cannotStart ends the job for an error, if there are other ranks.
func (p *Process) cannotStart(err error) error {
	if err != nil && p.Size() > 1 {
		p.Fail(err)
	}
	return err
}

func (p *Process) start(selector *registry.Selector) (err error) {
	p.hostCPUs = cpus.OnHost()
	oneHost := p.Size() == 1 || os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE") == strconv.Itoa(p.Size())
	if !p.launcher.place.Supervised {
		p.neighbours, err = neighbours.Start(p.launcher.Module, p.Settings, p.neighbourLost)
		if err != nil {
			return err
		}
		p.hostCPUs, oneHost = p.neighbours.CPUs, p.neighbours.OneHost
	}
	// Until the hosts are known, assume that all ranks share this one.
	p.Engine, err = progress.New(mpiparams.Waiting(p.Settings, p.Size(), p.hostCPUs))
	if err != nil {
		return err
	}
	p.Engine.Lock()
	p.Engine.OnFail(p.announce)
	p.Engine.Unlock()
	go p.endWithJob()
	p.Stack, err = stack.Start(context.Background(), stack.Config{
		Selector: selector, Rank: p.Rank(), Size: p.Size(), OneHost: oneHost,
		Engine: p.Engine, Allgather: p.launcher.Allgather,
	})
	if err != nil {
		close(p.finalized)
		return errors.Join(err, p.Engine.Close())
	}
	p.pml = p.Stack.PML
	p.began = time.Now()
	p.tallyMessages()
	p.prepareRecording()
	p.declareStatistics()
	if err := p.startChecker(); err != nil {
		return err
	}
	p.AllowForRelays(p.Stack.Relays)
	p.monitor = newMonitor(p)
	go p.monitor.run()
	p.running.Store(true)
	if err := p.startSurvival(); err != nil {
		return err
	}
	if err := p.runStarters(); err != nil {
		return err
	}
	p.endStart()
	// Ranks leave together, so that a program's first steps do not wait for a slower rank's start.
	defer p.beginRecording()
	return p.launcher.Barrier()
}

// AllowForRelays sets how to wait, when each rank has that many plugins that poll.
func (p *Process) AllowForRelays(relays int) {
	p.polling.Store(int32(relays))
	place, ranks := p.placeOnHost()
	processes, available, allowed := ranks*(1+relays), p.hostCPUs, cpus.Allowed()
	if own := len(allowed); relays > 0 && 1+relays > own {
		processes, available = 1+relays, own // a bound rank shares its CPUs with its plugins
	}
	options := mpiparams.Waiting(p.Settings, processes, available)
	if relays > 0 {
		options.Share = min(float64(available)/float64(processes), 1)
	}
	if relays == 0 && ranks > available && len(allowed) == available && available > 1 {
		options.Home = 1 + allowed[place%available]
	}
	p.Stack.Pace(options)
	p.Engine.Lock()
	defer p.Engine.Unlock()
	p.Engine.SetOptions(options)
}

// placeOnHost returns this rank's place among those of its host, and their number.
func (p *Process) placeOnHost() (place, ranks int) {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	hosts := p.Stack.Procs.Hosts()
	for peer, host := range hosts {
		if peer == p.Rank() {
			place = ranks
		}
		if host == hosts[p.Rank()] && p.Stack.IsConnected(peer) {
			ranks++
		}
	}
	return place, ranks
}

// endWithJob ends the process, whatever the program is doing, once the job
// cannot go on.
func (p *Process) endWithJob() {
	select {
	case <-p.finalized:
	case <-p.launcher.Lost():
		if !p.isFinalized() {
			fmt.Fprintf(os.Stderr, "gomca: rank %d is stopping because its launcher is gone\n", p.Rank())
			os.Exit(1)
		}
	case <-p.Engine.Failed():
		p.Engine.Lock()
		err := p.Engine.Err()
		p.Engine.Unlock()
		if p.isFatal(err) {
			p.launcher.abortUnasked(abortFor(p.nameForeign(err)))
		}
	}
}

// announce tells the launcher of a failure before the program sees it. A program
// that exited on the error would otherwise be blamed for a peer's death.
func (p *Process) announce(err error) {
	if p.isFatal(err) {
		p.dieAlone(err)
		p.launcher.beginAbort(abortFor(p.nameForeign(err)))
	}
}

func (p *Process) isFatal(err error) bool { return !p.isFinalized() && !errors.Is(err, mca.ErrClosed) }

func (p *Process) isFinalized() bool {
	select {
	case <-p.finalized:
		return true
	default:
		return false
	}
}

// Rank is this process's rank in the job.
func (p *Process) Rank() int { return p.launcher.place.Rank }

// Size is the number of ranks in the job.
func (p *Process) Size() int { return p.launcher.place.Size }

// World lists the ranks of the job.
func (p *Process) World() []int32 {
	peers := make([]int32, p.Size())
	for i := range peers {
		peers[i] = int32(i)
	}
	return peers
}

// PML is the selected pml, for callers that hold the engine's lock and keep
// their own requests.
func (p *Process) PML() pml.Module { return p.pml }

// Abort ends the whole job with that status and message. It does not return.
func (p *Process) Abort(status int, message string) {
	p.launcher.abort(bootstrap.Abort{Status: status, Message: message})
}

// Fail is Abort for an error of the library's, whose type tells the launcher
// whether to look for the cause on another rank.
func (p *Process) Fail(err error) {
	p.dieAlone(err)
	p.launcher.abort(abortFor(p.nameForeign(err)))
}
