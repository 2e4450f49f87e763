package pmi

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// portableChunk keeps a put inside the single 1024-byte read that Slurm does.
	portableChunk = 768

	// abortPatience is how long Abort waits to be ended by the launcher.
	abortPatience = 5 * time.Second
)

// ErrLost is returned once the connection to the launcher has ended.
var ErrLost = errors.New("lost the connection to the launcher")

// Client is a rank's connection to its launcher. Allgather, Barrier and
// Finalize are collective: every rank calls them in the same order. Abort and
// Lost may be used from any goroutine at any time.
type Client struct {
	rank, size int
	conn       io.ReadWriteCloser // nil in a job of one with no launcher
	space      string
	chunk      int // longest value of one put

	replies chan string
	lost    chan struct{}
	leaving atomic.Bool // the end of the connection is expected

	answer atomic.Pointer[func() []byte] // given to Attend

	aborting  sync.Once
	abortSent bool

	mu    sync.Mutex // one request is outstanding at a time
	round int        // makes each Allgather's keys new
}

func newClient(conn io.ReadWriteCloser, rank, size int) *Client {
	c := &Client{rank: rank, size: size, conn: conn, replies: make(chan string, 1), lost: make(chan struct{})}
	go c.listen()
	return c
}

// listen always has a read outstanding, so that the launcher's death is seen
// between requests too.
func (c *Client) listen() {
	for lines := newScanner(c.conn); lines.Scan(); {
		if answer := c.answer.Load(); answer != nil && lines.Text() == "cmd="+cmdAsk {
			go func() { c.Tell((*answer)()) }()
		} else {
			c.replies <- lines.Text()
		}
	}
	if !c.leaving.Load() {
		close(c.lost)
	}
	close(c.replies)
}

func (c *Client) greet() error {
	if _, err := c.call("response_to_init", "cmd=init pmi_version=1 pmi_subversion=1"); err != nil {
		return err
	}
	reply, err := c.call("my_kvsname", "cmd=get_my_kvsname")
	if err != nil {
		return err
	}
	c.space = reply["kvsname"]
	if c.underMcarun() {
		c.chunk = maxLine / 2
		return nil
	}
	if reply, err = c.call("maxes", "cmd=get_maxes"); err != nil {
		return err
	}
	limit, _ := strconv.Atoi(reply["vallen_max"])
	c.chunk = min(portableChunk, max(limit-1, 1))
	return nil
}

func (c *Client) underMcarun() bool { return strings.HasPrefix(c.space, ownSpace) }

// call sends one request, in one write, and returns its reply.
func (c *Client) call(want, request string) (message, error) {
	if _, err := io.WriteString(c.conn, request+"\n"); err != nil {
		return nil, ErrLost
	}
	return c.await(want)
}

func (c *Client) await(want string) (message, error) {
	line, ok := <-c.replies
	if !ok {
		return nil, ErrLost
	}
	reply, err := parse(line)
	if err != nil || reply["cmd"] != want || reply.failed() {
		return nil, fmt.Errorf("the launcher answered %.200q in place of a successful %s", line, want)
	}
	return reply, nil
}

// Rank returns this process's place in the job, from 0.
func (c *Client) Rank() int { return c.rank }

// Size returns the number of ranks in the job.
func (c *Client) Size() int { return c.size }

// Lost returns a channel that is closed if the launcher goes away before
// Finalize. With no launcher it is never ready.
func (c *Client) Lost() <-chan struct{} { return c.lost }

// Barrier returns once every rank has called it.
func (c *Client) Barrier() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.barrier()
}

func (c *Client) barrier() error {
	if c.size == 1 {
		return nil
	}
	_, err := c.call("barrier_out", "cmd=barrier_in")
	return err
}

// Finalize tells the launcher that this rank may now exit, and hangs up. It
// does not wait for the other ranks. A second call does nothing.
func (c *Client) Finalize() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil || c.leaving.Swap(true) {
		return nil
	}
	defer c.conn.Close()
	_, err := c.call("finalize_ack", "cmd=finalize")
	return err
}

// Abort ends the whole job with the exit status code, and does not return.
// mcarun prints the message of the job's first cause, with the rank that sent
// it; elsewhere the message goes to this process's standard error.
//
// A rank that aborts because a peer vanished must say "lost rank N": mcarun
// then reports what happened to that peer instead.
func (c *Client) Abort(code int, message string) {
	if c.BeginAbort(code, message); c.abortSent {
		// Exiting now would make the peers report this rank as lost.
		select {
		case <-c.lost:
		case <-time.After(abortPatience):
		}
	}
	os.Exit(ExitStatus(code))
}

// BeginAbort is the part of Abort that tells the launcher. Only the first call counts.
func (c *Client) BeginAbort(code int, message string) {
	c.aborting.Do(func() { c.abortSent = c.sendAbort(code, message) })
}

func (c *Client) sendAbort(code int, message string) (delivered bool) {
	request := fmt.Sprintf("cmd=abort exitcode=%d", code)
	if c.underMcarun() {
		_, err := fmt.Fprintf(c.conn, "%s reason=%s\n", request, encoding.EncodeToString([]byte(message[:min(len(message), c.chunk)])))
		delivered = err == nil
	}
	if !delivered {
		fmt.Fprintln(os.Stderr, strings.TrimRight(message, "\n"))
		if c.conn != nil {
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
