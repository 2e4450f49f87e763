package coll

import "slices"

// team is the ranks of a communicator, or those of them on this host.
type team struct {
	me    int
	peers []int32 // the rank in the job of each rank here
	ranks []int   // the communicator's rank of each, or nil if it is the same
}

func (t *team) size() int { return len(t.peers) }

// name is what the program calls a rank of the team.
func (t *team) name(rank int) int {
	if t.ranks == nil {
		return rank
	}
	return t.ranks[rank]
}

// rankOf is the inverse of name.
func (t *team) rankOf(name int) int {
	if t.ranks == nil {
		return name
	}
	rank, _ := slices.BinarySearch(t.ranks, name)
	return rank
}

// hostNumbers numbers each rank's host in the order of their first ranks, given the
// host of each rank of the job.
func (t *team) hostNumbers(hostOf []int) []int {
	hosts, numbers := make([]int, t.size()), map[int]int{}
	for rank, peer := range t.peers {
		number, seen := numbers[hostOf[peer]]
		if !seen {
			number = len(numbers)
			numbers[hostOf[peer]] = number
		}
		hosts[rank] = number
	}
	return hosts
}

// onHost returns the ranks whose host has the same number as this one's.
func (t *team) onHost(hosts []int) *team {
	if slices.Max(hosts) == 0 {
		return t
	}
	local := new(team)
	for rank, host := range hosts {
		if host == hosts[t.me] {
			local.peers = append(local.peers, t.peers[rank])
			local.ranks = append(local.ranks, rank)
		}
	}
	local.me = local.rankOf(t.me)
	return local
}
