package mapping

import (
	"cmp"
	"slices"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/hosts"
)

// layout maps, binds and ranks the processes of one program.
type layout struct {
	*mapper
	program   int
	want      int
	nodes     []*node
	processes []process
	outOfCPUs bool // some host had a slot, and no CPUs to go with it
}

// node is a host of the program.
type node struct {
	*binder
	index  int
	host   hosts.Host
	slots  int
	count  int   // the program's processes there
	onUnit []int // the same, for each of the binder's units
	next   int   // the unit whose turn it is
}

// process is a rank that has no number yet.
type process struct {
	node    *node
	binding cpus.Set
	unit    int
	onNode  int // how many were mapped to the node before it
	onUnit  int // and how many to the unit
}

func (l *layout) isDone() bool { return len(l.processes) == l.want }

// fillSlots maps as many processes as there are free slots and CPUs for.
func (l *layout) fillSlots() {
	slots := func(n *node) int { return n.slots }
	switch {
	case l.PerUnit > 0:
		l.fillUnits()
	case l.By == Node:
		l.roundRobin(slots, func(*node) int { return 1 })
	case l.Span:
		l.roundRobin(slots, func(n *node) int { return len(n.units) })
	default:
		l.roundRobin(slots, slots)
	}
}

// oversubscribe spreads the rest evenly, up to each host's max_slots.
func (l *layout) oversubscribe() {
	l.roundRobin(func(n *node) int { return cmp.Or(n.host.MaxSlots, hosts.MaxRanks) }, func(*node) int { return 1 })
}

// roundRobin goes round the hosts, and gives each up to batch processes at a time, until
// the host has limit of them.
func (l *layout) roundRobin(limit, batch func(*node) int) {
	queue := slices.Clone(l.nodes)
	for len(queue) > 0 && !l.isDone() {
		n := queue[0]
		queue = queue[1:]
		hasRoom := true
		for i := 0; i < max(batch(n), 1) && hasRoom && !l.isDone(); i++ {
			hasRoom = l.used[n.host.Key()] < limit(n) && l.addToNextUnit(n)
		}
		if hasRoom {
			queue = append(queue, n)
		}
	}
}

// fillUnits gives each unit its PerUnit processes, counting those of earlier programs.
func (l *layout) fillUnits() {
	for _, n := range l.nodes {
		for slot := l.used[n.host.Key()]; slot < min(n.slots, l.PerUnit*len(n.units)) && !l.isDone(); slot++ {
			if !l.add(n, slot/l.PerUnit) {
				l.outOfCPUs = true
			}
		}
	}
}

func (l *layout) addToNextUnit(n *node) bool {
	for range n.units {
		unit := n.next
		n.next = (n.next + 1) % len(n.units)
		if l.add(n, unit) {
			return true
		}
	}
	l.outOfCPUs = true
	return false
}

// add maps a process to a unit, and reports whether that had the CPUs for it.
func (l *layout) add(n *node, unit int) bool {
	binding, ok := n.bind(n.units[unit])
	if !ok {
		return false
	}
	l.processes = append(l.processes, process{n, binding, unit, n.count, n.onUnit[unit]})
	l.used[n.host.Key()]++
	n.count++
	n.onUnit[unit]++
	return true
}

// rank puts the processes in the order of their ranks.
func (l *layout) rank() []Rank {
	ranking := l.ranking()
	slices.SortFunc(l.processes, func(a, b process) int {
		x, y := a.order(ranking), b.order(ranking)
		return slices.Compare(x[:], y[:])
	})
	ranks := make([]Rank, len(l.processes))
	for i, p := range l.processes {
		ranks[i] = Rank{l.program, p.node.host, p.binding}
	}
	return ranks
}

func (p process) order(ranking Ranking) [3]int {
	switch ranking {
	case RankBySlot:
		return [3]int{p.node.index, p.onNode}
	case RankByNode:
		return [3]int{p.onNode, p.node.index}
	case RankByFill:
		return [3]int{p.node.index, p.unit, p.onUnit}
	case RankBySpan:
		return [3]int{p.onUnit, p.node.index, p.unit}
	}
	return [3]int{p.node.index, p.onUnit, p.unit}
}
