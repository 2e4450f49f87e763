package pmi

import (
	"fmt"
	"io"
)

// The lines by which mcarun and a rank of gomca's go beyond PMI-1. None has a
// reply, and a rank is asked only between its attend and its finalize, so no
// other program ever meets one.
const (
	cmdAttend = "gomca_attend"
	cmdAsk    = "gomca_ask"
	cmdTell   = "gomca_tell"
	cmdReport = "gomca_report"
)

// Attend offers to tell the launcher what answer returns, whenever that asks.
func (c *Client) Attend(answer func() []byte) {
	if c.underMcarun() {
		c.answer.Store(&answer)
		_, _ = io.WriteString(c.conn, "cmd="+cmdAttend+"\n") // listen reports a lost launcher
	}
}

// Tell gives the launcher an answer. Any goroutine may call it.
func (c *Client) Tell(answer []byte) {
	if text := encoding.EncodeToString(answer); c.underMcarun() && len(text) <= c.chunk && !c.leaving.Load() {
		_, _ = fmt.Fprintf(c.conn, "cmd=%s value=%s\n", cmdTell, text) // listen reports a lost launcher
	}
}

// Report gives the launcher bytes of any length, for [Events.Reported]. One goroutine at a time may call it.
func (c *Client) Report(report []byte) {
	for len(report) > 0 && c.underMcarun() && !c.leaving.Load() {
		n := min(len(report), encoding.DecodedLen(c.chunk))
		// listen reports a lost launcher.
		_, _ = fmt.Fprintf(c.conn, "cmd=%s last=%t value=%s\n", cmdReport, n == len(report), encoding.EncodeToString(report[:n]))
		report = report[n:]
	}
}

// Ask has each rank that attends tell [Events.Told] its answer.
func (s *Server) Ask() { s.tellAttending(cmdAsk) }

func (s *Server) tellAttending(cmd string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.attending {
		_, _ = io.WriteString(conn, "cmd="+cmd+"\n") // a dead rank is reported by its exit
	}
}

// attend notes how to ask a rank, or with nil that it cannot be asked any more.
func (s *Server) attend(rank int, conn io.Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attending[rank] = conn
	if conn == nil {
		delete(s.attending, rank)
	}
}
