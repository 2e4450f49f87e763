package mpi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/observe"
)

// Each of these collectives is two: one for the lengths of the blocks, and one for the blocks.
// A rank that cannot give its blocks takes part in both, so that the others fail and do not wait.

// failedBlock stands in place of the length of a block that its rank cannot give.
const failedBlock = -1

// GatherValue returns, on root, the value of each rank. Other ranks get nil. It encodes as [SendValue] does.
func GatherValue[T any](c *Comm, value T, root int) ([]T, error) {
	defer observe.Begin().End()
	var out, in blocks[byte]
	if root != ProcNull && (root != Root || !c.IsInter()) {
		out = encodeEach([]T{value}, 1)
	}
	if c.isRoot(root) {
		in.lengths = make([]int, c.peers())
	}
	if err := Gather(c, out.lengths, in.lengths, root); err != nil {
		return nil, err
	}
	counts := in.makeRoom()
	return decodeEach[T](in, cmp.Or(Gatherv(c, out.data, in.data, counts, nil, root), out.err))
}

// AllgatherValue is a [GatherValue] to every rank.
func AllgatherValue[T any](c *Comm, value T) ([]T, error) {
	defer observe.Begin().End()
	out, in := encodeEach([]T{value}, 1), blocks[byte]{lengths: make([]int, c.peers())}
	if err := Allgather(c, out.lengths, in.lengths); err != nil {
		return nil, err
	}
	counts := in.makeRoom()
	return decodeEach[T](in, cmp.Or(Allgatherv(c, out.data, in.data, counts, nil), out.err))
}

// ScatterValue returns, on rank i, root's values[i]. Other ranks ignore values. It encodes as [SendValue] does.
func ScatterValue[T any](c *Comm, values []T, root int) (value T, err error) {
	defer observe.Begin().End()
	var out, in blocks[byte]
	if c.isRoot(root) {
		out = encodeEach(values, c.peers())
	}
	if root != ProcNull && (root != Root || !c.IsInter()) {
		in.lengths = make([]int, 1)
	}
	if err := Scatter(c, out.lengths, in.lengths, root); err != nil {
		return value, err
	}
	in.makeRoom()
	if err := cmp.Or(Scatterv(c, out.data, out.counts(), nil, in.data, root), out.err); err != nil || in.lengths == nil {
		return value, err
	}
	if in.err != nil {
		return value, fmt.Errorf("%w: the call failed on the root", ErrArg)
	}
	err = decode(in.data, &value)
	return value, err
}

// AlltoallValue sends values[i] to rank i, and returns what each rank has sent to this one.
// It encodes as [SendValue] does.
func AlltoallValue[T any](c *Comm, values []T) ([]T, error) {
	defer observe.Begin().End()
	return decodeEach[T](encodeEach(values, c.peers()).exchange(c))
}

// AlltoallSlices sends send[i] to rank i, and returns what each rank has sent to this one.
// It is an [Alltoallv] that finds its own counts. The results are parts of one new array.
func AlltoallSlices[T any](c *Comm, send [][]T) ([][]T, error) {
	defer observe.Begin().End()
	in, err := joinBlocks(send, c.peers()).exchange(c)
	err = cmp.Or(err, in.err)
	if err != nil {
		return nil, err
	}
	return in.split(), nil
}

// peers is the number of ranks that a collective exchanges with.
func (c *Comm) peers() int { return cmp.Or(c.RemoteSize(), c.Size()) }

func (c *Comm) isRoot(root int) bool {
	if c.IsInter() {
		return root == Root
	}
	return root == c.Rank()
}

// blocks follow one another in data, one for each rank.
type blocks[T any] struct {
	data    []T
	lengths []int
	err     error // why some lengths are failedBlock
}

func failedBlocks[T any](n int, err error) blocks[T] {
	return blocks[T]{lengths: slices.Repeat([]int{failedBlock}, n), err: err}
}

// joinBlocks needs n parts.
func joinBlocks[T any](parts [][]T, n int) blocks[T] {
	if len(parts) != n {
		return failedBlocks[T](n, fmt.Errorf("%w: there are %d values for %d ranks", ErrCount, len(parts), n))
	}
	b := blocks[T]{data: slices.Concat(parts...), lengths: make([]int, n)}
	for i, part := range parts {
		b.lengths[i] = len(part)
	}
	return b
}

func encodeEach[T any](values []T, n int) blocks[byte] {
	parts := make([][]byte, len(values))
	for i, value := range values {
		encoded := encode(value)
		if encoded.err != nil {
			return failedBlocks[byte](n, encoded.err)
		}
		parts[i] = encoded.buffer.Bytes
	}
	return joinBlocks(parts, n)
}

// counts are the lengths, with nothing for a block that has failed.
func (b blocks[T]) counts() []int {
	counts := slices.Clone(b.lengths)
	for i := range counts {
		counts[i] = max(counts[i], 0)
	}
	return counts
}

// makeRoom follows the arrival of the lengths, and returns the counts.
func (b *blocks[T]) makeRoom() []int {
	if rank := slices.Index(b.lengths, failedBlock); rank >= 0 {
		b.err = fmt.Errorf("%w: the call failed on rank %d", ErrArg, rank)
	}
	counts, total := b.counts(), 0
	for _, count := range counts {
		total += count
	}
	b.data = make([]T, total)
	return counts
}

func (b blocks[T]) exchange(c *Comm) (in blocks[T], err error) {
	in.lengths = make([]int, len(b.lengths))
	if err := Alltoall(c, b.lengths, in.lengths); err != nil {
		return in, err
	}
	counts := in.makeRoom()
	return in, cmp.Or(Alltoallv(c, b.data, b.counts(), nil, in.data, counts, nil), b.err)
}

func (b blocks[T]) split() [][]T {
	parts, rest := make([][]T, len(b.lengths)), b.data
	for i, length := range b.lengths {
		parts[i], rest = rest[:length:length], rest[length:]
	}
	return parts
}

// decodeEach follows a collective that has ended with err.
func decodeEach[T any](in blocks[byte], err error) ([]T, error) {
	err = cmp.Or(err, in.err)
	if err != nil || in.lengths == nil {
		return nil, err
	}
	values := make([]T, len(in.lengths))
	for rank, data := range in.split() {
		if err := decode(data, &values[rank]); err != nil {
			return nil, fmt.Errorf("from rank %d: %w", rank, err)
		}
	}
	return values, nil
}
