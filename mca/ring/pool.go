package ring

import (
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/shm"
)

// pool tracks the chunks through which a member sends bodies too long for a ring.
type pool struct {
	free      []int
	borrowers []*Peer // those with loans
}

// loan is a chunk that is free again once its reader has passed a position.
type loan struct {
	chunk int
	until uint64
}

func newPool(chunks, members int) pool {
	free := make([]int, chunks)
	for i := range free {
		free[i] = chunks - 1 - i
	}
	return pool{free: free, borrowers: make([]*Peer, 0, members)}
}

func (g *Group) chunk(writer, chunk, length int) []byte {
	return g.mem[g.layout.pool(writer)+chunk*MaxBody:][:length:MaxBody]
}

// mayBorrow reports whether the peer can have a chunk, with that many left over.
func (p *Peer) mayBorrow(reserve int) bool {
	g := p.group
	// Each look at a reader's position costs a cache miss, so loans are left to
	// pile up until they are in the way.
	if len(p.loans) == g.layout.Depth || len(g.pool.free) <= reserve {
		g.collectLoans()
	}
	return len(p.loans) < g.layout.Depth && len(g.pool.free) > reserve
}

// chunkToSpare is mayBorrow for a body that the ring could also take.
func (p *Peer) chunkToSpare() bool { return p.mayBorrow(p.group.layout.Chunks / 2) }

// prepareChunk fetches the start of the next chunk, while the reader is busy
// with the last.
func (p *Peer) prepareChunk(length int) {
	if g := p.group; p.mayBorrow(0) {
		shm.Prefetch(g.chunk(g.Slot(), g.pool.free[len(g.pool.free)-1], min(length, pageSize)))
	}
}

func (p *Peer) claimChunk(kind uint8, word uint64, length int) ([]byte, bool) {
	g := p.group
	if !p.mayBorrow(0) {
		g.starved = true
		return nil, false
	}
	last := len(g.pool.free) - 1
	chunk := g.pool.free[last]
	if !p.reserveElsewhere(newMark(kind, formPooled, length), word, uint64(chunk)) {
		return nil, false
	}
	g.pool.free = g.pool.free[:last]
	return p.borrow(chunk, length), true
}

// borrow notes that the claimed record holds a chunk, and returns its bytes.
func (p *Peer) borrow(chunk, length int) []byte {
	g := p.group
	if len(p.loans) == 0 {
		g.pool.borrowers = queue.Extend(g.pool.borrowers, p)
	}
	p.loans = queue.Extend(p.loans, loan{chunk, p.head + p.claimed.size})
	return g.chunk(g.Slot(), chunk, length)
}

func (g *Group) collectLoans() {
	remaining := g.pool.borrowers[:0]
	for _, p := range g.pool.borrowers {
		passed, n := p.passed(), 0
		for ; n < len(p.loans) && p.loans[n].until <= passed; n++ {
			g.pool.free = queue.Extend(g.pool.free, p.loans[n].chunk)
		}
		p.loans = p.loans[:copy(p.loans, p.loans[n:])]
		if len(p.loans) > 0 {
			remaining = queue.Extend(remaining, p)
		}
	}
	g.pool.borrowers = remaining
}

// Fragment is the size of the pieces in which a transfer of total bytes keeps
// both sides copying at once.
func (p *Peer) Fragment(total int) int {
	return min(max(total/4, 8<<10)&^(pageSize-1), p.group.layout.Fragment)
}
