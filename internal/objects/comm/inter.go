package comm

import (
	"cmp"
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// CreateInter joins c's group to another, whose ranks make the same call. Only
// the leaders, which know each other through peer, need the last three arguments.
// If a leader cannot use them, the other group is left waiting.
func (c *Comm) CreateInter(leader int, peer *Comm, remoteLeader, tag int) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.checkIntra(); err != nil {
		return nil, err
	}
	a := c.agree("CreateInter")
	a.terms, a.fault = leader, c.group.checkRank(leader)
	a.tally = make([]int, 1+c.process.Size()) // the remote group's size, and its members
	a.bridge = func(ballot) error { return nil }
	if c.rank == leader {
		a.fault = a.lead(peer, remoteLeader, tag)
	}
	return a.create(func() (shape, error) {
		peers := make([]int32, a.tally[0])
		for i := range peers {
			peers[i] = int32(a.tally[1+i])
		}
		remote := newGroup(c.group.self, peers)
		if both := remote.Intersection(c.group); both.Size() > 0 {
			return shape{}, fmt.Errorf("%w: rank %d of the job is in both groups", ErrGroup, both.peers[0])
		}
		return shape{group: c.group, remote: remote}, nil
	})
}

// lead learns the other group from its leader, and sets up the bridge to it.
func (a *agreement) lead(peer *Comm, remoteLeader, tag int) error {
	if err := peer.Check(); err != nil {
		return fmt.Errorf("the peer communicator: %w", err)
	}
	if err := cmp.Or(peer.addressed().checkRank(remoteLeader), checkTag(tag)); err != nil {
		return err
	}
	if other := peer.addressed().peers[remoteLeader]; a.among.has(other) {
		return fmt.Errorf("%w %d: the remote leader is in the local group", core.ErrRank, remoteLeader)
	}
	link := peer.process.NewComm(peer.context(localLane), peer.addressed().peers)
	swap := func(mine, theirs []int) (int, error) {
		send := link.Isend(elem.Bytes(mine), remoteLeader, tag)
		status, err := receive(link, theirs, remoteLeader, tag)
		_, sendErr := send.Wait()
		return status.Count, cmp.Or(err, sendErr)
	}
	a.bridge = func(b ballot) error {
		if b.termsDiffer() {
			b[faultyRank] = int(a.among.self) + 1
		}
		b = b[:highTerms] // each group has terms of its own
		theirs := make(ballot, len(b))
		_, err := swap(b, theirs)
		b.merge(theirs)
		return err
	}
	var err error
	a.tally[0], err = swap(a.among.jobRanks(), a.tally[1:])
	return err
}

// Merge returns an intracommunicator of both groups. If they differ in high,
// the one that set it comes second.
func (c *Comm) Merge(high bool) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.checkInter(); err != nil {
		return nil, err
	}
	a, side := c.agree("Merge"), 0
	if local, _ := c.starts(); local > 0 {
		side = 1
	}
	if a.tally = make([]int, 2); high {
		a.tally[side] = 1
	}
	return a.create(func() (shape, error) {
		switch mine, theirs := a.tally[side] > 0, a.tally[1-side] > 0; {
		case mine == theirs:
			return shape{group: c.whole}, nil
		case mine:
			return shape{group: concat(c.remote, c.group)}, nil
		}
		return shape{group: concat(c.group, c.remote)}, nil
	})
}

// starts gives the places in whole of an intercommunicator's groups.
func (c *Comm) starts() (local, remote int) {
	if c.whole.peers[0] == c.group.peers[0] {
		return 0, c.group.Size()
	}
	return c.remote.Size(), 0
}
