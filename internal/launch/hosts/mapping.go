package hosts

import (
	"fmt"
	"slices"
	"strings"
)

// Policy says how ranks are laid on hosts. The zero value fills one host's
// slots before the next's, and spreads what does not fit evenly.
type Policy struct {
	ByNode      bool // deal the ranks out one to a host in turn
	PerNode     int  // put this many on each host, whatever its slots
	CPUsPerRank int  // how many CPUs a rank uses, if it is more than one
	Strict      bool // refuse more ranks than slots
}

// ParsePolicy reads the value of --map-by.
func ParsePolicy(text string) (p Policy, err error) {
	words := strings.Split(strings.ToLower(text), ":")
	switch {
	case slices.Contains([]string{"", "slot", "core", "hwthread"}, words[0]):
	case words[0] == "node":
		p.ByNode = true
	case words[0] == "ppr" && len(words) >= 3 && words[2] == "node":
		p.PerNode, err = parseCount("N in ppr:N:node", words[1], 1, MaxRanks)
		words = words[2:]
	default:
		err = fmt.Errorf("%q is not one of slot, node and ppr:N:node (to place ranks within a host, use --bind-to)", text)
	}
	for i := 1; i < len(words) && err == nil; i++ {
		if n, ok := strings.CutPrefix(words[i], "pe="); ok {
			p.CPUsPerRank, err = parseCount("N in PE=N", n, 1, MaxRanks)
		} else if words[i] == "oversubscribe" || words[i] == "nooversubscribe" {
			p.Strict = words[i] == "nooversubscribe"
		} else {
			err = fmt.Errorf("%q is not one of PE=N, OVERSUBSCRIBE and NOOVERSUBSCRIBE", words[i])
		}
	}
	return p, err
}

// Mapper places the programs of one job, one after the other.
type Mapper struct {
	Policy Policy
	CPUs   func(Host) int // asked about hosts whose Slots are PerCPU

	used  map[string]int
	total int
}

// Slots returns how many ranks fill h.
func (m *Mapper) Slots(h Host) int {
	switch {
	case h.Slots == 0:
		return 0
	case m.Policy.PerNode > 0 && h.MaxSlots > 0:
		return min(m.Policy.PerNode, h.MaxSlots)
	case m.Policy.PerNode > 0:
		return m.Policy.PerNode
	case h.Slots == PerCPU:
		return max(m.CPUs(h)/max(m.Policy.CPUsPerRank, 1), 1)
	}
	return h.Slots
}

// Place returns the host of each of n more ranks. If n is 0, there are as many
// as pool has free slots.
func (m *Mapper) Place(n int, pool []Host) ([]Host, error) {
	if m.used == nil {
		m.used = map[string]int{}
	}
	counts, free := make([]int, len(pool)), 0
	for i, h := range pool {
		counts[i] = max(m.Slots(h)-m.used[h.Key()], 0)
		free += counts[i]
	}
	if n == 0 {
		n = free
	}
	if m.total += n; m.total > MaxRanks {
		return nil, fmt.Errorf("a job may have at most %d ranks", MaxRanks)
	}
	switch {
	case n == 0:
		return nil, fmt.Errorf("no slot is free on %s: give -n, or more slots", shortList(pool))
	case n > free && m.Policy.PerNode > 0:
		return nil, fmt.Errorf("%d ranks do not fit on %s at %d to a host: lower -n, or add hosts", n, shortList(pool), m.Policy.PerNode)
	case n > free && m.Policy.Strict:
		return nil, fmt.Errorf("%d ranks do not fit in the %d free slots of %s: lower -n, add hosts, or allow oversubscription", n, free, shortList(pool))
	case n > free && !m.oversubscribe(counts, n-free, pool):
		return nil, fmt.Errorf("%d ranks do not fit on %s: lower -n, or raise slots=0 or max_slots in the host list", n, shortList(pool))
	}
	var placed []Host
	for _, i := range deal(counts, n, m.Policy.ByNode) {
		m.used[pool[i].Key()]++
		placed = append(placed, pool[i])
	}
	return placed, nil
}

// oversubscribe adds extra to counts, evenly, and reports whether all fit.
func (m *Mapper) oversubscribe(counts []int, extra int, pool []Host) bool {
	room := make([]int, len(pool))
	for i, h := range pool {
		if h.MaxSlots > 0 {
			room[i] = h.MaxSlots - m.used[h.Key()] - counts[i]
		} else if h.Slots != 0 {
			room[i] = extra
		}
	}
	dealt := deal(room, extra, true)
	for _, i := range dealt {
		counts[i]++
	}
	return len(dealt) == extra
}

// deal returns up to n indexes of room, each at most room[i] times: in turn, or
// else each as often as it can be before the next.
func deal(room []int, n int, inTurn bool) []int {
	room = slices.Clone(room)
	var queue, dealt []int
	for i, r := range room {
		if r > 0 {
			queue = append(queue, i)
		}
	}
	for len(dealt) < n && len(queue) > 0 {
		i := queue[0]
		dealt = append(dealt, i)
		if room[i]--; room[i] == 0 {
			queue = queue[1:]
		} else if inTurn {
			queue = append(queue[1:], i)
		}
	}
	return dealt
}
