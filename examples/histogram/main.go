// Command histogram counts random samples in bins that rank 0 holds. The ranks take
// batches of work from a counter in a window, and add their counts to another, so a
// quick rank does more and rank 0 serves nobody.
//
//	mcarun -n 4 histogram -samples 100000000
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/gomca/gomca/mpi"
)

var samples = flag.Int("samples", 10_000_000, "throws of 16 coins")

const (
	batch = 100_000
	// Rank 0's array has the counter, and then a bin for each number of heads.
	counter, firstBin, bins = 0, 1, 17
)

func main() { mpi.Main(run) }

func run(world *mpi.Comm) error {
	flag.Parse()
	length := 0
	if world.Rank() == 0 {
		length = firstBin + bins
	}
	w, err := mpi.AllocateWin[int](world, length)
	if err != nil {
		return err
	}
	if err := w.LockShared(0); err != nil {
		return err
	}
	if err := errors.Join(count(w), w.Unlock(0)); err != nil {
		return err
	}
	if err := w.Fence(); err != nil {
		return err
	}
	if world.Rank() == 0 {
		for heads, n := range w.Local()[firstBin:] {
			fmt.Printf("%2d heads: %d\n", heads, n)
		}
	}
	return w.Free()
}

func count(w mpi.Win[int]) error {
	counts := make([]int, bins)
	for {
		first, err := mpi.FetchAndOp(w, batch, 0, counter, mpi.Sum)
		if err != nil {
			return err
		}
		if first >= *samples {
			return mpi.Accumulate(w, counts, 0, firstBin, mpi.Sum)
		}
		random := rand.New(rand.NewPCG(uint64(first), 0))
		for range min(batch, *samples-first) {
			counts[bits.OnesCount16(uint16(random.Uint32()))]++
		}
	}
}
