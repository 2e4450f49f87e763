//go:build ucx && cgo

// Package ucx is the sshmem whose heap UCX allocates, for spml/ucx. It runs only linked:
// importing it links both into a program. It needs the build tag ucx.
package ucx

import (
	"errors"

	"github.com/gomca/gomca/components/internal/ucx"
	_ "github.com/gomca/gomca/components/spml/ucx" // links it
	"github.com/gomca/gomca/components/sshmem/mmap"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/mca/sshmem"
	"github.com/gomca/gomca/params"
)

var deviceSize = params.Size("device_size", 1<<10,
	"Memory of the network card that each PE takes, for objects with the hint SHMEM_MALLOC_ATOMICS_REMOTE. The PEs of a host share a few hundred KiB at most.",
	params.Range(0, spml.MaxDeviceMemory), params.Level(5))

// Component is sshmem/ucx.
var Component = sshmem.Component{
	Name: "ucx", Priority: 100, Needs: mca.Needs{ByName: true},
	Params: []params.Decl{ucx.LibraryPath, deviceSize},
	Open:   open,
}

func init() { mca.Link(Component) }

type module struct {
	sshmem.Module // makes the file, for the program's variables
	*ucx.Heap
}

func open(env sshmem.Env) (sshmem.Module, error) {
	files, err := mmap.Component.Open(env)
	if err != nil {
		return nil, err
	}
	heap, err := ucx.OpenHeap(env, deviceSize.Get(env.Params))
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	return module{files, heap}, nil
}

func (m module) Close() error { return errors.Join(m.Heap.Close(), m.Module.Close()) }
