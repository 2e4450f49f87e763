package pmi

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// outputTimeout is how long Abort waits for the launcher to read its message.
const outputTimeout = time.Second

// Abort asks the launcher to end the whole job with the exit status code, and reports
// whether it could. mcarun prints the message of the job's first cause, with the rank
// that sent it; elsewhere the message goes to this process's standard error.
//
// PeerLost says that the failure may be only the effect of another rank's end, so
// that mcarun reports what happened to that rank instead.
func (c *Client) Abort(code int, message string, peerLost bool) (delivered bool) {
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
