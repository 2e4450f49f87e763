package silence

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// Limit returns the seconds after which a socket's keep-alive probes give up, or 0 if it has none.
func Limit(fd int) int {
	option := func(level, name int) int {
		value, _ := unix.GetsockoptInt(fd, level, name) // 0 unless the socket is TCP's
		return value
	}
	if option(unix.SOL_SOCKET, unix.SO_KEEPALIVE) == 0 {
		return 0
	}
	return option(unix.SOL_TCP, unix.TCP_KEEPIDLE) + option(unix.SOL_TCP, unix.TCP_KEEPINTVL)*option(unix.SOL_TCP, unix.TCP_KEEPCNT)
}

// Watch holds a connection to its keep-alive limit while it has data to send.
type Watch struct {
	Limit int // in seconds; 0 for none

	silent   int
	segments uint32
	meter    Meter
}

// Check is called once a second. It fails when no segment has come for the limit, or
// when the [Meter] finds the connection cut.
func (w *Watch) Check(fd int) error {
	if w.Limit == 0 {
		return nil
	}
	info, err := unix.GetsockoptTCPInfo(fd, unix.SOL_TCP, unix.TCP_INFO)
	if err != nil || info.Segs_in == 0 {
		return nil //nolint:nilerr // a kernel that does not count them
	}
	w.silent++
	if info.Segs_in != w.segments {
		w.segments, w.silent = info.Segs_in, 0
	}
	if w.silent >= w.Limit || w.meter.Cut(info, time.Duration(w.Limit)*time.Second) {
		return fmt.Errorf("no answer for %d s: %w", w.Limit, unix.ETIMEDOUT)
	}
	return nil
}
