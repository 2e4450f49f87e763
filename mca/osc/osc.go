// Package osc is the contract of the components that give MPI's windows their
// one-sided operations. A rank opens all usable ones when it makes its first window.
// Each window then takes the one of highest priority that serves it on all of its ranks.
//
// Only the ranks of a window take part in making it, so an osc has no Start: it is
// told of each peer, with the address that the peer's module published, when a window
// first needs that peer.
//
// A module is a [Mapper] or a [Carrier]. Epochs, locks, datatypes, accumulation and
// the checking of arguments are above both.
package osc

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/params"
)

// Component describes an osc.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of osc_NAME_priority
	// Relays says that the module is a Carrier. Otherwise it is a Mapper.
	Relays bool
	Needs  mca.Needs
	Params []params.Decl
	// Open declines by returning an error from [mca.Unavailable].
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "osc", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Relays: c.Relays, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Env is what an osc is opened with.
type Env struct {
	mca.Env
	// Arena is the sealed memfd that holds all the memory which MPI allocates for
	// this rank. It belongs to the framework, and outlives the module.
	Arena *os.File
	// Engine completes a carrier's requests. A module that has a device to poll
	// adds a source to it; one that cannot go on calls its Fail.
	Engine *progress.Engine
}

// Module is an open osc. Its methods, and those that a Mapper or a Carrier adds, are
// called with the engine unlocked, from any goroutine.
type Module interface {
	// Addr is what peers need to reach this rank. It may hold any bytes.
	Addr() string
	// Close releases the module, with any region or context that is left. It is called
	// when no rank has an operation under way, or when the job has failed.
	Close() error
}

// Mapper hands over the arenas of its host, and has no part in the traffic. The rank
// maps them, and reaches all other memory by the kernel's copy or over btls.
type Mapper interface {
	Module
	// Arena returns a copy of the Env.Arena of another rank of this host, whatever
	// that rank's program is doing. The caller owns the file.
	Arena(ctx context.Context, peer mca.Peer) (*os.File, error)
}

// Carrier performs the operations of a window itself. Each window has a context, and
// two regions on each rank: its memory, and the words of its locks.
//
// A request names a rank, and a region that was imported from that rank. The rank
// may be this one, and the region is then one that was registered. Updates are atomic
// with each other, and need not be with the processor's own.
type Carrier interface {
	Module
	rma.Carrier
	// Register makes memory, which is not empty and may be Go's, a region that the
	// holders of key can reach. An error from [mca.Unavailable] leaves the window to
	// another component.
	Register(memory []byte) (region int, key string, err error)
	// Import returns a number for another rank's region of size bytes.
	Import(peer mca.Peer, key string, size int) (region int, err error)
	// Release frees a number from Register or Import, when no request needs it. The
	// numbers that are in use all differ, and are below 2³¹.
	Release(region int) error
}

// OpenChecked opens c, and holds it to the kind of module that it has promised. It is
// for the framework; components have no need of it.
func (c Component) OpenChecked(env Env) (Module, error) {
	m, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	_, maps := m.(Mapper)
	_, carries := m.(Carrier)
	if c.Relays && !carries || !c.Relays && !maps {
		wrong := errkey.BadFrame.Errorf("%w: an osc's module must be a Carrier if the component relays, and otherwise a Mapper", mca.ErrProtocol)
		return nil, errors.Join(wrong, m.Close())
	}
	return m, nil
}
