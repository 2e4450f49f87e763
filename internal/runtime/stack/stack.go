// Package stack joins the components that a rank selects to each other and to the
// other ranks: it exchanges cards, routes each peer to a btl, makes links, and
// closes everything in order.
package stack

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/registry"
)

// Config is what a rank starts its components with.
type Config struct {
	Selector   *registry.Selector
	Rank, Size int
	OneHost    bool // every rank is known to be on this host
	// Engine drives the components. A failure after Start is given to its Fail.
	Engine *progress.Engine
	// Allgather gives every rank's bytes to every rank. Start calls it equally
	// often on all ranks. Others may read those bytes, but must be unable to alter them.
	Allgather func(mine []byte) ([][]byte, error)
}

// Stack is the selected components of one rank, started. Call its methods with the
// engine unlocked.
type Stack struct {
	Config
	PML    pml.Module
	Net    *bml.Net // nil unless the pml is linked and uses btls
	Procs  procs.Table
	Secret []byte // random, and the same on every rank
	Relays int    // this rank's plugin processes that stay on the data path

	pml      registry.Opened[pml.Module]
	spml     *registry.Component // nil until one is selected
	oneSided oneSided
	router   *router
	host     hostLinks

	identity identity
	cards    cards // of the last exchange; dropped once start-up is over

	connecting sync.Mutex
	joints     []*joint           // it needs the engine locked
	foreign    map[int]*foreigner // by peer; likewise
}

// Start selects and starts this rank's components, together with every other
// rank of the job.
func Start(ctx context.Context, config Config) (*Stack, error) {
	st := newStack(config)
	if err := st.join(ctx); err != nil {
		_ = st.Close() // what went wrong first is what the user needs
		return nil, err
	}
	st.Selector.Report()
	st.warnOfFallback()
	st.PML = st.pml.Module
	st.cards.addTo(&st.Procs, st.Secret)
	st.Relays = st.Selector.Relays()
	st.cards = nil // most of a rank's memory in a large job; a later selection exchanges them anew
	return st, nil
}

func newStack(config Config) *Stack {
	return &Stack{Config: config, router: newRouter(config), foreign: map[int]*foreigner{}}
}

func (st *Stack) join(ctx context.Context) error {
	if err := st.Selector.Join(st.Rank, st.Size); err != nil {
		return err
	}
	if err := st.choose(); err != nil {
		return err
	}
	return st.whileHealthy(ctx, st.start)
}

// choose opens components, compares notes with the other ranks, and routes.
func (st *Stack) choose() error {
	defer st.Selector.Plugins().StopUnused()
	if err := st.prestart(); err != nil {
		return err
	}
	var err error
	st.identity, err = newIdentity()
	if err != nil {
		return err
	}
	if err := st.choosePML(); err != nil {
		return err
	}
	for _, f := range registry.Frameworks() {
		if !f.AtStart || f.Open == nil {
			continue
		}
		if err := st.Selector.Select(f); err != nil {
			return err
		}
	}
	st.offerHostLinks()
	if err := st.settlePML(); err != nil {
		return err
	}
	if st.router.user(btl.LanePML) != nil {
		return st.routeTransports()
	}
	for _, c := range st.router.waiting {
		st.Selector.PassOver(c, "nothing that was selected uses a btl")
	}
	return st.ensureSecret()
}

func atStart(f *registry.Framework) bool { return f.AtStart }

// prestart has the plugins that are likely to win start side by side.
func (st *Stack) prestart() error {
	pmls, err := st.Selector.Candidates(frameworks.PML)
	if err != nil {
		return err
	}
	st.router.waiting, err = st.Selector.Candidates(frameworks.BTL)
	if err != nil {
		return err
	}
	if err := st.spareFabrics(frameworks.PML); err != nil {
		return err
	}
	likely := st.Selector.Prestart(pmls, func(*registry.Component) bool { return true })
	if likely != nil && likely.Active().(pml.Component).UsesBTL {
		st.Selector.Prestart(st.router.waiting, st.router.coversHost)
	}
	return nil
}

func (st *Stack) choosePML() error {
	var net *bml.Net // of the component that was opened last
	chosen, err := registry.OpenBest(st.Selector, frameworks.PML, func(c pml.Component, env mca.Env) (pml.Module, error) {
		net = nil
		if c.UsesBTL {
			net = st.router.newNet(st.dialPeer, nil)
		}
		return c.Open(pml.Env{Env: env, Engine: st.Engine, Net: net})
	})
	if err != nil {
		return err
	}
	st.pml = chosen
	if net == nil {
		return nil
	}
	if plugin, ok := chosen.Module.(forwarder); ok {
		plugin.DialWith(st.router.dialer(btl.LanePML))
		st.router.setUser(btl.LanePML, plugin)
		return nil
	}
	st.Net = net
	st.router.setUser(btl.LanePML, net)
	return nil
}

// chooseTransports opens the btls that a job on one host needs, and the rest only
// if the cards show that those may not do.
func (st *Stack) chooseTransports() error {
	if err := st.offerTransports(false); err != nil {
		return err
	}
	return st.routeTransports()
}

// routeTransports follows the first offer of btls.
func (st *Stack) routeTransports() error {
	if st.cards.needRest() {
		if err := st.offerTransports(true); err != nil {
			return err
		}
	}
	if err := st.ensureSecret(); err != nil {
		return err
	}
	return st.router.route(st.cards)
}

func (st *Stack) offerTransports(all bool) error {
	if err := st.router.open(all); err != nil {
		return err
	}
	return st.exchange(atStart)
}

func (st *Stack) start(ctx context.Context) error {
	if err := st.router.start(ctx, st.Secret); err != nil {
		return err
	}
	if err := st.startHostLinks(ctx); err != nil {
		return err
	}
	st.router.allowDials()
	if err := st.pml.Module.Start(ctx, st.Job(st.pml.Component)); err != nil {
		return startError(st.Rank, st.pml.Component, err)
	}
	return nil
}

func startError(rank int, c *registry.Component, err error) error {
	return errkey.ComponentStart.Errorf("rank %d cannot start %s: %w", rank, c, err)
}

// whileHealthy runs a step of start-up, and ends it if the engine fails.
func (st *Stack) whileHealthy(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-st.Engine.Failed():
			cancel()
		case <-ctx.Done():
		}
	}()
	err := step(ctx)
	st.Engine.Lock()
	defer st.Engine.Unlock()
	if cause := st.Engine.Err(); cause != nil {
		return cause
	}
	return err
}

// Pace tells the plugins that stay on the data path to wait as the rank does.
func (st *Stack) Pace(options progress.Options) { st.Selector.Plugins().Pace(options) }

// StoppedPlugins names the plugins on the data path that a signal or a debugger has stopped.
func (st *Stack) StoppedPlugins() []string { return st.Selector.Plugins().Stopped() }

// Close closes every component, once no rank will send again or the job has failed.
// The users of links close before the links, and those before the btls. A framework
// that is selected for the process is left to its user, which outlasts the stack.
// Close the engine afterwards.
func (st *Stack) Close() error {
	st.router.stop()
	for _, j := range st.joints {
		j.router.stop()
	}
	var err error
	for _, f := range slices.Backward(registry.Frameworks()) {
		if f != frameworks.BTL && f.Scope != registry.PerProcess {
			err = errors.Join(err, st.Selector.Close(f))
		}
	}
	st.router.closeForwarders()
	for _, net := range []*bml.Net{st.Net, st.oneSided.net, st.host.net} {
		if net != nil {
			err = errors.Join(err, net.Close())
		}
	}
	for _, j := range st.joints {
		err = errors.Join(err, j.Selector.Close(frameworks.BTL))
	}
	err = errors.Join(err, st.Selector.Close(frameworks.BTL))
	st.Selector.Plugins().StopUnused()
	return err
}

// MessageTransport names the component that carries messages to a peer. It needs the
// engine locked.
func (st *Stack) MessageTransport(peer int) string {
	if f := st.foreign[peer]; f != nil {
		return f.router.carrier(btl.LanePML, f.member, st.pml.Component)
	}
	if peer >= st.Size {
		return st.pml.String() // the peer has gone, and its btls too
	}
	return st.router.carrier(btl.LanePML, peer, st.pml.Component)
}

// OneSidedTransport is the same for one-sided operations on a rank that is not mapped.
func (st *Stack) OneSidedTransport(rank int) string {
	if st.spml.Relays {
		return st.spml.String()
	}
	return st.router.carrier(btl.LaneSPML, rank, st.spml)
}
