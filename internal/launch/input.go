package launch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// directInput returns stdin if a rank on this host can simply be given it, so
// that it consumes no more than it reads. A terminal stays with the launcher,
// which is in the terminal's session.
func directInput(stdin io.Reader) *os.File {
	if file, ok := stdin.(*os.File); ok && !isTerminal(file) {
		return file
	}
	return nil
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// forwardInput sends stdin to an agent, each piece after the last was taken.
func forwardInput(stdin io.Reader, send func(message), taken, over <-chan struct{}) {
	buffer := make([]byte, readSize)
	file, _ := stdin.(*os.File)
	terminal := file != nil && isTerminal(file)
	for {
		if terminal && !awaitTyping(int(file.Fd()), over) {
			return
		}
		n, err := stdin.Read(buffer)
		send(message{Kind: kindInput, Data: bytes.Clone(buffer[:n]), Last: err != nil})
		if err != nil {
			return
		}
		select {
		case <-taken:
		case <-over:
			return
		}
	}
}

// awaitTyping waits until a terminal has input and this process is in its
// foreground, because reading from the background would stop the process. It
// returns false if the job is over first.
func awaitTyping(fd int, over <-chan struct{}) bool {
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1); errors.Is(err, unix.EINTR) {
			continue
		}
		if foreground, err := unix.IoctlGetUint32(fd, unix.TIOCGPGRP); err != nil || int(foreground) == unix.Getpgrp() {
			return true
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-over:
			return false
		}
	}
}

// feed writes forwarded input to a rank. If the rank stops reading for good,
// nothing more is asked for.
func feed(pipe *os.File, input <-chan message, report func(message)) {
	defer pipe.Close()
	for m := range input {
		if _, err := pipe.Write(m.Data); err != nil || m.Last {
			return
		}
		report(message{Kind: kindTaken})
	}
}
