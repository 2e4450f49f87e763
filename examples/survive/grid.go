package main

import (
	"slices"

	"github.com/gomca/gomca/mpi"
)

// grid is the whole square with its boundary, of which the top is hot. Between
// checkpoints, a rank keeps only its own rows up to date.
type grid struct {
	step, size int
	cells      []float64
}

func newGrid(size int) *grid {
	g := &grid{size: size, cells: make([]float64, (size+2)*(size+2))}
	for i := range g.row(0) {
		g.cells[i] = 100
	}
	return g
}

func (g *grid) clone() *grid { return &grid{g.step, g.size, slices.Clone(g.cells)} }

func (g *grid) row(i int) []float64 { return g.rows(i, i+1) }

func (g *grid) rows(first, end int) []float64 { return g.cells[first*(g.size+2) : end*(g.size+2)] }

// strip is the rows of a rank.
func (g *grid) strip(c *mpi.Comm, rank int) (first, end int) {
	return 1 + g.size*rank/c.Size(), 1 + g.size*(rank+1)/c.Size()
}

// relax takes one step, into next.
func (g *grid) relax(c *mpi.Comm, next *grid) error {
	first, end := g.strip(c, c.Rank())
	above, below := c.Rank()-1, c.Rank()+1
	if above < 0 {
		above = mpi.ProcNull
	}
	if below == c.Size() {
		below = mpi.ProcNull
	}
	err := mpi.WaitAll(mpi.Irecv(c, g.row(first-1), above, 0), mpi.Irecv(c, g.row(end), below, 0),
		mpi.Isend(c, g.row(first), above, 0), mpi.Isend(c, g.row(end-1), below, 0))
	for i := first; i < end; i++ {
		up, here, down, out := g.row(i-1), g.row(i), g.row(i+1), next.row(i)
		for j := 1; j <= g.size; j++ {
			out[j] = (up[j] + down[j] + here[j-1] + here[j+1]) / 4
		}
	}
	next.step = g.step + 1
	return err
}

// gather brings every row up to date.
func (g *grid) gather(c *mpi.Comm) error {
	for rank := range c.Size() {
		if err := mpi.Bcast(c, g.rows(g.strip(c, rank)), rank); err != nil {
			return err
		}
	}
	return nil
}

// share gives every rank the latest of their checkpoints. A failure leaves g as it was.
func (g *grid) share(c *mpi.Comm) error {
	steps := make([]int, c.Size())
	if err := mpi.Allgather(c, []int{g.step}, steps); err != nil {
		return err
	}
	latest := g.clone()
	latest.step = slices.Max(steps)
	if err := mpi.Bcast(c, latest.cells, slices.Index(steps, latest.step)); err != nil {
		return err
	}
	*g = *latest
	return nil
}

func (g *grid) mean() (sum float64) {
	for _, cell := range g.rows(1, g.size+1) {
		sum += cell
	}
	return sum / float64(g.size*g.size)
}
