package launch

import (
	"fmt"
	"time"

	"github.com/gomca/gomca/internal/launch/console"
)

// screen writes a job's output from a goroutine of its own, so that a slow
// reader holds up the ranks that print, and never the head.
type screen struct {
	queue   *mailbox
	closing bool
	closed  chan struct{}
	err     error // may be read once closed
	spawned int   // the number of a spawned job, whose screen only feeds the first job's
}

// newScreen starts a screen, which reports a failure to write to faults.
func newScreen(options console.Options, faults *mailbox) *screen {
	s := &screen{queue: newMailbox(), closed: make(chan struct{})}
	go s.run(console.New(options), faults)
	return s
}

// forSpawned returns the screen of the spawned job with that number.
func (s *screen) forSpawned(number int) *screen {
	return &screen{queue: s.queue, closed: make(chan struct{}), spawned: number}
}

func (s *screen) show(m message) {
	m.spawned = s.spawned
	s.queue.put(m)
}

// close makes closed ready once everything so far has been written.
func (s *screen) close(messageFollows bool) {
	switch {
	case s.closing:
	case s.spawned > 0:
		close(s.closed)
	default:
		s.queue.put(message{Kind: kindDone, Last: messageFollows})
	}
	s.closing = true
}

func (s *screen) run(out *console.Console, faults *mailbox) {
	defer close(s.closed)
	check := func(err error) {
		if err != nil && s.err == nil {
			s.err = err
			faults.put(message{Kind: kindFailed, Code: StatusFailed, Text: outputFault(err)})
		}
	}
	for {
		var tick <-chan time.Time
		if out.Holding() {
			tick = time.After(partialDelay)
		}
		select {
		case <-tick:
		case <-s.queue.ready:
		}
		for _, m := range s.queue.take() {
			if m.Kind == kindDone {
				check(out.Close(m.Last))
				return
			}
			from := console.Source{Spawned: m.spawned, Rank: m.Rank, Stream: m.Stream}
			if m.from != nil {
				from.Host = m.from.site.host.Name
			}
			check(out.Write(from, m.Data, m.Last))
			if m.from != nil {
				m.from.send(message{Kind: kindShown})
			}
		}
		check(out.Tick())
	}
}

func outputFault(err error) string {
	return fmt.Sprintf("cannot write the job's output, so the job was ended: %v", err)
}
