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

// inputs holds, by rank, the forwarded input that a host's ranks have yet to be given.
// The head sends as fast as the fastest rank reads, so one that never reads holds up no other.
type inputs map[int]*mailbox

// newInputs returns the queues of w's ranks. direct says that a lone reader needs none.
func newInputs(w *work, direct bool) inputs {
	queues := inputs{}
	for _, r := range w.Ranks {
		if w.StdinRank == AllRanks || w.StdinRank == r.Rank && !direct {
			queues[r.Rank] = newMailbox()
		}
	}
	return queues
}

func (queues inputs) put(m message) {
	for _, queue := range queues {
		queue.put(m)
	}
}

// feed writes forwarded input to a rank. If the rank stops reading for good,
// nothing more is asked for.
func feed(pipe *os.File, queue *mailbox, report func(message)) {
	defer pipe.Close()
	given := 0
	for range queue.ready {
		for _, m := range queue.take() {
			_, err := pipe.Write(m.Data)
			if m.Last {
				return
			}
			if err == nil {
				given++
				report(message{Kind: kindTaken, Code: given})
			}
		}
	}
}

// startInput forwards standard input to the hosts of the ranks that read it.
func (h *head) startInput(rank int) {
	var readers []*site
	switch {
	case rank == AllRanks:
		readers = h.plan.used
	case rank < 0 || h.plan.ranks[rank].site.here && directInput(h.job.Stdin) != nil:
		return
	default:
		readers = []*site{h.plan.ranks[rank].site}
	}
	var nodes []*node
	for _, s := range readers {
		nodes = append(nodes, h.nodes[s])
	}
	send := func(m message) {
		for _, n := range nodes {
			n.send(m)
		}
	}
	go forwardInput(h.job.Stdin, send, h.inputTaken, h.over)
}
