package kernel

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/gomca/gomca/mpi"
)

// killNotice lets every rank be in its barrier before the kill.
const killNotice = 20 * time.Millisecond

// timeToShrink has the last rank kill itself while the others wait for it in a barrier.
// They revoke and shrink. The time runs from the kill until the last has its new communicator.
func (t *task) timeToShrink() (float64, error) {
	doomed, err := t.world.Dup()
	if err != nil {
		return 0, err
	}
	victim := doomed.Size() - 1
	killAt := []int64{time.Now().Add(killNotice).UnixNano()}
	if err := mpi.Bcast(doomed, killAt, victim); err != nil {
		return 0, err
	}
	if doomed.Rank() == victim {
		for time.Now().UnixNano() < killAt[0] {
		}
		return 0, syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	if doomed.Barrier() == nil {
		return 0, errors.New("a barrier has passed without the dead rank")
	}
	if err := doomed.Revoke(); err != nil {
		return 0, err
	}
	t.world, err = doomed.Shrink()
	if err != nil {
		return 0, err
	}
	took := []float64{float64(time.Now().UnixNano() - killAt[0])}
	if t.world.Size() != victim {
		return 0, fmt.Errorf("%d ranks have survived, not %d", t.world.Size(), victim)
	}
	err = mpi.Allreduce(t.world, took, took, mpi.Max)
	return took[0], err
}
