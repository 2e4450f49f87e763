package launch

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// greeting starts an agent's first line, which goes on with its protocol
	// and release. Every release must keep that much, so that a mismatch can be named.
	greeting = "gomca-agent"

	// maxNoise bounds what a login script may print before the greeting.
	maxNoise = 1 << 20
)

// silenceError is the end of a wire on which nothing arrived for too long.
type silenceError time.Duration

func (e silenceError) Error() string { return fmt.Sprintf("no answer for %v", time.Duration(e)) }

// wire carries messages over a byte stream, and notices when the far end has
// fallen silent. Its ends beat however the ranks fare.
type wire struct {
	reader       *bufio.Reader
	writer       io.Writer
	heard        atomic.Bool  // any byte, since the last look
	beaten       atomic.Bool  // a beat, likewise
	silenceLimit atomic.Int64 // a time.Duration, or 0 for no limit
}

func newWire(r io.Reader, w io.Writer) *wire {
	link := &wire{writer: w}
	link.reader = bufio.NewReader(readerFunc(func(p []byte) (int, error) {
		defer link.heard.Store(true)
		return r.Read(p)
	}))
	return link
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// awaitGreeting skips to an agent's greeting, and checks it against release.
func (w *wire) awaitGreeting(release string) error {
	for skipped := 0; skipped < maxNoise; {
		line, err := w.reader.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if _, rest, found := strings.Cut(string(line), greeting+" "); found {
			if theirs, name, _ := strings.Cut(strings.TrimSpace(rest), " "); theirs != fmt.Sprint(protocol) {
				return &Failure{StatusFailed, fmt.Sprintf("it has gomca %.40s (launch protocol %.10s), which cannot work with this host's %s (protocol %d). "+
					"Install the same release on every host.", name, theirs, release, protocol)}
			}
			return nil
		}
		skipped += len(line)
	}
	return &Failure{StatusFailed, "it printed over 1 MiB before the agent started. Quieten its login scripts."}
}

// run sends what is put in outbox and delivers what arrives, until kindDone has
// passed either way or the wire fails. It calls beat ten times or more within
// its silence limit.
func (w *wire) run(outbox *mailbox, beat func(), deliver func(message)) error {
	ended, over := make(chan error, 2), make(chan struct{})
	defer close(over)
	go func() { ended <- w.receive(deliver) }()
	go func() {
		// A failure to write is left to the reader, which may have more to read.
		if w.transmit(outbox, over) {
			ended <- nil
		}
	}()
	// Silence is counted in beats, so a pause of this process is not held against the other.
	// Only a beat shows that the link works both ways. Other bytes put the verdict off
	// while they keep coming, since a beat may be waiting behind them.
	var sinceBeat, sinceByte time.Duration
	for {
		silenceLimit := time.Duration(w.silenceLimit.Load())
		interval := min(silenceLimit/10, time.Second)
		if silenceLimit == 0 {
			interval = time.Second
		}
		select {
		case err := <-ended:
			return err
		case <-time.After(interval):
		}
		sinceBeat += interval
		sinceByte += interval
		if w.beaten.Swap(false) || silenceLimit == 0 {
			sinceBeat = 0
		}
		if w.heard.Swap(false) {
			sinceByte = 0
		}
		if silenceLimit > 0 && sinceBeat >= silenceLimit && sinceByte >= 2*interval {
			return silenceError(silenceLimit)
		}
		beat()
	}
}

// transmit reports whether it has sent kindDone.
func (w *wire) transmit(outbox *mailbox, over <-chan struct{}) bool {
	buffer := bufio.NewWriter(w.writer)
	encoder := gob.NewEncoder(buffer)
	for {
		select {
		case <-over:
			return false
		case <-outbox.ready:
		}
		for _, m := range outbox.take() {
			// srun passes output on only at the end of a line.
			if encoder.Encode(m) != nil || buffer.WriteByte('\n') != nil {
				return false
			}
			if m.Kind == kindDone {
				return buffer.Flush() == nil
			}
		}
		if buffer.Flush() != nil {
			return false
		}
	}
}

func (w *wire) receive(deliver func(message)) error {
	decoder := gob.NewDecoder(w.reader)
	for {
		var m message
		if err := decoder.Decode(&m); err != nil {
			return err
		}
		if _, err := w.reader.Discard(1); err != nil {
			return err
		}
		if m.Kind == kindBeat {
			w.beaten.Store(true)
		}
		deliver(m)
		if m.Kind == kindDone {
			return nil
		}
	}
}
