// Package sshmem is the contract of the components that give OpenSHMEM its symmetric
// memory. A job has one, and opens it only if it uses OpenSHMEM.
//
// The component makes a file, which the rank maps as its segment. One that is linked may
// then have a library allocate the heap, in the place of the file's first pages.
package sshmem

import (
	"cmp"
	"os"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Env is what an sshmem is opened with.
type Env = mca.Env

// Component describes an sshmem.
type Component struct {
	Name     string
	Version  string
	Aliases  []string
	Priority int // from 0 to 100; the default of sshmem_NAME_priority
	Needs    mca.Needs
	Params   []params.Decl
	// Open declines by returning an error from [mca.Unavailable].
	Open func(Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{
		Framework: "sshmem", Name: c.Name, Version: cmp.Or(c.Version, mca.Version), Aliases: c.Aliases,
		Priority: c.Priority, Needs: c.Needs, Params: params.Specs(c.Params...),
	}
}

// Module is an open sshmem.
type Module interface {
	// Create is called once. It returns a memfd of size zeroed bytes that is sealed
	// against shrinking, as [shm.Create] makes. The caller owns the file.
	Create(size int) (*os.File, error)
	// Close follows at once, unless the module is an Allocator. The memory stays.
	Close() error
}

// Allocator is a module whose library allocates the heap. Peers cannot find that in the
// file, so it works only with the linked spml of its own name, which is given the module.
type Allocator interface {
	Module
	// Allocate maps zeroed memory in the place of heap, which is whole pages or empty. That
	// memory lasts as long as the process.
	Allocate(heap []byte) error
}
