package comm

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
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
	a.tally = make([]int, 1+c.jobRoom()) // the remote group's size, and its members
	a.bridge = func(ballot) error { return nil }
	m := &meeting{agreement: a, root: leader, unguard: func() {}}
	defer func() { m.unguard() }()
	if c.rank == leader {
		a.fault = m.leadInter(peer, remoteLeader, tag)
	}
	return a.create(func() (shape, error) {
		if a.tally[0] == acrossJobs {
			return m.planInter()
		}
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

// jobRoom is how many ranks of c's job another group may have, or 0 if c's are not of one job.
func (c *Comm) jobRoom() int {
	if c.foreign != nil {
		return 0
	}
	return c.process.Size()
}

// acrossJobs stands for the size of the remote group, if the two are not all of one job.
const acrossJobs = -1

// planInter makes the ranks of both groups known to each other.
func (m *meeting) planInter() (shape, error) {
	if _, err := m.allgather(nil); err != nil {
		return shape{}, err
	}
	remote, err := m.connect()
	if err == nil {
		_, err = m.allgather(nil) // for an error that only some ranks have
	}
	return shape{group: m.parent.group, remote: remote}, err
}

// leadInter learns the other group from its leader, and sets up the bridges to it.
func (m *meeting) leadInter(peer *Comm, remoteLeader, tag int) error {
	a, p := m.agreement, m.parent.process
	if err := peer.Check(); err != nil {
		return fmt.Errorf("the peer communicator: %w", err)
	}
	if err := cmp.Or(peer.addressed().checkRank(remoteLeader), checkTag(tag)); err != nil {
		return err
	}
	other := peer.addressed().peers[remoteLeader]
	if a.among.has(other) {
		return fmt.Errorf("%w %d: the remote leader is in the local group", core.ErrRank, remoteLeader)
	}
	link := peer.process.NewComm(peer.context(localLane), []int32{other})
	m.unguard = peer.Guard(link)
	swap := func(mine, theirs []int) (int, error) {
		send := link.Isend(elem.Bytes(mine), 0, tag)
		status, err := receive(link, theirs, 0, tag)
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
	m.bridged = &bridge{first: precedes(p, a.among.self, other), swap: func(mine []byte) ([]byte, error) {
		send := link.Isend(mine, 0, tag)
		theirs, err := receiveAny(link, 0, tag)
		_, sendErr := send.Wait()
		return theirs, cmp.Or(err, sendErr)
	}}
	var members []int // none, if they would mean nothing to the other leader
	if m.parent.foreign == nil && !p.IsForeign(other) {
		members = a.among.jobRanks()
	}
	theirs := make([]int, p.Size())
	size, err := swap(members, theirs)
	a.tally[0] = acrossJobs
	if members != nil && size > 0 {
		a.tally[0] = copy(a.tally[1:], theirs[:size])
	}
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
	a.tally = make([]int, 2)
	if high {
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

var errOtherGroup = fmt.Errorf("%w: the other group has met a failure", mca.ErrPeerLost)

// crossBridge follows the count within this group, which has ended with err. A failure
// in one group goes into the ballot, since the other would not otherwise learn of it.
func (a *agreement) crossBridge(b ballot, err error) error {
	if err == nil {
		err = a.bridge(b)
		if err != nil {
			b[lostRank] = 1
		}
		goesOn := b[highTicket] != -b[lowTicket] && b[lostRank]+b[faultyRank]+b[fullRank] == 0
		err = cmp.Or(err, a.count(b[:entries]))
		if !goesOn {
			return err
		}
	}
	if errors.Is(err, mca.ErrPeerLost) || errors.Is(err, core.ErrRevoked) {
		b[lostRank] = 1
		_ = a.bridge(b) // the first error stands
	}
	return err
}
