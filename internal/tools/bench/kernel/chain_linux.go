package kernel

import (
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mpi"
)

// openChain passes a word down a line of ranks and back with no library at all:
// one cache line for each hop and direction, and a yield for each empty look.
// It is the least that a relay with as many processes could cost.
func openChain(t *task) loop {
	rank, last := t.world.Rank(), t.world.Size()-1
	mem, err := shareLines(t.world, 2*t.world.Size())
	t.err = err
	if err != nil {
		return loop{}
	}
	t.cleanup = append(t.cleanup, func() error { return shm.Unmap(mem) })
	down := func(to int) *uint64 { return shm.Word(mem, 2*to*shm.CacheLine) }
	up := func(to int) *uint64 { return shm.Word(mem, (2*to+1)*shm.CacheLine) }
	var seq uint64
	run := func(n int) error {
		for range n {
			seq++
			if rank > 0 {
				await(down(rank), seq)
			}
			if rank < last {
				shm.Publish(down(rank+1), seq)
				await(up(rank), seq)
			}
			if rank > 0 {
				shm.Publish(up(rank-1), seq)
			}
		}
		return nil
	}
	return loop{run, nil, 2}
}

func await(line *uint64, seq uint64) {
	for atomic.LoadUint64(line) != seq {
		_, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0)
	}
}

// shareLines maps the same cache lines into every rank. Each makes a file, and
// all use rank 0's.
func shareLines(world *mpi.Comm, lines int) ([]byte, error) {
	size := lines * shm.CacheLine
	own, err := shm.Create("chain", int64(size))
	if err != nil {
		return nil, err
	}
	defer own.Close()
	place := []int{os.Getpid(), int(own.Fd())}
	if err := mpi.Bcast(world, place, 0); err != nil {
		return nil, err
	}
	shared, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/%d", place[0], place[1]), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer shared.Close()
	if err := world.Barrier(); err != nil {
		return nil, err
	}
	return shm.Map(shared, 0, size)
}
