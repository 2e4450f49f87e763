package mpi

//go:generate go run ../internal/coll/gen

import (
	"fmt"

	"github.com/gomca/gomca/internal/coll"
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca"
)

// Root is the root that the root itself names in a collective of an
// intercommunicator. The other ranks of its side name [ProcNull], and those of
// the other side name its rank.
const Root = coll.Root

func (c *Comm) collective() *coll.Comm { return c.inner().Collective() }

func (c *Comm) prepare(call *coll.Call) (*Persistent, error) {
	p, err := c.collective().Prepare(call)
	return (*Persistent)(p), err
}

func bufferOf[T any](s []T) mca.Buffer { return mca.Buffer{Bytes: elem.Bytes(s)} }

func blocksOf[T any](counts, displs []int) coll.Blocks {
	return coll.Blocks{Counts: counts, Displs: displs, Unit: elem.Size[T]()}
}

func elementFault[T any]() error {
	if elem.Plain[T]() {
		return nil
	}
	return pointerError[T]()
}

func viewBlocks(views []View) coll.Blocks {
	parts := make([]mca.Buffer, len(views))
	for i, v := range views {
		parts[i] = v.buffer
	}
	return coll.Blocks{Parts: parts}
}

func viewFault(send, recv []View) error {
	for side, views := range [...][]View{send, recv} {
		for i, v := range views {
			if v.err != nil {
				return fmt.Errorf("%s[%d]: %w", [...]string{"send", "recv"}[side], i, v.err)
			}
		}
	}
	return nil
}
