package kernel

import (
	"slices"

	"github.com/gomca/gomca/mpi"
)

const keyBytes = 4

// sorter sends each key to the rank that owns its range, which sorts by radix.
// The two languages' library sorts would differ by more than the messages do.
type sorter struct {
	world                   *mpi.Comm
	keys, dealt, got, spare []uint32
	sendCounts, sendOffsets []int
	recvCounts, recvOffsets []int
}

// openSort times a sort of keys that take the task's size in all.
func openSort(t *task) loop {
	size := t.world.Size()
	count := max(1, t.bytes/keyBytes/size)
	room := 2*count + 64 // the keys are spread evenly
	s := &sorter{
		world: t.world, keys: buffer[uint32](t, count), dealt: buffer[uint32](t, count), got: buffer[uint32](t, room), spare: buffer[uint32](t, room),
		sendCounts: make([]int, size), sendOffsets: make([]int, size), recvCounts: make([]int, size), recvOffsets: make([]int, size),
	}
	for i := range s.keys {
		x := uint64(t.world.Rank()*count+i) * 0x9e3779b97f4a7c15
		s.keys[i] = uint32((x ^ x>>29) * 0xbf58476d1ce4e5b9 >> 32)
	}
	return loop{s.run, s.verify, 1}
}

func (s *sorter) owner(key uint32) int { return int(uint64(key) * uint64(len(s.sendCounts)) >> 32) }

// starts fills offsets with where each count begins, and returns their sum.
func starts(offsets, counts []int) (total int) {
	for i, count := range counts {
		offsets[i], total = total, total+count
	}
	return total
}

func (s *sorter) run(n int) error {
	for range n {
		s.deal()
		if err := mpi.Alltoall(s.world, s.sendCounts, s.recvCounts); err != nil {
			return err
		}
		s.got = s.got[:starts(s.recvOffsets, s.recvCounts)]
		if err := mpi.Alltoallv(s.world, s.dealt, s.sendCounts, s.sendOffsets, s.got, s.recvCounts, s.recvOffsets); err != nil {
			return err
		}
		radixSort(s.got, s.spare[:len(s.got)])
	}
	return nil
}

// deal groups the keys by owner.
func (s *sorter) deal() {
	clear(s.sendCounts)
	for _, key := range s.keys {
		s.sendCounts[s.owner(key)]++
	}
	starts(s.sendOffsets, s.sendCounts)
	for _, key := range s.keys {
		next := &s.sendOffsets[s.owner(key)]
		s.dealt[*next] = key
		*next++
	}
	starts(s.sendOffsets, s.sendCounts)
}

func radixSort(keys, spare []uint32) {
	for shift := uint(0); shift < 32; shift += 8 {
		var next [256]int
		for _, key := range keys {
			next[byte(key>>shift)]++
		}
		starts(next[:], next[:])
		for _, key := range keys {
			spare[next[byte(key>>shift)]] = key
			next[byte(key>>shift)]++
		}
		keys, spare = spare, keys
	}
}

// verify checks order and ownership, and that the keys still have the same sum.
func (s *sorter) verify() error {
	balance := []int64{0}
	for _, key := range s.keys {
		balance[0] += int64(key)
	}
	for _, key := range s.got {
		balance[0] -= int64(key)
		if s.owner(key) != s.world.Rank() {
			return errResult
		}
	}
	err := mpi.Allreduce(s.world, balance, balance, mpi.Sum)
	if err == nil && (balance[0] != 0 || !slices.IsSorted(s.got)) {
		return errResult
	}
	return err
}
