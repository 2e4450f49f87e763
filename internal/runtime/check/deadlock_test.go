package check

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/gomca/gomca/mca/pml"
)

// modelRank runs blocking calls: synchronous sends, receives, and barriers of all ranks.
type modelRank struct {
	calls       []need
	next        int
	begun       bool
	matched     *pml.Envelope // the call has its partner, and the news of that is on its way
	barriers    uint32
	sent, taken map[int32]uint64
}

type model []*modelRank

func randomModel(r *rand.Rand) model {
	m := make(model, 2+r.IntN(3))
	var members []int32
	for rank := range m {
		m[rank], members = &modelRank{sent: map[int32]uint64{}, taken: map[int32]uint64{}}, append(members, int32(rank))
	}
	add := func(rank int, n need) { m[rank].calls = append(m[rank].calls, n) }
	for range r.IntN(12) {
		from, tag := r.IntN(len(m)), int32(r.IntN(2))
		to := (from + 1 + r.IntN(len(m)-1)) % len(m)
		recv := transfer{Op: pml.Recv, Envelope: pml.Envelope{Peer: int32(from), Tag: tag}, Sources: members}
		switch r.IntN(8) {
		case 0:
			for rank := range m {
				add(rank, need{Turn: &Turn{Members: members}})
			}
			continue
		case 1, 2:
			recv.Peer = pml.AnySource
		}
		add(from, need{Transfers: []transfer{{Op: pml.Send, Envelope: pml.Envelope{Peer: int32(to), Tag: tag}}}})
		add(to, need{Transfers: []transfer{recv}})
	}
	if calls := m[0].calls; len(calls) > 1 && r.IntN(2) == 0 {
		i := r.IntN(len(calls) - 1)
		calls[i], calls[i+1] = calls[i+1], calls[i]
	}
	return m
}

func (k *modelRank) call() *need {
	if k.next == len(k.calls) {
		return nil
	}
	return &k.calls[k.next]
}

// step takes a rank one step on, and reports whether it could.
func (m model) step(rank int) bool {
	k := m[rank]
	switch call := k.call(); {
	case call == nil:
		return false
	case !k.begun:
		k.begun = true
		if call.Turn != nil {
			k.barriers++
			call.Turn.Number = k.barriers
		}
		return true
	case call.Turn != nil:
		for _, other := range m {
			if other.barriers < k.barriers {
				return false
			}
		}
	case k.matched == nil:
		return m.match(rank)
	case call.Transfers[0].Op.Sends():
		k.sent[k.matched.Peer] += hashEnvelope(*k.matched)
	default:
		k.taken[k.matched.Peer] += hashEnvelope(*k.matched)
	}
	k.next, k.begun, k.matched = k.next+1, false, nil
	return true
}

func (m model) match(from int) bool {
	send := m[from].call().Transfers[0]
	if !send.Op.Sends() {
		return false
	}
	to, arrival := m[send.Peer], pml.Envelope{Peer: int32(from), Tag: send.Tag}
	if call := to.call(); !to.begun || to.matched != nil || call.Turn != nil || call.Transfers[0].Op.Sends() || !call.Transfers[0].Matches(arrival) {
		return false
	}
	m[from].matched, to.matched = &send.Envelope, &arrival
	return true
}

// state is nil for a rank between two calls.
func (k *modelRank) state() *state {
	s := &state{Sent: maps.Clone(k.sent), Taken: maps.Clone(k.taken), Turns: []Turn{{Number: k.barriers}}}
	switch call := k.call(); {
	case call == nil:
		s.Finalizing = true
	case !k.begun:
		return nil
	default:
		s.Waits, s.Transfers = []blockedCall{{Enough: 1, Needs: []need{*call}}}, call.Transfers
	}
	return s
}

// Ranks report at random moments, so the states that are judged together are of different ages.
func TestADeadlockIsFoundJustIfThereIsOne(t *testing.T) {
	r, deadlocks := rand.New(rand.NewPCG(5, 6)), 0
	const runs = 5000
	for run := range runs {
		m, reports, reportedAt, stuckAt := randomModel(r), blockedRanks{}, map[int32]int{}, map[int32]int{}
		report := func(rank int) {
			if s := m[rank].state(); s != nil {
				reports[int32(rank)], reportedAt[int32(rank)] = s, m[rank].next
			}
			for stuck := range reports.deadlocked() {
				if _, known := stuckAt[stuck]; !known {
					stuckAt[stuck] = reportedAt[stuck]
				}
			}
		}
		for moved := true; moved; {
			report(r.IntN(len(m)))
			moved = false
			for _, rank := range r.Perm(len(m)) {
				moved = moved || m.step(rank)
			}
		}
		hangs := false
		for rank, k := range m {
			report(rank)
			hangs = hangs || k.call() != nil
		}
		for rank, call := range stuckAt {
			if m[rank].next != call {
				t.Fatalf("run %d: rank %d was said to be stuck in call %d, and went on to %d", run, rank, call, m[rank].next)
			}
		}
		if found := reports.deadlocked() != nil; found != hangs {
			t.Fatalf("run %d: hangs is %v, and found is %v", run, hangs, found)
		}
		if hangs {
			deadlocks++
		}
	}
	if deadlocks < runs/10 || deadlocks > runs*9/10 {
		t.Errorf("%d of %d runs deadlock", deadlocks, runs)
	}
}
