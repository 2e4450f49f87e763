// Package silence tells a TCP connection that is cut from one whose peer is
// merely slow or stopped.
package silence

import (
	"time"

	"golang.org/x/sys/unix"
)

// Unanswered reports that the kernel has sent something again and again, data
// or a probe, and has had no acknowledgement for limit. A peer's kernel answers
// whatever its process is doing. What the peer itself sends does not count, so a
// link that is cut in one direction is seen as soon as one that is cut in both.
//
// The connection must have keep-alive probes, more often than limit.
func Unanswered(info *unix.TCPInfo, limit time.Duration) bool {
	const tries = 2 // one may be under way, or lost by chance
	quiet := time.Duration(info.Last_ack_recv) * time.Millisecond
	return max(info.Retransmits, info.Probes) >= tries && quiet >= limit
}
