// Package bootstrap is the contract of a rank's connection to its launcher: how it
// learns its place in the job, meets the other ranks before there is any link, and
// ends the job. A process has one bootstrap, which is opened before all else.
package bootstrap

import (
	"cmp"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Env is what a bootstrap is opened with. Its Rank and Size are 0.
type Env = mca.Env

// Component describes a bootstrap.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of bootstrap_NAME_priority
	Needs    mca.Needs
	Params   []params.Decl
	// Open connects to the launcher. If the process was not started by one of its
	// kind, it declines by returning an error from [mca.Unavailable]. A plugin has
	// the rank's environment by then, but none of its descriptors.
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "bootstrap", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Place is a rank's place in its job.
type Place struct {
	Rank, Size int
	// Supervised means that the launcher acts on the death of any rank, and that a rank
	// can count its host's CPUs alone. Otherwise the ranks watch each other.
	Supervised bool
	// TimesOut means that the launcher may give up a Barrier to which a rank comes minutes
	// late. The ranks then wait for each other over their own links before they finalize.
	TimesOut bool
}

// Abort is a request to end the job.
type Abort struct {
	Status  int
	Message string
	// PeerLost says that the failure may be only the effect of another rank's end.
	PeerLost bool
}

// Module is an open bootstrap. Every rank calls Allgather and Barrier in the same
// order. Abort and Lost may be called from any goroutine at any time.
type Module interface {
	// Place never changes.
	Place() Place
	// Application returns the number of this rank's program among those of the job,
	// or -1 if that is not known, and how many ranks there is room for.
	Application() (number, universe int, err error)
	// Allgather publishes data of any length, and returns every rank's, by rank.
	Allgather(data []byte) ([][]byte, error)
	// Barrier returns once every rank has called it, however long that takes, but see
	// Place.TimesOut. A launcher that lets a job outlive a rank counts that rank as having called it.
	Barrier() error
	// Abort shows the message, itself or through the launcher, and asks for the job to
	// be ended. It reports whether the launcher has been asked. It is called at most
	// once, and the rank exits soon after.
	Abort(Abort) (asked bool)
	// Lost is closed if the launcher goes away before Close. It may be nil.
	Lost() <-chan struct{}
	// Close tells the launcher that the rank's exit is no failure. It waits for no other rank.
	Close() error
}
