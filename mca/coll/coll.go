// Package coll is the contract of the components that plan collectives.
//
// A component moves no data. Asked about one [Shape] of call, it hands over a
// [Plan]: the sends, receives, copies and reductions of blocks that one rank must
// make. The rank checks the plan, caches it, and runs it on its own engine, with
// the program's datatype and operation, in the blocking, non-blocking and
// persistent forms. So a component costs nothing for each call, wherever it runs.
//
// For each call the components are asked by falling priority, and the first that
// does not decline serves it. All ranks must come to the same one.
package coll

import (
	"cmp"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Component describes a coll.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of coll_NAME_priority
	Needs    mca.Needs
	Params   []params.Decl
	// Open declines by returning an error from [mca.Unavailable], on all ranks alike.
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "coll", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Env is what a coll is opened with.
type Env = mca.Env

// Module is an open coll. A [Planner] is one.
type Module interface {
	// Plan returns the plan of a rank for a call of that size, or one that declines.
	// The answer may depend on nothing but its arguments and the parameters, and the
	// shape need not be of this job. Calls come one at a time, and the rank waits for
	// each. An error ends the job.
	Plan(shape Shape, size int) (*Plan, error)
	Close() error
}

// Planner is a module that lays out each plan with a [Builder]. It returns false
// to leave the call to the next component.
type Planner func(*Builder) bool

// Plan is that of [Module].
func (f Planner) Plan(shape Shape, size int) (*Plan, error) {
	b := newBuilder(shape, size)
	return b.finish(f(b))
}

// Close has nothing to do.
func (Planner) Close() error { return nil }

// Open is a [Component.Open] for a planner that has no parameters.
func (f Planner) Open(Env) (Module, error) { return f, nil }
