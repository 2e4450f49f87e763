package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

const (
	// AnySource and AnyTag are the wildcards of a receive.
	AnySource = pml.AnySource
	AnyTag    = pml.AnyTag
	// ProcNull is a rank with which every transfer succeeds at once, and moves nothing.
	ProcNull = -3 // as in MPI's standard ABI
)

// Comm is the point-to-point side of a communicator: a context, and the ranks
// that can be addressed in it. A nil one is safe to use, and gives errors.
type Comm struct {
	engine     *progress.Engine
	pml        pml.Module
	directPML  pml.Direct // the same, if it is one
	resumes    bool       // it is a pml.Resumer
	process    *Process
	context    uint32
	peers      []int32 // the peer of each rank here
	byPeer     []int32 // the ranks in the order of their peers, unless that is their own
	irregular  bool    // it is freed or halted, or has an unacknowledged failure
	freed      bool
	checked    bool // the checker follows its messages
	operations int  // that have not been released
	sendBuffer SendBuffer
	shared     *SendBuffer     // a session's, if any
	pairs      map[int32]*pair // by peer, for partitioned transfers

	halted         error
	unacknowledged error
	buffered       map[*staged]bool // the buffered sends that have not ended
}

// NewComm returns a communicator whose rank i is peers[i] in the table of processes. All
// of them must use the same context, and for nothing else.
func (p *Process) NewComm(context uint32, peers []int32) *Comm {
	c := &Comm{engine: p.Engine, pml: p.pml, process: p, context: context, peers: peers}
	c.directPML, _ = p.pml.(pml.Direct)
	_, c.resumes = p.pml.(pml.Resumer)
	if !slices.IsSorted(peers) {
		c.byPeer = make([]int32, len(peers))
		for rank := range c.byPeer {
			c.byPeer[rank] = int32(rank)
		}
		slices.SortFunc(c.byPeer, func(a, b int32) int { return cmp.Compare(peers[a], peers[b]) })
	}
	return c
}

// Free makes later calls fail. Operations that have begun go on.
func (c *Comm) Free() {
	c.engine.Lock()
	defer c.engine.Unlock()
	c.freed, c.irregular = true, true
}

// Busy reports whether an operation may still use the context.
func (c *Comm) Busy() bool {
	c.engine.Lock()
	defer c.engine.Unlock()
	return c.operations > 0
}

// Check returns the error that such an operation would get for its arguments.
func (c *Comm) Check(kind pml.Op, rank, tag int) error {
	if c == nil {
		return errNilComm
	}
	c.engine.Lock()
	defer c.engine.Unlock()
	_, err := c.envelope(kind, rank, tag)
	return err
}

// rankOf translates a rank of the job. It needs the lock.
func (c *Comm) rankOf(peer int32) int {
	if int(peer) < len(c.peers) && c.peers[peer] == peer {
		return int(peer)
	}
	return c.searchRank(peer)
}

func (c *Comm) searchRank(peer int32) int {
	for low, high := 0, len(c.peers); low < high; {
		middle := (low + high) / 2
		rank := middle
		if c.byPeer != nil {
			rank = int(c.byPeer[middle])
		}
		switch {
		case c.peers[rank] < peer:
			low = middle + 1
		case c.peers[rank] > peer:
			high = middle
		default:
			return rank
		}
	}
	return 0
}

// plain reports whether rank and tag name one peer and one tag, and the
// communicator is usable. It needs the lock.
func (c *Comm) plain(rank, tag int) bool {
	return uint(rank) < uint(len(c.peers)) && uint(tag) <= pml.MaxTag && !c.irregular && c.engine.Err() == nil
}

// envelope checks and translates a rank and a tag. It needs the lock.
func (c *Comm) envelope(op pml.Op, rank, tag int) (pml.Envelope, error) {
	e := pml.Envelope{Context: c.context, Peer: int32(rank), Tag: int32(tag)}
	wildcards := !op.Sends()
	switch {
	case c.engine.Err() != nil:
		return e, failure(c.engine.Err())
	case c.freed:
		return e, fmt.Errorf("%w: it has been freed", ErrComm)
	case c.halted != nil:
		return e, c.halted
	case uint(tag) > pml.MaxTag && (tag != AnyTag || !wildcards):
		return e, fmt.Errorf("%w %d: tags run from 0 to %d", ErrTag, tag, pml.MaxTag)
	case uint(rank) < uint(len(c.peers)):
		e.Peer = c.peers[rank]
	case rank != ProcNull && (rank != AnySource || !wildcards):
		return e, fmt.Errorf("%w %d: the communicator has ranks 0 to %d", ErrRank, rank, len(c.peers)-1)
	}
	return e, nil
}

var errNilComm = fmt.Errorf("%w: it is nil", ErrComm)
