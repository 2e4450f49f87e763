// Heat solves the heat equation on a plate. Each rank owns a strip of rows, and
// swaps its edge rows with its neighbours at every step. Rank 0 then checks the
// result against a serial run, and draws it.
//
//	mcarun -n 4 heat [-width 480] [-height 300] [-steps 3000] [-o heat.png]
package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/gomca/gomca/mpi"
)

const (
	haloTag = iota
	resultTag
)

var (
	width  = flag.Int("width", 480, "cells in a row")
	height = flag.Int("height", 300, "rows")
	steps  = flag.Int("steps", 3000, "time steps")
	output = flag.String("o", "heat.png", "the `file` to draw")
)

func main() { mpi.Main(heat) }

func heat(world *mpi.Comm) error {
	flag.Parse()
	if *width < 3 || *height < 1 || *height > 1<<28 / *width || *steps < 0 {
		return errors.New("want a -width of 3 or more, a -height of 1 or more, at most 2^28 cells, and -steps of 0 or more")
	}
	p := plate{*width, *height}
	workers := min(world.Size(), p.height) // a strip has at least one row
	if world.Rank() >= workers {
		return nil
	}
	start := time.Now()
	mine := p.strip(p.share(world.Rank(), workers))
	if err := solve(world, workers, mine); err != nil {
		return err
	}
	if world.Rank() != 0 {
		return mpi.Send(world, mine.cells(), 0, resultTag)
	}
	whole := make([]float64, p.width*p.height)
	copy(whole, mine.cells())
	for rank := 1; rank < workers; rank++ {
		first, end := p.share(rank, workers)
		if _, err := mpi.Recv(world, whole[first*p.width:end*p.width], rank, resultTag); err != nil {
			return err
		}
	}
	fmt.Printf("%d steps on %d x %d cells took %v on %d ranks\n", *steps, p.width, p.height, since(start), workers)
	if err := check(p, whole); err != nil {
		return err
	}
	if err := p.draw(*output, whole); err != nil {
		return err
	}
	fmt.Println("wrote", *output)
	return nil
}

// solve works on the inner rows while the halos travel.
func solve(world *mpi.Comm, workers int, s *strip) error {
	above, below := world.Rank()-1, world.Rank()+1
	if above < 0 {
		above = mpi.ProcNull
	}
	if below == workers {
		below = mpi.ProcNull
	}
	for range *steps {
		halos := []mpi.Request{
			mpi.Irecv(world, s.row(s.first-1), above, haloTag),
			mpi.Irecv(world, s.row(s.end), below, haloTag),
			mpi.Isend(world, s.row(s.first), above, haloTag),
			mpi.Isend(world, s.row(s.end-1), below, haloTag),
		}
		s.diffuse(s.first+1, s.end-1)
		if err := mpi.WaitAll(halos...); err != nil {
			return err
		}
		s.diffuse(s.first, s.first+1)
		s.diffuse(s.end-1, s.end)
		s.advance()
	}
	return nil
}

// check does the same arithmetic on one rank, so it must give the same bits.
func check(p plate, parallel []float64) error {
	start := time.Now()
	serial := p.strip(0, p.height)
	for range *steps {
		serial.diffuse(0, p.height)
		serial.advance()
	}
	if !slices.Equal(parallel, serial.cells()) {
		return errors.New("the result differs from the serial run")
	}
	fmt.Printf("every cell matches a serial run, which took %v\n", since(start))
	return nil
}

func since(start time.Time) time.Duration { return time.Since(start).Round(time.Millisecond) }
