package main

import "github.com/gomca/gomca/mpi"

// tile is one rank's part of the square. Its vectors have a border of one cell,
// which in the input holds the neighbours' edges, and elsewhere stays 0.
type tile struct {
	grid        *mpi.Comm
	size        int    // of the square
	first, dims [2]int // the tile's corner, and its rows and columns
	width       int    // of a row with its border
	input       []float64
	halos       []*mpi.Persistent
	requests    []mpi.Request
	sum         [1]float64
}

func newTile(grid *mpi.Comm, size int) (*tile, error) {
	ranks, _, place, err := grid.CartGet()
	if err != nil {
		return nil, err
	}
	t := &tile{grid: grid, size: size}
	for d := range t.dims {
		t.first[d] = size * place[d] / ranks[d]
		t.dims[d] = size*(place[d]+1)/ranks[d] - t.first[d]
	}
	t.width = t.dims[1] + 2
	t.input = t.vector()
	for d, last := range t.dims {
		before, after, err := grid.CartShift(d, 1)
		if err != nil {
			return nil, err
		}
		for _, side := range []struct{ rank, edge, border int }{{before, 1, 0}, {after, last, last + 1}} {
			recv, err := t.line(d, side.border).RecvInit(grid, side.rank, 0)
			if err != nil {
				return nil, err
			}
			send, err := t.line(d, side.edge).SendInit(grid, side.rank, 0)
			if err != nil {
				return nil, err
			}
			t.halos = append(t.halos, recv, send)
		}
	}
	t.requests = make([]mpi.Request, len(t.halos))
	return t, nil
}

// line views a row of the input, in dimension 0, or a column.
func (t *tile) line(dim, index int) mpi.View {
	if dim == 0 {
		return mpi.ViewOf(t.input[index*t.width+1:][:t.dims[1]])
	}
	return mpi.Strided(t.input[t.width+index:], t.dims[0], 1, t.width)
}

func (t *tile) vector() []float64 { return make([]float64, (t.dims[0]+2)*t.width) }

// rowSpans yields the indices at which each row begins and ends.
func (t *tile) rowSpans(yield func(first, end int) bool) {
	for row := 1; row <= t.dims[0] && yield(row*t.width+1, (row+1)*t.width-1); row++ {
	}
}

// sample evaluates a function of the unit square.
func (t *tile) sample(f func(x, y float64) float64) []float64 {
	v, step := t.vector(), 1/float64(t.size+1)
	for first, end := range t.rowSpans {
		for i := first; i < end; i++ {
			v[i] = f(float64(t.first[1]+i%t.width)*step, float64(t.first[0]+i/t.width)*step)
		}
	}
	return v
}

// multiply applies the five-point Laplacian to the input.
func (t *tile) multiply(out []float64) error {
	for i, halo := range t.halos {
		t.requests[i] = halo.Start()
	}
	if err := mpi.WaitAll(t.requests...); err != nil {
		return err
	}
	in := t.input
	for first, end := range t.rowSpans {
		for i := first; i < end; i++ {
			out[i] = 4*in[i] - in[i-1] - in[i+1] - in[i-t.width] - in[i+t.width]
		}
	}
	return nil
}

// dot is the product of whole vectors, of which b has a border of 0.
func (t *tile) dot(a, b []float64) (float64, error) {
	sum := 0.0
	for i := range a {
		sum += a[i] * b[i]
	}
	t.sum[0] = sum
	err := mpi.Allreduce(t.grid, t.sum[:], t.sum[:], mpi.Sum)
	return t.sum[0], err
}
