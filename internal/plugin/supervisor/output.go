package supervisor

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
)

const (
	lastLines   = 8
	longestLine = 300
)

// crashLine begins a Go program's last words, of which the first say the most.
var crashLine = regexp.MustCompile(`^(panic|fatal error|SIG[A-Z]+): `)

// output takes all that a plugin prints. It finds the handshake, keeps the last
// lines for an error, and passes on what comes once the plugin is in use.
type output struct {
	handshake chan handshake
	ended     chan struct{}

	mu      sync.Mutex
	lines   []string
	crashed bool
	echo    bool
}

func newOutput() *output {
	return &output{handshake: make(chan handshake, 1), ended: make(chan struct{})}
}

func (o *output) read(from *os.File) {
	defer close(o.ended)
	defer from.Close()
	lines := bufio.NewReader(from)
	found := false
	for {
		line, err := lines.ReadSlice('\n')
		if !found {
			var h handshake
			h, line, found = cutHandshake(line)
			if found {
				o.handshake <- h
			}
		}
		_, _ = o.Write(line)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	echo := o.echo
	for line := range strings.Lines(string(text)) {
		o.keep(line)
	}
	o.mu.Unlock()
	if echo {
		_, _ = os.Stderr.Write(text) // there is nobody to tell
	}
	return len(text), nil
}

// keep holds the last lines, or after a crash its first ones. It needs the lock.
func (o *output) keep(line string) {
	if !o.crashed && crashLine.MatchString(line) {
		o.crashed = true
		o.lines = nil
	}
	line = strings.TrimSpace(line)
	full := len(o.lines) == lastLines
	if line == "" || full && o.crashed {
		return
	}
	if full {
		o.lines = o.lines[1:]
	}
	o.lines = append(o.lines, fmt.Sprintf("%.*s", longestLine, line))
}

// passOn makes later output that of the rank.
func (o *output) passOn() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.echo = true
}

// last quotes the last lines, as the end of a sentence.
func (o *output) last() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.lines) == 0 {
		return ""
	}
	return "; its last output:\n    " + strings.Join(o.lines, "\n    ")
}
