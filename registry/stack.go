// Package registry finds components, decides where each runs, selects among
// them, and wires the winners together. It is the only package that starts
// plugin processes.
package registry

import (
	"context"

	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// Config is what a rank starts its components with.
type Config struct {
	Settings   params.Settings
	Linked     Linked
	Rank, Size int
	// Engine drives the components. A failure after Start is given to its Fail.
	Engine *progress.Engine
	Arena  *shm.Arena
	// Allgather gives every rank's bytes to every rank. Start calls it once or
	// twice, equally often on all ranks.
	Allgather func(mine []byte) ([][]byte, error)
}

// Stack is the selected components of one rank, started.
type Stack struct {
	PML    pml.Module
	Net    *bml.Net // nil unless the pml is linked and uses btls
	Hosts  []int    // for each rank, the number of its host, from 0
	Secret []byte   // random, and the same on every rank
	Relays int      // this rank's plugin processes that stay on the data path

	selection         *selection
	pmlName, spmlName string
}

// Start selects and starts this rank's components, together with every other
// rank of the job. Call it with the engine unlocked.
func Start(ctx context.Context, config Config) (*Stack, error) {
	s := newSelection(config)
	err := s.load()
	if err == nil {
		err = s.choose()
	}
	if err == nil {
		err = s.start(ctx)
	}
	if err != nil {
		_ = s.close() // what went wrong first is what the user needs
		return nil, err
	}
	s.report(s.outcome())
	stack := &Stack{PML: s.pml.module, Net: s.net, Hosts: s.cards.hosts(), Secret: s.cards[0].Secret, Relays: s.relays(), selection: s}
	stack.pmlName = s.pml.String()
	s.cards = nil // most of a rank's memory in a large job; a later selection exchanges them anew
	return stack, nil
}

// Pace tells the plugins that stay on the data path to wait as the rank does.
// Call it with the engine unlocked.
func (st *Stack) Pace(options progress.Options) { st.selection.catalog.host.pace(options) }

// StoppedPlugins names the plugins on the data path that a signal or a debugger has stopped.
func (st *Stack) StoppedPlugins() []string { return st.selection.catalog.host.stopped() }

// Close closes every component, once no rank will send again or the job has
// failed. Call it with the engine unlocked, before closing the engine.
func (st *Stack) Close() error { return st.selection.close() }

// MessageTransport names the component that carries messages to a rank.
func (st *Stack) MessageTransport(rank int) string {
	if s := st.selection; s.lane(btl.LanePML) != nil {
		return s.routes[rank].String()
	}
	return st.pmlName
}

// OneSidedTransport is the same for one-sided operations on a rank that is not mapped.
func (st *Stack) OneSidedTransport(rank int) string {
	if s := st.selection; s.spmlNet != nil {
		return s.routes[rank].String()
	}
	return st.spmlName
}
