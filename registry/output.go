package registry

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
)

const (
	lastLines   = 8
	longestLine = 300
)

var (
	// handshakeLine may follow noise that did not end its line.
	handshakeLine = regexp.MustCompile(`\d\|(\d+)\|[a-z]+\|([^|]+)(\|.*)?\n`)
	// crashLine begins a Go program's last words, of which the first say the most.
	crashLine = regexp.MustCompile(`^(panic|fatal error|SIG[A-Z]+): `)
)

// greeting is what a handshake says. It is zero until there has been one.
type greeting struct{ version, socket string }

// output takes all that a plugin prints. It finds the handshake, keeps the last
// lines for an error, and passes on what comes once the plugin is in use.
type output struct {
	handshake *io.PipeReader // gives that line alone
	shake     *io.PipeWriter
	ended     chan struct{}

	mu       sync.Mutex
	greeting greeting
	lines    []string
	crashed  bool
	echo     bool
}

func newOutput() *output {
	o := &output{ended: make(chan struct{})}
	o.handshake, o.shake = io.Pipe()
	return o
}

func (o *output) read(from *os.File) {
	defer close(o.ended)
	defer o.shake.Close()
	defer from.Close()
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadSlice('\n')
		if o.greeted().version == "" {
			line = o.findHandshake(line)
		}
		_, _ = o.Write(line)
		if err != nil && err != bufio.ErrBufferFull { //nolint:errorlint // never wrapped
			return
		}
	}
}

// findHandshake returns the part of a line that is not the handshake.
func (o *output) findHandshake(line []byte) []byte {
	at := handshakeLine.FindSubmatchIndex(line)
	if at == nil {
		return line
	}
	o.mu.Lock()
	o.greeting = greeting{version: string(line[at[2]:at[3]]), socket: string(line[at[4]:at[5]])}
	o.mu.Unlock()
	_, _ = o.shake.Write(line[at[0]:]) // go-plugin reads until the end
	return line[:at[0]]
}

func (o *output) greeted() greeting {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.greeting
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	echo := o.echo
	for line := range strings.Lines(string(text)) {
		if !o.crashed && crashLine.MatchString(line) {
			o.crashed, o.lines = true, nil
		}
		if line = strings.TrimSpace(line); line != "" && (!o.crashed || len(o.lines) < lastLines) {
			o.lines = append(o.lines[max(len(o.lines)+1-lastLines, 0):], fmt.Sprintf("%.*s", longestLine, line))
		}
	}
	o.mu.Unlock()
	if echo {
		_, _ = os.Stderr.Write(text) // there is nobody to tell
	}
	return len(text), nil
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
