package check

import (
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/mca/pml"
)

// report words a deadlock in a job of that size, as the hang report would.
func (stuck blockedRanks) report(size int) *Mistake {
	ranks := make([]inquiry.Rank, size)
	for rank := range ranks {
		ranks[rank].Fate = "not known to be stuck"
		if s := stuck[int32(rank)]; s != nil {
			ranks[rank].Answer = stuck.answer(int32(rank), s)
		}
	}
	kind, advice := stuck.diagnose()
	return &Mistake{kind, strings.TrimSuffix(inquiry.Hang(ranks)+advice, "\n")}
}

func (stuck blockedRanks) answer(rank int32, s *state) *inquiry.Answer {
	calls, items := map[string]int{}, map[inquiry.Item]int{}
	if s.Finalizing {
		calls["in Finalize"] = 1
	}
	for _, t := range s.Transfers {
		items[t.item(false)] = 1
	}
	for _, call := range s.Waits {
		var begun []string
		for _, n := range call.Needs {
			if stuck.mayEnd(rank, n) {
				continue
			}
			if n.Site != call.Site && len(begun) < maxListed && !slices.Contains(begun, n.Site) {
				begun = append(begun, n.Site)
			}
			stuck.addItems(items, n)
		}
		words := "in " + call.Site
		if begun != nil {
			words += ", for " + strings.Join(begun, " and ")
		}
		calls[words]++
	}
	a := &inquiry.Answer{Calls: inquiry.ListCalls(calls)}
	a.SetItems(items)
	return a
}

func (stuck blockedRanks) addItems(items map[inquiry.Item]int, n need) {
	for _, t := range n.Transfers {
		delete(items, t.item(false))
		items[t.item(true)] = 1
	}
	if n.Turn == nil {
		return
	}
	item := inquiry.Item{Kind: inquiry.Collective, Awaited: true, Name: n.Turn.Name, Comm: n.Comm, First: int(slices.Min(n.Turn.Members))}
	for _, member := range stuck.absentFrom(n.Turn) {
		item.Peer = int(member)
		items[item] = 1
	}
}

func (t transfer) item(awaited bool) inquiry.Item {
	item := inquiry.Item{Kind: inquiry.Probe, Awaited: awaited, Peer: int(t.Peer), Tag: int(t.Tag), Bytes: t.Bytes, Comm: t.Comm}
	if t.Op.Sends() {
		item.Kind = inquiry.Send
	} else if t.Op.Receives() {
		item.Kind = inquiry.Receive
	}
	return item
}

// diagnose tells the deadlocks that would not show without the check from those that would.
func (stuck blockedRanks) diagnose() (kind Kind, advice string) {
	kind = Deadlock
	for rank, s := range stuck {
		for _, call := range s.Waits {
			for _, n := range call.Needs {
				if stuck.mayEnd(rank, n) {
					continue
				}
				if n.Turn != nil && n.Turn.Held && kind == Deadlock {
					advice = "  MPI lets any collective wait for all its ranks, and under --check each does."
				}
				for _, t := range n.Transfers {
					switch {
					case !t.Op.Sends():
					case stuck[t.Peer].Finalizing:
						return NeverReceived, ""
					case t.Op == pml.Send:
						kind = NeedsBuffering
						advice = "  MPI lets any send wait for its receive, and under --check each does. Post the receive first, or use Sendrecv or Isend."
					}
				}
			}
		}
	}
	return kind, advice
}
