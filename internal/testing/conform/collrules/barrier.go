package collrules

import (
	"fmt"
	"math/big"

	"github.com/gomca/gomca/mca/coll"
)

// A barrier has no data, so the simulation follows instead which ranks each one knows
// to have entered it. Only a receive tells that: a send may end before its receive begins.

// knowledge has a bit for each rank. It is never changed, so messages can share it.
type knowledge = *big.Int

func union(a, b knowledge) knowledge { return new(big.Int).Or(a, b) }

// learn follows a shared step in a barrier.
func learn(members []*rank, step coll.Step) {
	all := new(big.Int)
	for _, m := range members {
		if step.Kind != coll.Bcast && step.Kind != coll.Scatter || m.shape.Rank == int(step.Peer) {
			all = union(all, m.knows)
		}
	}
	for _, m := range members {
		if step.Kind != coll.Gather || m.shape.Rank == int(step.Peer) {
			m.knows = union(m.knows, all)
		}
	}
}

func (sim *simulation) checkBarrier() error {
	for rank, r := range sim.ranks {
		for other := range sim.ranks {
			if r.knows.Bit(other) == 0 {
				return fmt.Errorf("rank %d may leave before rank %d has entered", rank, other)
			}
		}
	}
	return nil
}
