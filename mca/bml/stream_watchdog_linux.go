package bml

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/silence"
	"github.com/gomca/gomca/mca/progress"
)

// watchdog holds TCP streams to their keep-alive limit while they have data to
// send, when the kernel would retry for a quarter of an hour instead.
//
// TCP_USER_TIMEOUT cannot do that: it also ends a link whose peer is merely
// stopped and has let its window fill. That peer's kernel still sends probes,
// so a link is cut when no segment comes at all, or when what this end sends
// again and again has no answer.
type watchdog struct {
	timer int // ticks each second
	set   *streams
}

// quietTime is counted in seconds.
type quietTime struct {
	limit    int // 0 for none
	silent   int
	segments uint32
	meter    silence.Meter
}

func keepAliveLimit(fd int) int {
	option := func(level, name int) int {
		value, _ := unix.GetsockoptInt(fd, level, name) // 0 unless the socket is TCP's
		return value
	}
	if option(unix.SOL_SOCKET, unix.SO_KEEPALIVE) == 0 {
		return 0
	}
	return option(unix.SOL_TCP, unix.TCP_KEEPIDLE) + option(unix.SOL_TCP, unix.TCP_KEEPINTVL)*option(unix.SOL_TCP, unix.TCP_KEEPCNT)
}

// guard starts the watchdog, if s is the first stream to need it.
func (set *streams) guard(s *stream) error {
	if s.limit == 0 || set.watchdog != nil {
		return nil
	}
	timer, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	if err != nil {
		return fmt.Errorf("make a timer (see ulimit -n): %w", err)
	}
	set.watchdog = &watchdog{timer, set}
	second := unix.Timespec{Sec: 1}
	if err := unix.TimerfdSettime(timer, 0, &unix.ItimerSpec{Interval: second, Value: second}, nil); err != nil {
		return fmt.Errorf("set a timer: %w", err)
	}
	return set.net.engine.Watch(timer, progress.Readable, set.watchdog.tick)
}

func (w *watchdog) tick(progress.Events) {
	var ticks [8]byte
	if _, err := unix.Read(w.timer, ticks[:]); err != nil {
		return
	}
	if i := slices.IndexFunc(w.set.open, (*stream).overdue); i >= 0 {
		s := w.set.open[i]
		s.fail(fmt.Errorf("no answer for %d s: %w", s.limit, unix.ETIMEDOUT))
	}
}

func (s *stream) overdue() bool {
	if s.limit == 0 {
		return false
	}
	info, err := unix.GetsockoptTCPInfo(s.fd, unix.SOL_TCP, unix.TCP_INFO)
	if err != nil || info.Segs_in == 0 { // a kernel that does not count them
		return false
	}
	s.silent++
	if info.Segs_in != s.segments {
		s.segments, s.silent = info.Segs_in, 0
	}
	return s.silent >= s.limit || s.meter.Cut(info, time.Duration(s.limit)*time.Second)
}

func (w *watchdog) close() {
	if w != nil {
		w.set.net.engine.Unwatch(w.timer)
		unix.Close(w.timer)
	}
}
