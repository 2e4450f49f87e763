// Package silence tells a TCP connection that is cut from one whose peer is
// merely slow or stopped.
package silence

import (
	"time"

	"golang.org/x/sys/unix"
)

// Meter follows one connection, which must have keep-alive probes. The zero
// Meter is ready to use.
type Meter struct {
	acked   uint64
	stalled time.Duration
}

// Cut is called once a second. It reports that what the kernel sends again and
// again, data or a probe, has had no answer for limit. A peer's kernel answers
// whatever its process is doing.
func (m *Meter) Cut(info *unix.TCPInfo, limit time.Duration) bool {
	// When only this direction is cut, the peer's own retransmissions look like
	// acknowledgements, but acknowledge nothing new. A closed window is no stall.
	m.stalled += time.Second
	if info.Retransmits == 0 || info.Snd_wnd == 0 || info.Bytes_acked != m.acked {
		m.stalled = 0
	}
	m.acked = info.Bytes_acked

	const tries = 2 // one may be under way, or lost by chance
	quiet := time.Duration(info.Last_ack_recv) * time.Millisecond
	return m.stalled >= limit || max(info.Retransmits, info.Probes) >= tries && quiet >= limit
}
