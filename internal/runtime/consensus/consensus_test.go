package consensus

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

const rounds = 3

// simulation delivers messages and news of deaths in a random order.
type simulation struct {
	random *rand.Rand
	nodes  []*node
}

type node struct {
	Member
	world     *simulation
	rank      int
	died      bool
	knowsDead []bool
	inbox     [][]Message // by sender
	running   bool
	decisions [][]byte
}

func (n *node) Dead(member int) bool { return n.knowsDead[member] }

// Send may be where the sender dies, in the middle of a broadcast.
func (n *node) Send(to int, m Message) {
	n.died = n.died || n.world.random.IntN(12) == 0
	if !n.died {
		inbox := n.world.nodes[to].inbox
		inbox[n.rank] = append(inbox[n.rank], m)
	}
}

func (n *node) propose() {
	n.running = true
	n.Propose(Proposal{
		Value:  []byte{byte(n.rank)},
		Decide: func(values [][]byte) []byte { return append(bytes.Join(values, nil), 100+byte(n.rank)) },
		Deliver: func(decision []byte) {
			n.running, n.decisions = false, append(n.decisions, decision)
		},
	})
}

// steps lists what can happen next.
func (s *simulation) steps() (steps []func()) {
	for _, n := range s.nodes {
		if n.died {
			continue
		}
		if !n.running && len(n.decisions) < rounds {
			steps = append(steps, n.propose)
		}
		for from, other := range s.nodes {
			if len(n.inbox[from]) > 0 {
				steps = append(steps, func() {
					m := n.inbox[from][0]
					n.inbox[from] = n.inbox[from][1:]
					n.Receive(from, m)
				})
			}
			if other.died && !n.knowsDead[from] {
				steps = append(steps, func() {
					n.knowsDead[from] = true
					n.NoteDeaths()
				})
			}
		}
	}
	return steps
}

func TestSurvivorsReachTheSameDecisions(t *testing.T) {
	for seed := range uint64(20000) {
		s := &simulation{random: rand.New(rand.NewPCG(seed, 0))}
		size := 1 + s.random.IntN(6)
		for rank := range size {
			n := &node{world: s, rank: rank, knowsDead: make([]bool, size), inbox: make([][]Message, size)}
			n.Join(n, rank, size)
			s.nodes = append(s.nodes, n)
		}
		for steps := s.steps(); len(steps) > 0; steps = s.steps() {
			steps[s.random.IntN(len(steps))]()
			if s.random.IntN(60) == 0 {
				s.nodes[s.random.IntN(size)].died = true
			}
		}
		survivors := slices.DeleteFunc(s.nodes, func(n *node) bool { return n.died })
		for _, n := range survivors {
			if len(n.decisions) != rounds || !slices.EqualFunc(n.decisions, survivors[0].decisions, bytes.Equal) {
				t.Fatalf("seed %d: member %d has %v, and member %d has %v", seed, n.rank, n.decisions, survivors[0].rank, survivors[0].decisions)
			}
			for _, decision := range n.decisions {
				if !slices.Contains(decision, byte(n.rank)) {
					t.Fatalf("seed %d: the decision %v lacks the value of member %d, which lives", seed, decision, n.rank)
				}
			}
		}
	}
}
