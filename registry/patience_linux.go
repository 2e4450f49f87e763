package registry

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The steps that get a multiple of mca_base_plugin_timeout.
const (
	patienceInUse = 10 // a call on the data path, or Close
	patienceStart = 20 // Start, which waits for other ranks
	patienceDial  = 40 // Dial, which waits for a network too
)

const (
	// A limit is spent in this many steps.
	limitSteps = 10
	// starvedRate is how much slower time passes for a plugin that wants a CPU or
	// a disk, and gets none.
	starvedRate = 40
)

// limit abandons the plugin unless the returned function is called in time. Time
// counts while the plugin sleeps or computes. It hardly does while the plugin
// waits for a CPU, and not at all while the whole job is stopped.
func (p *process) limit(what string, timeouts int) (done func()) {
	limit, over := p.timeout*time.Duration(timeouts), make(chan struct{})
	go func() {
		step := limit / limitSteps
		ticker := time.NewTicker(step)
		defer ticker.Stop()
		for spent, before := time.Duration(0), time.Duration(-1); spent < limit; {
			select {
			case <-over:
				return
			case <-ticker.C:
			}
			states, used := activity(p.group.Pid())
			if !strings.ContainsAny(states, "RD") { // no thread wants a CPU or a disk
				spent += step
			} else if before >= 0 {
				spent += max(used-before, step/starvedRate)
			}
			before = used
		}
		_ = p.abandon(fmt.Errorf("did not finish %s within %v (see mca_base_plugin_timeout)", what, limit))
	}()
	return func() { close(over) }
}

// activity returns the states of a process's threads, as ps shows them, and how
// much CPU time they have had.
func activity(pid int) (states string, used time.Duration) {
	const clockTick = 10 * time.Millisecond
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		fields := bytes.SplitN(bytes.TrimSpace(stat[bytes.LastIndexByte(stat, ')')+1:]), []byte(" "), 14)
		if len(fields) < 13 {
			continue
		}
		user, _ := strconv.Atoi(string(fields[11]))
		system, _ := strconv.Atoi(string(fields[12]))
		states, used = states+string(fields[0]), used+time.Duration(user+system)*clockTick
	}
	return states, used
}
