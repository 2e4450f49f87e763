package shmem_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/gomca/gomca/shmem"
)

var _ = everywhere(checkStorm)

// checkStorm has several goroutines of each PE pass blocks of any size around a
// ring, each of which must be whole when its flag is seen.
func checkStorm(t *testing.T, w *shmem.World) {
	const goroutines, steps, room = 4, 60, 1 << 20
	inbox, freeInbox := alloc[byte](t, w, goroutines*room)
	defer freeInbox()
	flags, freeFlags := alloc[uint64](t, w, 2*goroutines)
	defer freeFlags()
	data := noise(0, 2*room)
	next, previous := neighbours(w)
	var running sync.WaitGroup
	for g := range goroutines {
		inbox, flags, c := inbox, flags, must(w.Team().NewContext())
		quiet, fence := w.Quiet, w.Fence
		if g%2 == 0 {
			inbox, flags, quiet, fence = inbox.On(c), flags.On(c), c.Quiet, c.Fence
		}
		rng, place, full, empty := rand.New(rand.NewPCG(1, uint64(g))), g*room, 2*g, 2*g+1
		running.Go(func() {
			for step := uint64(1); step <= steps; step++ {
				block := data[rng.IntN(room):][:room>>rng.IntN(12)]
				var err error
				switch rng.IntN(3) {
				case 0:
					err = inbox.PutSignalNBI(next, place, block, shmem.SignalAdd(flags, full, 1))
				case 1:
					err = errors.Join(inbox.Put(next, place, block), fence(), flags.PutValue(next, full, step))
				default:
					err = errors.Join(inbox.PutNBI(next, place, block), quiet(), shmem.Set(flags, next, full, step))
				}
				must(0, err)
				must(shmem.WaitUntil(flags, full, shmem.EQ, step))
				got, tail := inbox.Local()[place:][:len(block)], len(block)-64 // which comes last
				if !bytes.Equal(got[tail:], block[tail:]) || !bytes.Equal(got, block) {
					w.Abort(1, fmt.Sprintf("goroutine %d, step %d: %d bytes came after their flag", g, step, len(block)))
				}
				must(0, shmem.Add(flags, previous, empty, 1))
				must(shmem.WaitUntil(flags, empty, shmem.EQ, step))
			}
			must(0, c.Destroy())
		})
	}
	running.Wait()
}
