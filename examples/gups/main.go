// Command gups measures updates to random places of a table that is spread over
// the PEs, in billions a second, and checks that none was lost.
//
//	mcarun -n 4 gups -table 22 -updates 4000000
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/gomca/gomca/shmem"
)

var (
	tableBits = flag.Uint("table", 20, "each PE holds 2 to this power of 8-byte words")
	updates   = flag.Int("updates", 1<<20, "updates that each PE makes")
)

func main() { shmem.Main(run) }

func run(w *shmem.World) error {
	flag.Parse()
	if *tableBits > 38 {
		return errors.New("-table is at most 38")
	}
	table, err := shmem.Alloc[uint64](w, 1<<*tableBits)
	if err != nil {
		return err
	}
	// Xor undoes itself, so a second pass leaves every word zero. The first also
	// makes the system commit the pages, so the second is the one to time.
	if _, err := update(w, table); err != nil {
		return err
	}
	elapsed, err := update(w, table)
	if err != nil {
		return err
	}
	wrong := []int{0}
	for _, word := range table.Local() {
		if word != 0 {
			wrong[0]++
		}
	}
	if err := shmem.Reduce(w.Team(), wrong, wrong, shmem.Sum); err != nil {
		return err
	}
	if wrong[0] > 0 {
		return fmt.Errorf("%d words are wrong", wrong[0])
	}
	if total := *updates * w.NPEs(); w.PE() == 0 {
		fmt.Printf("%d updates on %d PEs, none lost: %.4f GUPS\n", total, w.NPEs(), float64(total)/elapsed.Seconds()/1e9)
	}
	return nil
}

// update makes one pass, with the same numbers each time.
func update(w *shmem.World, table shmem.Symmetric[uint64]) (time.Duration, error) {
	random, npes, mask := rand.NewPCG(1, uint64(w.PE())), uint64(w.NPEs()), uint64(len(table.Local())-1)
	began := time.Now()
	for range *updates {
		v := random.Uint64()
		if err := shmem.Xor(table, int(v>>32*npes>>32), int(v&mask), v); err != nil {
			return 0, err
		}
	}
	err := w.Barrier()
	return time.Since(began), err
}
