package mpi

import "github.com/gomca/gomca/internal/core"

// Comm is a communicator: a group of ranks, and a space of messages among them.
type Comm struct {
	p2p        *core.Comm
	process    *core.Process
	rank, size int
}

func newWorld(p *core.Process) *Comm {
	peers := make([]int32, p.Size())
	for i := range peers {
		peers[i] = int32(i)
	}
	return &Comm{p2p: p.NewComm(0, peers), process: p, rank: p.Rank(), size: p.Size()}
}

// Rank is this process's rank in the communicator.
func (c *Comm) Rank() int { return c.rank }

// Size is the number of ranks in the communicator.
func (c *Comm) Size() int { return c.size }

func (c *Comm) core() *core.Comm {
	if c == nil {
		return nil
	}
	return c.p2p
}
