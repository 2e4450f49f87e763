package launch

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// partialDelay is how long the start of a line waits for its end before it
	// is sent anyway, as a prompt must be.
	partialDelay = 100 * time.Millisecond

	// maxLine is the longest line that is always sent in one piece.
	maxLine = 4 << 20

	readSize = 64 << 10

	// maxPipe is the most that a pipe holds.
	maxPipe = 1 << 20
)

// outputPipe is the agent's end of a rank's standard output or error.
type outputPipe struct {
	file    *os.File
	closing atomic.Bool
}

// forward sends what the rank writes, cut at the ends of lines, until the pipe
// ends or stop is called. send may keep its data, and may block.
func (p *outputPipe) forward(send func(data []byte, last bool)) {
	defer p.file.Close()
	var (
		pending  []byte    // the start of a line
		deadline time.Time // when it is sent anyway
		room     = 512     // grows, so that quiet ranks cost little
	)
	for {
		_ = p.file.SetReadDeadline(deadline) // works on every pipe
		if p.closing.Load() {
			send(append(pending, p.remainder()...), true)
			return
		}
		pending = slices.Grow(pending, room)
		n, err := p.file.Read(pending[len(pending) : len(pending)+room])
		late := errors.Is(err, os.ErrDeadlineExceeded)
		if err != nil && !late {
			send(pending, true)
			return
		}
		if n == room {
			room = min(4*room, readSize)
		}
		old := len(pending)
		pending = pending[:old+n]
		whole := 0
		if i := bytes.LastIndexByte(pending[old:], '\n'); i >= 0 {
			whole = old + i + 1
		} else if late && !p.closing.Load() || len(pending) > maxLine {
			whole = len(pending)
		}
		if whole > 0 {
			send(bytes.Clone(pending[:whole]), false)
			pending, deadline = pending[:copy(pending, pending[whole:])], time.Time{}
		}
		if len(pending) > 0 && deadline.IsZero() {
			deadline = time.Now().Add(partialDelay)
		}
	}
}

// stop makes forward send what is in the pipe now, and return.
func (p *outputPipe) stop() {
	p.closing.Store(true)
	_ = p.file.SetReadDeadline(time.Now()) // fails only if forward has returned
}

// remainder returns what the pipe holds, without waiting for more.
func (p *outputPipe) remainder() []byte {
	buffer, n := make([]byte, maxPipe), 0
	if raw, err := p.file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buffer) }) // the file is open
	}
	return bytes.Clone(buffer[:max(n, 0)])
}
