package pmi

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// portableChunk keeps a put inside the single 1024-byte read that Slurm does.
const portableChunk = 768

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
	calls  calls
	died   atomic.Pointer[func(job string, rank int)] // given to Survive
	ending atomic.Bool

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
		} else if strings.HasPrefix(lines.Text(), "cmd="+cmdReturn+" ") {
			c.calls.deliver(lines.Text())
		} else if !c.takeNews(lines.Text()) {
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
	reply, err = c.call("maxes", "cmd=get_maxes")
	if err != nil {
		return err
	}
	limit, _ := strconv.Atoi(reply["vallen_max"])
	c.chunk = min(portableChunk, max(limit-1, 1))
	return nil
}

func (c *Client) underMcarun() bool { return strings.HasPrefix(c.space, ownSpace) }

// Supervised reports that the launcher ends the job when any rank dies, and tells
// the ranks how many CPUs they share. Only mcarun does both.
func (c *Client) Supervised() bool { return c.size == 1 || c.underMcarun() }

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
