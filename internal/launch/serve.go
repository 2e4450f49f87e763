package launch

import (
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
)

// ServeAgent runs this host's part of a job for the head at the other end of in
// and out. If it returns an error, the process must exit, which ends the ranks.
func ServeAgent(in io.Reader, out io.Writer, release string, prepare Prepare) error {
	if _, err := fmt.Fprintf(out, "%s %d %s\n", greeting, protocol, release); err != nil {
		return err
	}
	link, orders, reports := newWire(in, out), newMailbox(), newMailbox()
	gone := make(chan struct{})
	a := newAgent(os.Environ(), prepare, nil, reports.put)
	go func() {
		a.serve(orders)
		close(gone)
	}()
	suspended := false
	link.silenceLimit.Store(int64(time.Minute)) // until the first beat
	err := link.run(reports, func() {}, func(m message) {
		suspended = m.Kind == kindSuspend || suspended && m.Signal != syscall.SIGCONT && m.Kind != kindStop
		switch {
		case suspended:
			link.silenceLimit.Store(0)
		case m.Kind == kindBeat:
			link.silenceLimit.Store(int64(m.Wait))
		}
		if m.Kind == kindBeat {
			reports.put(m)
		} else {
			orders.put(m)
		}
	})
	if err == nil {
		return nil
	}
	orders.put(message{Kind: kindStop, Signal: syscall.SIGKILL})
	select {
	case <-gone:
	case <-time.After(faultGrace): // its output has nowhere to go
	}
	return fmt.Errorf("lost the link to mcarun: %w", err)
}
