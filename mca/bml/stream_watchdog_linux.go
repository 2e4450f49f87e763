package bml

import (
	"fmt"

	"golang.org/x/sys/unix"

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

// guard starts the watchdog, if s is the first stream to need it.
func (set *streams) guard(s *stream) error {
	if s.silence.Limit == 0 || set.watchdog != nil {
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
	for _, s := range w.set.open {
		if err := s.silence.Check(s.fd); err != nil {
			s.fail(err)
			return
		}
	}
}

func (w *watchdog) close() {
	if w != nil {
		w.set.net.engine.Unwatch(w.timer)
		unix.Close(w.timer)
	}
}
