package coll

import "slices"

// team is the ranks that an algorithm runs among.
type team struct {
	me    int
	peers []int32 // the rank in the job of each rank here
	ranks []int   // the communicator's rank of each, or nil if it is the same
	board *board  // nil unless they all share memory
	hosts *hosts  // nil unless there are several, and one has several ranks
}

// hosts is a team in two levels. The leader of a host is its first rank.
type hosts struct {
	local   team
	leaders team // its me is this host's number, on the other ranks of the host too
	places  []place
	// firsts holds each leader's rank and then the team's size. It is nil unless the
	// ranks of each host are consecutive.
	firsts []int
}

// place is a rank's host, and its rank there.
type place struct{ host, rank int }

func (t *team) size() int { return len(t.peers) }

// name is what the program calls a rank of the team.
func (t *team) name(rank int) int {
	if t.ranks == nil {
		return rank
	}
	return t.ranks[rank]
}

// peer is the rank in the job of a rank that is counted around a ring.
func (t *team) peer(rank int) int32 { return t.peers[t.wrap(rank)] }

// wrap takes a rank that is at most one lap out.
func (t *team) wrap(rank int) int {
	switch {
	case rank < 0:
		return rank + t.size()
	case rank >= t.size():
		return rank - t.size()
	}
	return rank
}

// onHost is the team that has the board, if any has.
func (t *team) onHost() *team {
	if t.hosts != nil {
		return &t.hosts.local
	}
	return t
}

func (h *hosts) leads() bool { return h.local.me == 0 }

// byHost sorts the team by the host of each rank of the job.
func (t *team) byHost(hostOf []int) *hosts {
	h := &hosts{places: make([]place, t.size())}
	numbers := map[int]int{}
	var counts []int
	for rank, peer := range t.peers {
		host, seen := numbers[hostOf[peer]]
		if !seen {
			host, counts = len(counts), append(counts, 0)
			numbers[hostOf[peer]] = host
			h.leaders.peers, h.firsts = append(h.leaders.peers, peer), append(h.firsts, rank)
		}
		h.places[rank] = place{host, counts[host]}
		counts[host]++
		if hostOf[peer] == hostOf[t.peers[t.me]] {
			h.local.peers, h.local.ranks = append(h.local.peers, peer), append(h.local.ranks, rank)
		}
	}
	h.leaders.me, h.local.me = h.places[t.me].host, h.places[t.me].rank
	if h.firsts = append(h.firsts, t.size()); !slices.IsSortedFunc(h.places, func(a, b place) int { return a.host - b.host }) {
		h.firsts = nil
	}
	return h
}

// tree is a rank's part in a binomial tree. Its place counts from the root. Its
// children are at the powers of two below reach, and its parent reach before it.
type tree struct {
	place, reach int
	size         int // of its subtree, which holds the places from its own on
}

func (t *team) treeFrom(root int) tree {
	tr := tree{place: t.wrap(t.me - root), reach: 1}
	for tr.reach < t.size() && tr.place&tr.reach == 0 {
		tr.reach *= 2
	}
	tr.size = min(tr.reach, t.size()-tr.place)
	return tr
}
