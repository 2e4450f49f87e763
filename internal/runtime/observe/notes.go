package observe

import "time"

var epoch = time.Now()

// Now is the time in nanoseconds since 1970, on a clock that is never set back.
func Now() int64 { return epoch.UnixNano() + int64(time.Since(epoch)) }

// Notes are what the layers below an entry have learnt about a call. The methods
// that take them do nothing for a nil call.
type Notes struct {
	Bytes   int // that it has sent, or moved to or from a file or another rank's memory
	Meeting Meeting
	Waits   []Wait
	Polled  time.Duration // for other ranks, while the engine's clock of waiting stood

	sized    bool
	declared Declared
}

// Meeting is a blocking collective. The zero value is none.
type Meeting struct {
	Series uint64 // the same on all its ranks, for the calls of one kind on one communicator
	Ranks  int
}

// Wait is the time for which a call has been blocked on one message.
type Wait struct {
	Peer    int
	Sending bool
	Time    time.Duration
}

// Sent adds a message to Bytes, unless the call is Sized.
func (c *Call) Sent(bytes int) {
	if c != nil && !c.sized {
		c.Bytes += bytes
	}
}

// Sized sets Bytes for good, whatever messages then carry them. It returns c.
func (c *Call) Sized(bytes int) *Call {
	if c != nil && !c.sized {
		c.Bytes, c.sized = bytes, true
	}
	return c
}

// Meets notes a collective. Ranks arrive at the first that a call makes.
func (c *Call) Meets(m Meeting) {
	if c != nil && c.Meeting.Ranks == 0 {
		c.Meeting = m
	}
}
