package kernel

import (
	"math"

	"github.com/gomca/gomca/mpi"
)

const (
	minSide = 32
	sweeps  = 20 // over the grid in an iteration, which starts afresh
)

// grid is a square of float64, of the task's size, with a border of zeros. A
// rank holds a strip of its rows between two halo rows.
type grid struct {
	*task
	side, width  int // cells in a row, without and with the border
	first, rows  int
	above, below int
	halos        [4]mpi.Request
}

func (t *task) grid() *grid {
	rank, size := t.world.Rank(), t.world.Size()
	side := max(minSide, size, int(math.Sqrt(float64(t.bytes/word))))
	g := &grid{task: t, side: side, width: side + 2, first: side * rank / size, above: rank - 1, below: rank + 1}
	g.rows = side*(rank+1)/size - g.first
	if g.above < 0 {
		g.above = mpi.ProcNull
	}
	if g.below == size {
		g.below = mpi.ProcNull
	}
	return g
}

// field returns a strip that holds f of each cell's place, counted from 1.
func (g *grid) field(f func(x, y int) float64) []float64 {
	u := buffer[float64](g.task, (g.rows+2)*g.width)
	for y := 1; y <= g.rows; y++ {
		for x := 1; x <= g.side; x++ {
			g.row(u, y)[x] = f(x, g.first+y)
		}
	}
	return u
}

func zero(int, int) float64 { return 0 }

func (g *grid) row(u []float64, y int) []float64 { return u[y*g.width:][:g.width] }

// inner returns a strip without its halos.
func (g *grid) inner(u []float64) []float64 { return u[g.width : (g.rows+1)*g.width] }

// stencil fills u's halos, then sets each cell of v from u's cell and its four neighbours.
func (g *grid) stencil(v, u []float64, own, neighbours float64) error {
	g.halos = [4]mpi.Request{
		mpi.Irecv(g.world, g.row(u, 0), g.above, 0), mpi.Irecv(g.world, g.row(u, g.rows+1), g.below, 0),
		mpi.Isend(g.world, g.row(u, 1), g.above, 0), mpi.Isend(g.world, g.row(u, g.rows), g.below, 0),
	}
	err := mpi.WaitAll(g.halos[:]...)
	for y := 1; y <= g.rows; y++ {
		stencilRow(g.row(v, y)[1:g.side+1], g.row(u, y-1), g.row(u, y), g.row(u, y+1), own, neighbours)
	}
	return err
}

func stencilRow(to, above, here, below []float64, own, neighbours float64) {
	n := len(to)
	north, south, west, centre, east := above[1:][:n], below[1:][:n], here[:n], here[1:][:n], here[2:][:n]
	for x := range to {
		to[x] = own*centre[x] + neighbours*(north[x]+south[x]+west[x]+east[x])
	}
}

// openHeat times a step of the heat equation. It starts from a sine wave, which
// keeps its shape and fades at a known rate.
func openHeat(t *task) loop {
	g := t.grid()
	angle := math.Pi / float64(g.side+1)
	wave := g.field(func(x, y int) float64 { return math.Sin(angle*float64(x)) * math.Sin(angle*float64(y)) })
	u, v := g.field(zero), g.field(zero)
	run := func(n int) (err error) {
		for step := 0; step < n*sweeps && err == nil; step++ {
			if step%sweeps == 0 {
				copy(u, wave)
			}
			err = g.stencil(v, u, 0.2, 0.2)
			u, v = v, u
		}
		return err
	}
	verify := func() error {
		fade := math.Pow(0.2+0.8*math.Cos(angle), sweeps)
		for i, start := range g.inner(wave) {
			if !near(g.inner(u)[i], fade*start) {
				return errResult
			}
		}
		return nil
	}
	return loop{run, verify, sweeps}
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9*math.Abs(want) }

// solver is conjugate gradients for Poisson's equation, Ax = b.
type solver struct {
	*grid
	b, x, r, p, q []float64
	rr            float64 // the square of the residual r
	sum           [1]float64
}

// openCG times a step of the solver: a halo exchange and two sums.
func openCG(t *task) loop {
	g := t.grid()
	b := g.field(func(x, y int) float64 { return float64(1 + x*y%7) })
	s := &solver{grid: g, b: b, x: g.field(zero), r: g.field(zero), p: g.field(zero), q: g.field(zero)}
	return loop{s.run, s.verify, sweeps}
}

func (s *solver) dot(u, v []float64) (float64, error) {
	u, sum := s.inner(u), 0.0
	for i, value := range s.inner(v)[:len(u)] {
		sum += u[i] * value
	}
	s.sum[0] = sum
	err := mpi.Allreduce(s.world, s.sum[:], s.sum[:], mpi.Sum)
	return s.sum[0], err
}

// add sets to = u + a*v.
func (s *solver) add(to, u []float64, a float64, v []float64) {
	to = s.inner(to)
	u, v = s.inner(u)[:len(to)], s.inner(v)[:len(to)]
	for i := range to {
		to[i] = u[i] + a*v[i]
	}
}

func (s *solver) run(n int) (err error) {
	for ; n > 0 && err == nil; n-- {
		clear(s.x)
		copy(s.r, s.b)
		copy(s.p, s.b)
		s.rr, err = s.dot(s.r, s.r)
		for step := 0; step < sweeps && err == nil; step++ {
			err = s.step()
		}
	}
	return err
}

func (s *solver) step() error {
	if err := s.stencil(s.q, s.p, 4, -1); err != nil {
		return err
	}
	pq, err := s.dot(s.p, s.q)
	if err != nil {
		return err
	}
	before := s.rr
	s.add(s.x, s.x, before/pq, s.p)
	s.add(s.r, s.r, -before/pq, s.q)
	s.rr, err = s.dot(s.r, s.r)
	s.add(s.p, s.r, s.rr/before, s.p)
	return err
}

// verify holds the residual that the steps kept to the true one, b - Ax.
func (s *solver) verify() error {
	if err := s.stencil(s.q, s.x, 4, -1); err != nil {
		return err
	}
	s.add(s.q, s.b, -1, s.q)
	rr, err := s.dot(s.q, s.q)
	if err == nil && !near(rr, s.rr) {
		return errResult
	}
	return err
}
