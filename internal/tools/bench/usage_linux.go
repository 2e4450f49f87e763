package bench

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// cpuUsed watches processes for a while, and returns how many cores they kept busy.
func cpuUsed(ctx context.Context, pids []int, while time.Duration) float64 {
	start, before := time.Now(), cpuTimes(pids)
	sleep(ctx, while)
	var used int64
	for i, after := range cpuTimes(pids) {
		used += max(0, after-before[i])
	}
	return float64(used) / float64(time.Since(start))
}

// cpuTimes returns nanoseconds, and 0 for a process that has gone.
func cpuTimes(pids []int) []int64 {
	times := make([]int64, len(pids))
	for i, pid := range pids {
		var used unix.Timespec
		if unix.ClockGettime(int32(^pid<<3|2), &used) == nil { // the clock that clock_getcpuclockid(3) names
			times[i] = used.Nano()
		}
	}
	return times
}

// proportionalSetSize returns the bytes that processes hold, with each shared
// page divided among its users.
func proportionalSetSize(pids []int) (bytes float64) {
	pssLine := regexp.MustCompile(`(?m)^Pss:\s+(\d+) kB`)
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid)) // one that has gone holds nothing
		if match := pssLine.FindSubmatch(rollup); match != nil {
			kib, _ := strconv.ParseFloat(string(match[1]), 64) // they are digits
			bytes += 1024 * kib
		}
	}
	return bytes
}
