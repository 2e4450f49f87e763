package pmi

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const (
	// abortPatience is how long Abort waits to be ended by the launcher.
	abortPatience = 5 * time.Second

	// outputPatience is how long Abort waits for the launcher to read its message.
	outputPatience = time.Second
)

// Abort ends the whole job with the exit status code, and does not return.
// mcarun prints the message of the job's first cause, with the rank that sent
// it; elsewhere the message goes to this process's standard error.
func (c *Client) Abort(code int, message string) {
	c.BeginAbort(code, message, false)
	if c.abortSent {
		// Exiting now would make the peers report this rank as lost.
		select {
		case <-c.lost:
		case <-time.After(abortPatience):
		}
	}
	os.Exit(ExitStatus(code))
}

// BeginAbort is the part of Abort that tells the launcher. Only the first call counts.
// PeerLost says that the failure may be only the effect of another rank's end, so
// that mcarun reports what happened to that rank instead.
func (c *Client) BeginAbort(code int, message string, peerLost bool) {
	c.aborting.Do(func() { c.abortSent = c.sendAbort(code, message, peerLost) })
}

func (c *Client) sendAbort(code int, message string, peerLost bool) (delivered bool) {
	request := fmt.Sprintf("cmd=abort exitcode=%d", code)
	if c.underMcarun() {
		reason := encoding.EncodeToString([]byte(message[:min(len(message), c.chunk)]))
		_, err := fmt.Fprintf(c.conn, "%s peer_lost=%t reason=%s\n", request, peerLost, reason)
		delivered = err == nil
	}
	if !delivered {
		fmt.Fprintln(os.Stderr, strings.TrimRight(message, "\n"))
		if c.conn != nil {
			awaitReader(os.Stdout, os.Stderr) // Hydra drops what it has not read when it hears the abort
			_, err := io.WriteString(c.conn, request+"\n")
			delivered = err == nil
		}
	}
	return delivered
}

// ExitStatus turns an abort's code into an exit status, which has eight bits,
// without turning a failure into a success.
func ExitStatus(code int) int {
	if code != 0 && code&0xff == 0 {
		return 1
	}
	return code & 0xff
}
