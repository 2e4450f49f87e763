package coll_test

import (
	"slices"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

func TestIdleCommunicatorsKeepLittleMemory(t *testing.T) {
	const ranks, count, limit = 2, 100, 50 << 10
	must := func(t *testing.T, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	long := make([]float64, 1<<16)
	for name, use := range map[string]func(*testing.T, *mpi.Comm){
		"a long reduction": func(t *testing.T, w *mpi.Comm) {
			c, err := w.Dup()
			must(t, err)
			must(t, mpi.Allreduce(c, long, long, mpi.Sum))
		},
		"many short broadcasts": func(t *testing.T, w *mpi.Comm) {
			c, err := w.Dup()
			for i := 0; i < 100 && err == nil; i++ {
				err = mpi.Bcast(c, long[:250], i%ranks)
			}
			must(t, err)
		},
		"a persistent request": func(t *testing.T, w *mpi.Comm) {
			p, err := mpi.AllreduceInit(w, long, long, mpi.Sum)
			must(t, err)
			_, err = p.Start().Wait()
			must(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			mpitest.Run(t, ranks, func(t *testing.T, w *mpi.Comm) {
				for range count {
					use(t, w)
				}
				if w.Rank() > 0 {
					return
				}
				info, err := core.Arena.File().Stat()
				must(t, err)
				if each := info.Sys().(*syscall.Stat_t).Blocks * 512 / count / ranks; each > limit {
					t.Errorf("each keeps %d bytes for each rank", each)
				}
			})
		})
	}
}

// More communicators than may keep their memory take turns.
func TestMemoryIsGivenBackWithoutLoss(t *testing.T) {
	for _, ranks := range []int{2, 3} {
		runJob(t, ranks, func(j *job) {
			group := ranksFrom(0, ranks)
			var comms []*coll.Comm
			for range 80 {
				comms = append(comms, j.comm(settings[0], group))
				comms[len(comms)-1].Widen(8 << 10)
			}
			trials := slices.Concat(j.trials(group, group, group), j.trials(group, group, group), j.trials(group, group, group))
			for i, tr := range slices.Concat(trials, trials[1:]) {
				tr.count *= 2
				call, verify := tr.prepare()
				if err := comms[i%len(comms)].Run(call); err != nil || verify() != nil {
					j.Fatalf("%v: %v, %v", tr, err, verify())
				}
			}
		})
	}
}
