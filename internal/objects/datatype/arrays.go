package datatype

import (
	"fmt"

	"github.com/gomca/gomca/internal/runtime/core"
)

// These constants have the numbers of MPI's standard ABI.
const (
	// OrderC has the last index change fastest, and OrderFortran the first.
	OrderC       = 12
	OrderFortran = 15

	// The ways to distribute a dimension.
	DistributeNone   = 16
	DistributeBlock  = 17
	DistributeCyclic = 18
	// DefaultBlock, as a block size, asks for the usual one of a distribution.
	DefaultBlock = 19
	// BlockOf19 is the block size 19, which other ABIs can ask for.
	BlockOf19 = -1<<31 + 19
)

// Subarray returns a box of subsizes items, from starts on, in an array of sizes.
// Its extent is that of the whole array.
func Subarray(sizes, subsizes, starts []int, order int, old *Type) (*Type, error) {
	if err := checkDimensions(order, sizes, subsizes, starts); err != nil {
		return nil, err
	}
	for i, size := range sizes {
		if min(size, subsizes[i], starts[i]) < 0 || starts[i] > size-subsizes[i] {
			return nil, fmt.Errorf("%w: a box of %v from %v does not lie in an array of %v", core.ErrArg, subsizes, starts, sizes)
		}
	}
	r := BySubarray.of(old, ints(len(sizes)), counts(sizes...), counts(subsizes...), counts(starts...), ints(order))
	return slice(sizes, order, old, r, func(dim int, row typemap, step int) typemap {
		return row.repeat(subsizes[dim], step).shift(starts[dim], step)
	})
}

func checkDimensions(order int, sizes []int, others ...[]int) error {
	if order != OrderC && order != OrderFortran {
		return fmt.Errorf("%w: %d is no array order", core.ErrArg, order)
	}
	if len(sizes) == 0 {
		return fmt.Errorf("%w: the array has no dimensions", core.ErrArg)
	}
	for _, other := range others {
		if len(other) != len(sizes) {
			return fmt.Errorf("%w: %v does not have the %d dimensions of %v", core.ErrArg, other, len(sizes), sizes)
		}
	}
	return nil
}

// slice has choose pick rows, which are step bytes apart, in each dimension from
// the fastest on.
func slice(sizes []int, order int, old *Type, r recipe, choose func(dim int, row typemap, step int) typemap) (*Type, error) {
	m, step := old.typemap, old.extent
	for dim := range sizes {
		if order == OrderC {
			dim = len(sizes) - 1 - dim
		}
		m = choose(dim, m, step)
		step = m.mul(step, sizes[dim])
	}
	return derive(m.resize(0, step), r, member{old, m.size / max(old.size, 1)})
}

// Darray returns one rank's share of an array of sizes, dealt in blocks over a
// grid of that many ranks. Its extent is that of the whole array.
func Darray(ranks, rank int, sizes, distributions, blocks, grid []int, order int, old *Type) (*Type, error) {
	if err := checkDimensions(order, sizes, distributions, blocks, grid); err != nil {
		return nil, err
	}
	if rank < 0 || rank >= ranks {
		return nil, fmt.Errorf("%w %d: the array is spread over %d", core.ErrRank, rank, ranks)
	}
	axes, after := make([]axis, len(sizes)), ranks
	for i := range axes {
		if grid[i] < 1 || after%grid[i] != 0 || i == len(grid)-1 && after != grid[i] {
			return nil, fmt.Errorf("%w: the grid %v does not have %d ranks", core.ErrArg, grid, ranks)
		}
		after /= grid[i]
		axes[i] = axis{size: sizes[i], block: blocks[i], ranks: grid[i], coord: rank / after % grid[i]}
		if err := axes[i].resolve(distributions[i]); err != nil {
			return nil, fmt.Errorf("%w: dimension %d: %w", core.ErrArg, i, err)
		}
	}
	r := ByDarray.of(old, ints(ranks, rank, len(sizes)), counts(sizes...), ints(distributions...), ints(blocks...), ints(grid...), ints(order))
	return slice(sizes, order, old, r, func(dim int, row typemap, step int) typemap { return axes[dim].share(row, step) })
}

// axis is one dimension of a distributed array: its size rows go to the ranks in turn, a block at a time.
type axis struct{ size, block, ranks, coord int }

// resolve checks the axis, and fixes its block: every distribution is a cyclic one.
func (d *axis) resolve(distribution int) error {
	even := (d.size-1)/d.ranks + 1
	switch {
	case d.size < 1:
		return fmt.Errorf("its size is %d", d.size)
	case distribution == DistributeNone && d.ranks > 1:
		return fmt.Errorf("it is not distributed, but has %d ranks", d.ranks)
	case distribution == DistributeNone, distribution == DistributeBlock && d.block == DefaultBlock:
		d.block = even
	case distribution != DistributeBlock && distribution != DistributeCyclic:
		return fmt.Errorf("%d is no distribution", distribution)
	case d.block == DefaultBlock:
		d.block = 1
	case d.block == BlockOf19 && (distribution == DistributeCyclic || even <= 19):
		d.block = 19
	case d.block < 1 || distribution == DistributeBlock && d.block < even:
		return fmt.Errorf("blocks of %d on %d ranks do not cover %d items", d.block, d.ranks, d.size)
	}
	return nil
}

func (d *axis) share(row typemap, step int) typemap {
	whole, rest := d.size/d.block, d.size%d.block
	mine := (whole + d.ranks - 1 - d.coord) / d.ranks
	var s sequence
	if mine > 0 {
		block := row.repeat(d.block, step)
		round := block.mul(block.mul(d.block, d.ranks), step)
		s.append(block.repeat(mine, round).shift(d.coord*d.block, step))
	}
	if whole%d.ranks == d.coord {
		s.append(row.repeat(rest, step).shift(whole*d.block, step))
	}
	s.overflow = s.overflow || row.overflow
	return s.join()
}
