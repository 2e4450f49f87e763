// Cg solves Poisson's equation on a square by conjugate gradients. The ranks form
// a grid, and each owns a tile. They swap its edges, columns too, through
// persistent requests on views, and sum their dot products with Allreduce.
//
//	mcarun -n 4 cg [-size 400] [-tolerance 1e-10]
package main

import (
	"flag"
	"fmt"
	"math"
	"time"

	"github.com/gomca/gomca/mpi"
)

var (
	size      = flag.Int("size", 400, "unknowns along a side")
	tolerance = flag.Float64("tolerance", 1e-10, "the relative residual at which to stop")
)

func main() { mpi.Main(run) }

// exact is the solution that the right-hand side is made from. It is 0 on the boundary.
func exact(x, y float64) float64 { return x * (1 - x) * y * (1 - y) * math.Exp(3*x*y) * 4 }

func run(world *mpi.Comm) error {
	flag.Parse()
	dims := []int{0, 0}
	if err := mpi.DimsCreate(world.Size(), dims); err != nil {
		return err
	}
	if *size < dims[0] || *size > 1<<14 || !(*tolerance > 0) {
		return fmt.Errorf("want a -size from %d to %d, and a -tolerance above 0", dims[0], 1<<14)
	}
	grid, err := world.CartCreate(dims, nil)
	if err != nil {
		return err
	}
	t, err := newTile(grid, *size)
	if err != nil {
		return err
	}
	want, b := t.sample(exact), t.vector()
	copy(t.input, want)
	if err := t.multiply(b); err != nil {
		return err
	}
	start := time.Now()
	x, steps, err := solve(t, b)
	if err != nil {
		return err
	}
	worst := []float64{0}
	for i := range x {
		worst[0] = max(worst[0], math.Abs(x[i]-want[i]))
	}
	if err := mpi.Reduce(grid, worst, worst, mpi.Max, 0); err != nil || grid.Rank() != 0 {
		return err
	}
	fmt.Printf("%d steps on %d x %d unknowns took %v on %d x %d ranks\n", steps, *size, *size, time.Since(start).Round(time.Millisecond), dims[0], dims[1])
	fmt.Printf("the largest error is %.1e\n", worst[0])
	return nil
}

// solve returns x such that Ax = b. It turns b into the residual.
func solve(t *tile, b []float64) (x []float64, steps int, err error) {
	x, r, p, ap := t.vector(), b, t.input, t.vector()
	copy(p, r)
	rr, err := t.dot(r, r)
	for goal := rr * *tolerance * *tolerance; err == nil && rr > goal; steps++ {
		if steps > 100**size {
			return nil, 0, fmt.Errorf("no convergence in %d steps: raise -tolerance", steps)
		}
		if err := t.multiply(ap); err != nil {
			return nil, 0, err
		}
		pap, err := t.dot(p, ap)
		if err != nil {
			return nil, 0, err
		}
		alpha, before := rr/pap, rr
		for first, end := range t.rowSpans {
			for i := first; i < end; i++ {
				x[i] += alpha * p[i]
				r[i] -= alpha * ap[i]
			}
		}
		rr, err = t.dot(r, r)
		if err != nil {
			return nil, 0, err
		}
		beta := rr / before
		for i := range p {
			p[i] = r[i] + beta*p[i]
		}
	}
	return x, steps, err
}
