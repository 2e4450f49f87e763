// Checkpoint runs a simulation that can be stopped at any moment, and that goes on
// from its last checkpoint on any number of ranks. The simulation is a ring of
// cells, each of which mixes with the one before it at every step.
//
//	mcarun -n 4 checkpoint [-cells 1000000] [-steps 1000] [-every 100] [-o ring.checkpoint]
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"

	"github.com/gomca/gomca/mpi"
)

var (
	cells = flag.Int("cells", 1_000_000, "cells in the ring")
	steps = flag.Int("steps", 1000, "the step to stop at")
	every = flag.Int("every", 100, "steps between checkpoints")
	path  = flag.String("o", "ring.checkpoint", "the checkpoint `file`")
)

// state is one rank's part of the ring.
type state struct {
	step  int
	total int // cells on all ranks
	first int // the index of cells[0] among those
	cells []uint64
}

func main() { mpi.Main(simulate) }

func simulate(world *mpi.Comm) error {
	flag.Parse()
	if *cells < world.Size() || *cells > 1<<32 || *every < 1 {
		return errors.New("want -cells from the number of ranks up to 2^32, and -every of 1 or more")
	}
	s := newState(world, *cells)
	if err := s.load(world, *path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if world.Rank() == 0 {
		fmt.Printf("starting at step %d on %d ranks\n", s.step, world.Size())
	}
	for s.step < *steps {
		if err := s.advance(world); err != nil {
			return err
		}
		if s.step%*every == 0 || s.step == *steps {
			if err := s.save(world, *path); err != nil {
				return err
			}
		}
	}
	return s.report(world)
}

func newState(world *mpi.Comm, total int) *state {
	first, end := total*world.Rank()/world.Size(), total*(world.Rank()+1)/world.Size()
	s := &state{total: total, first: first, cells: make([]uint64, end-first)}
	for i := range s.cells {
		s.cells[i] = uint64(first + i)
	}
	return s
}

func (s *state) advance(world *mpi.Comm) error {
	next, previous := (world.Rank()+1)%world.Size(), (world.Rank()+world.Size()-1)%world.Size()
	halo := make([]uint64, 1)
	if err := mpi.WaitAll(mpi.Irecv(world, halo, previous, 0), mpi.Isend(world, s.cells[len(s.cells)-1:], next, 0)); err != nil {
		return err
	}
	before := halo[0]
	for i, cell := range s.cells {
		s.cells[i] = cell*31 + before ^ cell>>7
		before = cell
	}
	s.step++
	return nil
}

func (s *state) report(world *mpi.Comm) error {
	sum := []uint64{0}
	for _, cell := range s.cells {
		sum[0] += cell
	}
	err := mpi.Allreduce(world, sum, sum, mpi.Sum)
	if err == nil && world.Rank() == 0 {
		fmt.Printf("the sum at step %d is %#x\n", s.step, sum[0])
	}
	return err
}
