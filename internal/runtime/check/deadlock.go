package check

import (
	"maps"
	"slices"

	"github.com/gomca/gomca/mca/pml"
)

// blockedRanks holds the state in which each rank was last seen to be blocked.
//
// The states need not be of one moment, and a rank may have left its own. Take a set of
// ranks of which each waits for something that only ranks of the set can do, and that their
// states say they have not done. The first of them to leave its state would need another to
// have left before it, so none ever does.
type blockedRanks map[int32]*state

// deadlocked returns the greatest such set, or nil if it holds only ranks in Finalize.
func (all blockedRanks) deadlocked() blockedRanks {
	stuck := maps.Clone(all)
	for before := -1; len(stuck) != before; {
		before = len(stuck)
		for rank, s := range stuck {
			if slices.ContainsFunc(s.Waits, func(call blockedCall) bool { return stuck.mayReturn(rank, call) }) {
				delete(stuck, rank)
			}
		}
	}
	for _, s := range stuck {
		if !s.Finalizing {
			return stuck
		}
	}
	return nil
}

func (stuck blockedRanks) mayReturn(rank int32, call blockedCall) bool {
	ending := 0
	for _, n := range call.Needs {
		if stuck.mayEnd(rank, n) {
			ending++
		}
	}
	return ending >= call.Enough
}

func (stuck blockedRanks) mayEnd(rank int32, n need) bool {
	if n.Turn != nil {
		return stuck.absentFrom(n.Turn) == nil
	}
	return slices.ContainsFunc(n.Transfers, func(t transfer) bool {
		switch {
		case t.Op.Sends():
			return stuck.mayBeReceived(rank, t.Envelope)
		case t.Peer != pml.AnySource:
			return stuck.mayBeSent(t.Peer, rank, t.Envelope)
		}
		return slices.ContainsFunc(t.Sources, func(source int32) bool { return stuck.mayBeSent(source, rank, t.Envelope) })
	})
}

// settled reports that both ranks are stuck, and agree on which messages between them have
// been matched. Otherwise a message, or the news of its match, may be on its way.
func (stuck blockedRanks) settled(from, to int32) bool {
	return stuck[from] != nil && stuck[to] != nil && stuck[from].Sent[to] == stuck[to].Taken[from]
}

func (stuck blockedRanks) mayBeReceived(from int32, send pml.Envelope) bool {
	to := send.Peer
	arrival := pml.Envelope{Context: send.Context, Peer: from, Tag: send.Tag}
	return !stuck.settled(from, to) || slices.ContainsFunc(stuck[to].Transfers, func(t transfer) bool {
		return !t.Op.Sends() && t.Op != pml.Probe && t.Matches(arrival)
	})
}

func (stuck blockedRanks) mayBeSent(from, to int32, pattern pml.Envelope) bool {
	return !stuck.settled(from, to) || slices.ContainsFunc(stuck[from].Transfers, func(t transfer) bool {
		return t.Op.Sends() && t.Peer == to && pattern.Matches(pml.Envelope{Context: t.Context, Peer: from, Tag: t.Tag})
	})
}

// absentFrom returns the stuck members that have not begun a collective.
func (stuck blockedRanks) absentFrom(turn *Turn) (absent []int32) {
	for _, member := range turn.Members {
		if s := stuck[member]; s != nil && s.isBefore(turn) {
			absent = append(absent, member)
		}
	}
	return absent
}

// isBefore is false if the rank knows no such communicator: it is still making it, or has long been done with it.
func (s *state) isBefore(turn *Turn) bool {
	comm := turn.Series
	comm.Persistent = 0
	known, begun := false, uint32(0)
	for _, latest := range s.Turns {
		known = known || latest.Series == comm
		if latest.Series == turn.Series {
			begun = latest.Number
		}
	}
	return known && int32(begun-turn.Number) < 0
}
