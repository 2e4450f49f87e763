// Package spml is the contract of the layer that gives OpenSHMEM its one-sided
// operations. A job has one spml, and opens it only if it uses OpenSHMEM.
//
// Each rank makes one segment of shared memory, of the same size on all, and a
// place is named by a rank and an offset. An spml gives access to the others'
// segments in one of two ways. It hands over those of its host, which the rank
// then maps, and leaves the rest to the framework, which reaches them over btls.
// Or it carries every operation itself.
//
// Allocation, teams, waiting and the checking of arguments are above it.
package spml

import (
	"cmp"
	"context"
	"os"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
)

// Component describes an spml.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of spml_NAME_priority
	// Relays must be set if, and only if, Start returns a Carrier.
	Relays bool
	Needs  mca.Needs
	Params []params.Decl
	// Open registers Env.Segment. It declines by returning an error from
	// [mca.Unavailable].
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "spml", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Relays: c.Relays, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Env is what an spml is opened with.
type Env struct {
	mca.Env
	Segment Segment
	// Engine completes a carrier's requests. A module that has a device to poll
	// adds a source to it; one that cannot go on calls its Fail.
	Engine *progress.Engine
}

// Segment is a rank's symmetric memory. It belongs to the framework, and
// outlives the module.
type Segment struct {
	File  *os.File // a sealed memfd
	Bytes []byte   // all of the file, mapped into this process
	// Allocator, if not nil, is the module of the sshmem that has put other memory in the
	// place of the heap. Only a linked spml of the same name is given such a segment.
	Allocator mca.Module
}

// Module is an open spml. Its methods are called with the engine unlocked.
type Module interface {
	// Addr is what peers need to reach this rank's segment, with its key if it has
	// one. It may hold any bytes.
	Addr() string
	// Start is called once. The job holds every rank if the component relays.
	// Otherwise it holds this rank and those with which it may share memory, and
	// the module is closed as soon as Start returns.
	Start(ctx context.Context, job mca.Job) (Access, error)
	// Close releases the module, with any context that is still open. A carrier is
	// closed when no rank has an operation under way, or when the job has failed.
	Close() error
}

// Access is the way to the peers' segments. Exactly one field is set.
type Access struct {
	// Segments has the file of each peer given to Start, in the same order, and nil
	// in this rank's place. Whoever receives the files owns them.
	Segments []*os.File
	// Carrier serves every rank, this one included.
	Carrier Carrier
}

// Adviser is a carrier that wants to know which parts of its rank's segment the program
// will use. Only a linked one is told.
type Adviser interface {
	// Allocated is called with the engine unlocked.
	Allocated(offset, size int) error
}

// DeviceCarrier is a carrier whose card lends memory to every rank alike. Requests name
// it by offsets from DeviceMemoryOffset beyond the end of the heap.
type DeviceCarrier interface {
	// DeviceMemory returns the addresses that stand for this rank's. It may be empty, and
	// the processor may be unable to touch it.
	DeviceMemory() []byte
}

// The offsets that a segment keeps for a card's memory.
const (
	DeviceMemoryOffset = 32 << 10
	MaxDeviceMemory    = 32 << 10
)
