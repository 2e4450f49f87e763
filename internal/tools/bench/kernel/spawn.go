package kernel

import (
	"os"
	"time"

	"github.com/gomca/gomca/internal/tools/bench"
	"github.com/gomca/gomca/mpi"
)

// exitTime lets one spawned job end before the next is timed.
const exitTime = 50 * time.Millisecond

// timeSpawn returns the median time from a spawn of as many ranks again, of this
// program, to the end of a barrier with them.
func (t *task) timeSpawn() (float64, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	times := make([]float64, bench.Spawns)
	for i := range times {
		if err := t.world.Barrier(); err != nil {
			return 0, err
		}
		start := time.Now()
		children, err := t.world.Spawn(0, mpi.Command{Path: self, Args: []string{bench.RankFlag}, Ranks: t.world.Size()})
		if err != nil {
			return 0, err
		}
		if err := children.Barrier(); err != nil {
			return 0, err
		}
		times[i] = float64(time.Since(start))
		if err := children.Disconnect(); err != nil {
			return 0, err
		}
		time.Sleep(min(exitTime, t.budget))
	}
	return bench.Median(times), nil
}

// beSpawned is the whole work of the ranks that timeSpawn starts.
func beSpawned(parent *mpi.Comm) error {
	if err := parent.Barrier(); err != nil {
		return err
	}
	return parent.Disconnect()
}
