package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gomca/gomca/mpi"
)

// flood sends rank 1 far more than it may hold, and it takes the last message first.
func flood(w *mpi.Comm) error {
	const count, size, limit = 300_000, 4 << 10, 256 << 20
	buf := make([]byte, size)
	if w.Rank() == 0 {
		requests := make([]mpi.Request, count)
		for i := range requests {
			requests[i] = mpi.Isend(w, buf, 1, 0)
		}
		return errors.Join(mpi.Send(w, buf, 1, 1), mpi.WaitAll(requests...))
	}
	if _, err := mpi.Recv(w, buf, 0, 1); err != nil {
		return err
	}
	if held, err := peakMemory(); err != nil || held > limit {
		return errors.Join(err, fmt.Errorf("it or a plugin holds %d MB under a flood of %d MB", held>>20, count*size>>20))
	}
	// One at a time, each would be a round trip, which is slow on a busy host.
	window := make([]mpi.Request, 100)
	bufs := make([]byte, len(window)*size)
	for range count / len(window) {
		for i := range window {
			window[i] = mpi.Irecv(w, bufs[i*size:][:size], 0, 0)
		}
		for _, r := range window {
			if status, err := r.Wait(); err != nil || status.Count != size {
				return errors.Join(err, fmt.Errorf("got %+v", status))
			}
		}
	}
	return nil
}

// peakMemory is the most that this rank, or any of its plugins, has held. It
// counts a C library's memory too.
func peakMemory() (most int, err error) {
	pids := []string{"self"}
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread that has ended has none
		pids = append(pids, strings.Fields(string(children))...)
	}
	for _, pid := range pids {
		status, err := os.ReadFile("/proc/" + pid + "/status")
		if err != nil {
			return 0, err
		}
		var kib int
		_, line, _ := strings.Cut(string(status), "VmHWM:")
		if _, err := fmt.Sscan(line, &kib); err != nil {
			return 0, err
		}
		most = max(most, kib<<10)
	}
	return most, nil
}
