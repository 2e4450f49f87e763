// Sort sorts random keys that are spread over the ranks, by regular sampling: the
// ranks agree on splitters, and one Alltoallv takes each key to its owner. They
// then check that the keys are in order, and that none was lost.
//
//	mcarun -n 4 sort [-keys 10000000]
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gomca/gomca/mpi"
)

var total = flag.Int("keys", 10_000_000, "keys on all ranks together")

func main() { mpi.Main(run) }

func run(world *mpi.Comm) error {
	flag.Parse()
	if *total < 0 || *total/world.Size() > 1<<30 {
		return errors.New("want 0 -keys or more, and at most 2^30 for each rank")
	}
	rng := rand.New(rand.NewPCG(1, uint64(world.Rank())))
	keys := make([]uint64, (*total+world.Rank())/world.Size())
	for i := range keys {
		keys[i] = rng.Uint64() >> rng.IntN(8) // skewed, so that even ranges would not do
	}
	before, err := fingerprint(world, keys)
	if err != nil {
		return err
	}
	start := time.Now()
	keys, err = sampleSort(world, keys)
	if err != nil {
		return err
	}
	after, err := fingerprint(world, keys)
	if err != nil {
		return err
	}
	elapsed := time.Since(start).Round(time.Millisecond)
	if after != before {
		return errors.New("the keys have changed")
	}
	if err := checkOrder(world, keys); err != nil {
		return err
	}
	most := []int{len(keys)}
	if err := mpi.Reduce(world, most, most, mpi.Max, 0); err != nil || world.Rank() != 0 {
		return err
	}
	fmt.Printf("sorted %d keys in %v on %d ranks; the fullest holds %d\n", after[0], elapsed, world.Size(), most[0])
	return nil
}

// sampleSort returns this rank's share, which comes after that of each lower rank.
func sampleSort(c *mpi.Comm, keys []uint64) ([]uint64, error) {
	slices.Sort(keys)
	const samplesEach = 64
	mine, samples := make([]uint64, samplesEach), make([]uint64, samplesEach*c.Size())
	for i := 0; i < samplesEach && len(keys) > 0; i++ {
		mine[i] = keys[i*len(keys)/samplesEach]
	}
	if err := mpi.Allgather(c, mine, samples); err != nil {
		return nil, err
	}
	slices.Sort(samples)

	sendCounts, recvCounts, rest := make([]int, c.Size()), make([]int, c.Size()), keys
	for rank := range c.Size() - 1 {
		sendCounts[rank], _ = slices.BinarySearch(rest, samples[(rank+1)*samplesEach])
		rest = rest[sendCounts[rank]:]
	}
	sendCounts[c.Size()-1] = len(rest)
	if err := mpi.Alltoall(c, sendCounts, recvCounts); err != nil {
		return nil, err
	}
	size := 0
	for _, count := range recvCounts {
		size += count
	}
	share := make([]uint64, size)
	if err := mpi.Alltoallv(c, keys, sendCounts, nil, share, recvCounts, nil); err != nil {
		return nil, err
	}
	return mergeRuns(share, recvCounts), nil
}

// mergeRuns sorts keys that are sorted runs of those lengths.
func mergeRuns(keys []uint64, lengths []int) []uint64 {
	if len(lengths) == 1 {
		return keys
	}
	half, split := len(lengths)/2, 0
	for _, length := range lengths[:half] {
		split += length
	}
	a, b := mergeRuns(keys[:split], lengths[:half]), mergeRuns(keys[split:], lengths[half:])
	merged := make([]uint64, 0, len(keys))
	for len(a) > 0 && len(b) > 0 {
		if a[0] <= b[0] {
			merged, a = append(merged, a[0]), a[1:]
		} else {
			merged, b = append(merged, b[0]), b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// fingerprint counts and sums all ranks' keys, whatever their order.
func fingerprint(c *mpi.Comm, keys []uint64) ([2]uint64, error) {
	sums := [2]uint64{uint64(len(keys))}
	for _, key := range keys {
		sums[1] += key * (key | 1)
	}
	err := mpi.Allreduce(c, sums[:], sums[:], mpi.Sum)
	return sums, err
}

func checkOrder(c *mpi.Comm, keys []uint64) error {
	highest, below := []uint64{0}, []uint64{0}
	if len(keys) > 0 {
		highest[0] = keys[len(keys)-1]
	}
	if err := mpi.Exscan(c, highest, below, mpi.Max); err != nil {
		return err
	}
	if !slices.IsSorted(keys) || len(keys) > 0 && keys[0] < below[0] {
		return errors.New("the keys are out of order")
	}
	return nil
}
