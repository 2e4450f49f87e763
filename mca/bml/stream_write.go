package bml

import (
	"errors"
	"slices"
	"syscall"
	"time"

	"github.com/gomca/gomca/mca/btl"
)

// A write costs as much as a hundred small frames, so frames that follow hard
// on a write are held, for a later frame or the next poll to take along. If the
// program turns to computing instead, that poll is the engine's helper's, some
// milliseconds away. So the first frames of a burst are held only on a stream
// whose recent bursts were all promptly followed by a poll.
const (
	batchSize = 128 << 10             // the most that is held
	batchTime = 25 * time.Microsecond // frames are held only this soon after a write

	lateAfter     = 200 * time.Microsecond // a poll later than this is not prompt
	trustedBursts = 8                      // prompt ones in a row that earn trust
	longBurst     = 64                     // frames after which a burst is held without it

	// clockStride is how many frames are held on one reading of the clock, which is
	// a large part of a small frame's cost.
	clockStride = 8

	// minInPlace is the smallest body that is written without being copied first.
	minInPlace = 32 << 10
)

var epoch = time.Now()

// streamWriter is the sending half of a stream. The bytes yet to be written are
// those that TLS has not sent, out[:loanAt], loan and out[loanAt:].
type streamWriter struct {
	out     []byte
	loan    []byte
	loanAt  int
	unsent  int
	loans   uint64 // the ticket of the last loan
	blocked bool   // the socket is full, and is watched for room
	deaf    bool   // the peer reads no more

	wrote  time.Duration // when the last write ended
	held   int           // frames since then
	burst  int           // frames since the last poll or pause
	prompt int           // bursts in a row that were promptly followed by a poll
}

func (w *streamWriter) pending() bool { return w.unsent+len(w.out)+len(w.loan) > 0 }

func (s *stream) Send(kind uint8, word uint64, body []byte) bool {
	if len(body) >= minInPlace && !s.blocked {
		s.Lend(kind, word, body)
		s.out, s.loan = append(s.out, s.loan...), nil
		return true
	}
	dst, ok := s.Claim(kind, word, len(body))
	if ok {
		copy(dst, body)
		s.Commit()
	}
	return ok
}

func (s *stream) Claim(kind uint8, word uint64, length int) ([]byte, bool) {
	if len(s.out) >= batchSize {
		return nil, false
	}
	start := len(s.out) + streamHeader
	s.out = appendHeader(slices.Grow(s.out, streamHeader+length), kind, word, length)[:start+length]
	return s.out[start:], true
}

func (s *stream) Commit() {
	if s.blocked {
		return
	}
	s.burst++
	if s.burst == 1 {
		s.set.bursting = append(s.set.bursting, s)
	} else if s.mayHold() {
		s.held++
		s.set.net.engine.PollSoon()
		return
	}
	s.flush()
}

func (s *stream) mayHold() bool {
	if s.held%clockStride != 0 {
		return len(s.out) < batchSize
	}
	since := time.Since(epoch) - s.wrote
	if since > lateAfter {
		s.burst, s.prompt = 1, 0
	}
	return since < batchTime && len(s.out) < batchSize && (s.prompt >= trustedBursts || s.burst > longBurst)
}

// endBursts writes what is held.
func (set *streams) endBursts() {
	if len(set.bursting) == 0 {
		return
	}
	for _, s := range set.bursting {
		if s.burst > 1 {
			s.prompt++
			if time.Since(epoch)-s.wrote > lateAfter {
				s.prompt = 0
			}
		}
		s.burst = 0
		if s.pending() && !s.blocked {
			s.flush()
		}
	}
	set.bursting, set.quiet = set.bursting[:0], 0
}

func (*stream) Fragment(int) int { return btl.MaxBody }

func (*stream) CanLend([]byte) bool { return true }

func (s *stream) Lend(kind uint8, word uint64, body []byte) (ticket uint64, ok bool) {
	if s.blocked {
		return 0, false
	}
	s.out = appendHeader(s.out, kind, word, len(body))
	s.loan, s.loanAt = body, len(s.out)
	s.loans++
	s.flush()
	return s.loans, true
}

func (s *stream) Returned(ticket uint64) bool { return ticket < s.loans || len(s.loan) == 0 }

// flush writes what the socket takes, and returns 0 if that was nothing.
func (s *stream) flush() (work int) {
	work, err := s.write()
	s.wrote, s.held = time.Since(epoch), 0
	if full := s.pending(); err == nil && full != s.blocked && s.fd >= 0 {
		s.blocked = full
		err = s.watch()
	}
	if err != nil {
		s.fail(err)
	}
	return work
}

func (s *stream) write() (writes int, err error) {
	for s.pending() && !s.deaf {
		head := s.out
		if len(s.loan) > 0 {
			head = head[:s.loanAt]
		}
		n, unsent, err := s.send(head, s.loan)
		s.unsent = unsent
		switch {
		case err == nil:
		case errors.Is(err, syscall.EAGAIN):
			return writes, nil
		case errors.Is(err, syscall.EPIPE), errors.Is(err, syscall.ECONNRESET):
			s.deaf = true // what is still to be read tells a goodbye from a death
			return s.write()
		default:
			return writes, err
		}
		writes++
		short, own := n < len(head)+len(s.loan), min(n, len(head))
		s.out, s.loanAt = s.out[:copy(s.out, s.out[own:])], len(head)-own
		s.loan = s.loan[n-own:]
		if len(s.loan) == 0 {
			s.loan = nil
		}
		if short {
			return writes, nil
		}
	}
	if s.deaf {
		s.dropOutput()
		writes++
	}
	return writes, nil
}

func (s *stream) dropOutput() {
	s.out, s.loan, s.unsent, s.deaf = s.out[:0], nil, 0, true
	s.blocked = s.blocked && s.fd >= 0
}
