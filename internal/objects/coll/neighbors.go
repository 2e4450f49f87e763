package coll

import "github.com/gomca/gomca/internal/runtime/core"

type neighbors struct {
	sources, destinations []int
	cartesian             bool
	fault                 error
}

// SetNeighbors gives the communicator the topology of its neighbour collectives,
// before its first use. The lists hold ranks or core.ProcNull, and are kept. A
// Cartesian topology has the same two, with the lower and then the upper
// neighbour in each dimension.
func (c *Comm) SetNeighbors(sources, destinations []int, cartesian bool) {
	c.neighbors = &neighbors{sources: sources, destinations: destinations, cartesian: cartesian}
}

// RefuseNeighbors takes the place of SetNeighbors on every rank, and makes the
// neighbour collectives fail for that reason.
func (c *Comm) RefuseNeighbors(reason error) { c.neighbors = &neighbors{fault: reason} }

func (s *schedule) amongNeighbors(a *arguments) {
	nb, peers := s.comm.neighbors, s.comm.all.peers
	for i, to := range nb.destinations {
		if to != core.ProcNull {
			s.send(peers[to], a.send.own(i))
		}
	}
	for i := range nb.sources {
		if nb.cartesian {
			// One rank may be both neighbours, and what it sends down comes from above.
			i ^= 1
		}
		if from := nb.sources[i]; from != core.ProcNull {
			s.receive(peers[from], a.recv.at(i))
		}
	}
	s.wait()
}
