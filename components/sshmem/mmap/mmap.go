// Package mmap is the sshmem whose memory is a file without a name, which any spml can
// share or register. Pages are committed as they are touched.
package mmap

import (
	"os"

	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/sshmem"
)

// Component is sshmem/mmap.
var Component = sshmem.Component{
	Name: "mmap", Priority: 40,
	Open: func(sshmem.Env) (sshmem.Module, error) { return module{}, nil },
}

type module struct{}

func (module) Create(size int) (*os.File, error) { return shm.Create("gomca-symmetric", int64(size)) }

func (module) Close() error { return nil }
