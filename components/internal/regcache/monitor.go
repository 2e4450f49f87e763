//go:build (ucx || ofi) && cgo

package regcache

/*
#cgo nocallback monitor_changes
#cgo noescape monitor_changes
#include "monitor.h"
*/
import "C"

import (
	"bufio"
	"os"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/gomca/gomca/mca/shm"
)

// span is a range of addresses.
type span struct{ start, end uintptr }

func spanOf(memory []byte) span {
	start := uintptr(unsafe.Pointer(&memory[0]))
	return span{start, start + uintptr(len(memory))}
}

func (s span) size() int { return int(s.end - s.start) }

func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

// Allowed reports whether this process may open a userfaultfd, with or without the flag that
// leaves the kernel's own faults alone.
func Allowed(userModeOnly bool) bool { return bool(C.monitor_allowed(C.bool(userModeOnly))) }

// startMonitor starts the process's one monitor: a mapping can have no second. It is never
// stopped, since a forked child may hold its descriptor, and munmap would then wait for a reader.
var startMonitor = sync.OnceValue(func() bool { return bool(C.monitor_start()) })

// changeLog is one reader's place in the monitor's reports.
type changeLog struct {
	seen    C.uint64_t
	changes [C.KEPT_CHANGES]C.struct_change
}

// read calls changed for each range that may have lost pages since the last read. It
// returns false if another thread's change is under way.
func (l *changeLog) read(changed func(span)) (settled bool) {
	n := int(C.monitor_changes(&l.seen, &l.changes[0]))
	if n > len(l.changes) {
		changed(span{0, ^uintptr(0)})
		return true
	}
	for _, c := range l.changes[:max(n, 0)] {
		changed(span{uintptr(c.start), uintptr(c.end)})
	}
	return n >= 0
}

// watch has the monitor report on memory, unless that can lose pages without a report,
// as a file's or another process's can. It watches whole mappings, since mremap
// fails on one that has been split.
func watch(memory []byte) bool {
	maps, err := os.Open("/proc/self/maps")
	if err != nil {
		return false
	}
	defer maps.Close()
	wanted := spanOf(memory)
	whole := wanted
	for lines := bufio.NewScanner(maps); lines.Scan(); {
		mapping, private := parseMapping(lines.Text())
		if !mapping.overlaps(wanted) {
			continue
		}
		if !private && !shm.InArena(memory) {
			return false
		}
		whole = span{min(whole.start, mapping.start), max(whole.end, mapping.end)}
		if mapping.end >= wanted.end {
			return bool(C.monitor_watch(C.uintptr_t(whole.start), C.uintptr_t(whole.size())))
		}
	}
	return false
}

// parseMapping reads a line such as "7f00-7f10 rw-p 00000000 00:00 0". Private means anonymous too.
func parseMapping(line string) (s span, private bool) {
	addresses, rest, _ := strings.Cut(line, " ")
	first, last, _ := strings.Cut(addresses, "-")
	start, _ := strconv.ParseUint(first, 16, 64)
	end, _ := strconv.ParseUint(last, 16, 64)
	return span{uintptr(start), uintptr(end)}, strings.HasPrefix(rest, "rw-p 00000000 00:00 0 ")
}
