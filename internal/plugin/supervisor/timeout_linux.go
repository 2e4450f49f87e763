package supervisor

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The time limits of calls, as multiples of mca_base_plugin_timeout.
const (
	TimeoutSetup = 1  // the handshake, Describe and Open
	TimeoutCall  = 10 // a call to an open component
	TimeoutStart = 20 // Start, which waits for other ranks
	TimeoutDial  = 40 // a call that waits for a network too
)

const (
	// samplesPerLimit is how often the plugin is looked at before its time is up.
	samplesPerLimit = 10
	// starvedRate is how much slower time passes for a plugin that wants a CPU or
	// a disk, and gets none.
	starvedRate = 40
)

// Limit kills the plugin unless the returned function is called in time. Time
// counts while the plugin sleeps or computes. It hardly does while the plugin
// waits for a CPU, and not at all while the whole job is stopped.
func (p *Process) Limit(what string, timeouts int) (done func()) {
	limit := p.timeout * time.Duration(timeouts)
	finished := make(chan struct{})
	go func() {
		if p.exceeds(limit, finished) {
			_ = p.abandon(fmt.Errorf("did not finish %s within %v (see mca_base_plugin_timeout)", what, limit))
		}
	}()
	return func() { close(finished) }
}

// exceeds reports whether the plugin spends limit before finished is closed.
func (p *Process) exceeds(limit time.Duration, finished <-chan struct{}) bool {
	interval := limit / samplesPerLimit
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var spent, usedBefore time.Duration
	for sample := 0; spent < limit; sample++ {
		select {
		case <-finished:
			return false
		case <-ticker.C:
		}
		states, used := activity(p.group.Pid())
		if !strings.ContainsAny(states, "RD") { // no thread wants a CPU or a disk
			spent += interval
		} else if sample > 0 {
			spent += max(used-usedBefore, interval/starvedRate)
		}
		usedBefore = used
	}
	return true
}

// activity returns the states of a process's threads, as ps shows them, and how
// much CPU time they have had.
func activity(pid int) (states string, used time.Duration) {
	const clockTick = 10 * time.Millisecond
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		fields := bytes.Fields(afterName)
		if len(fields) < 13 {
			continue
		}
		user, _ := strconv.Atoi(string(fields[11]))
		system, _ := strconv.Atoi(string(fields[12]))
		states += string(fields[0])
		used += time.Duration(user+system) * clockTick
	}
	return states, used
}
