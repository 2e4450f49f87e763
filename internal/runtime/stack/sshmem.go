package stack

import (
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/mca/sshmem"
	"github.com/gomca/gomca/registry"
)

// MakeSegment selects the sshmem, and maps a segment of size bytes at a multiple of align,
// for the life of the process. It begins with a heap of heapSize bytes.
func (st *Stack) MakeSegment(heapSize, size, align int) (own spml.Segment, err error) {
	chosen, err := registry.OpenBest(st.Selector, frameworks.SSHMEM, func(c sshmem.Component, env mca.Env) (sshmem.Module, error) {
		return c.Open(env)
	})
	if err != nil {
		return own, err
	}
	own.File, err = chosen.Module.Create(size)
	if err != nil {
		return own, err
	}
	checked, err := shm.Map(own.File, 0, size) // which refuses a file that could fault
	if err != nil {
		return own, fmt.Errorf("%s: %w", chosen, err)
	}
	if err := shm.Unmap(checked); err != nil {
		return own, err
	}
	own.Bytes, err = shm.MapAligned(own.File, size, align)
	allocator, allocates := chosen.Module.(sshmem.Allocator)
	if err != nil || !allocates {
		return own, errors.Join(err, chosen.Close())
	}
	own.Allocator = allocator
	if err := st.keepSPMLOf(chosen.Component); err != nil {
		return own, err
	}
	return own, allocator.Allocate(own.Bytes[:heapSize])
}

// keepSPMLOf rules out every spml that cannot reach an allocator's heap.
func (st *Stack) keepSPMLOf(allocator *registry.Component) error {
	candidates, err := st.Selector.Candidates(frameworks.SPML)
	for _, c := range candidates {
		if c.Name != allocator.Name || c.DataPath != registry.PathLinked {
			st.Selector.RuleOut(c, fmt.Sprintf("the heap of %s needs spml/%s, linked", allocator, allocator.Name))
		}
	}
	return err
}
