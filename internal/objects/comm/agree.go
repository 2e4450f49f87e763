package comm

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// ballot is what a rank brings to a round of an agreement: the entries below,
// and in the first round a tally. The outcome holds the largest of each entry,
// so a negated entry gives the smallest, and the sum of the tallies.
type ballot []int

const (
	highTicket = iota
	lowTicket  // negated
	leap       // how far to go on from the highest ticket, to get clear of a rival
	fullRank   // 1 + the rank in the job of one with no vacant slot
	faultyRank // 1 + that of one with a bad argument
	lostRank   // not 0 if a rank of either group has failed, for an agreement with a bridge
	highTerms
	lowTerms // negated
	entries
)

func (b ballot) merge(other ballot) {
	for i := range b {
		if i < entries {
			b[i] = max(b[i], other[i])
		} else {
			b[i] += other[i]
		}
	}
}

func (b ballot) termsDiffer() bool { return b[highTerms] != -b[lowTerms] }

// agreement finds a slot that is vacant on each of some ranks. It holds no lock
// while it waits, so any number can run at once, in any order. It has a tag of
// its own instead of using collectives, so that it may run in the background,
// or among a part of a communicator's ranks.
type agreement struct {
	parent *Comm
	among  *Group
	link   *core.Comm // to among
	tag    int
	turn   *coll.Creation // nil if only a part of the ranks make the call
	// bridge merges in, on one rank, the ballot of another group.
	bridge func(ballot) error
	// counter, if set, takes the place of count.
	counter func(ballot) error
	// resilient means that the counter outlives any of the ranks, and a revocation.
	resilient bool

	fault error // in this rank's arguments
	terms int   // a digest of the arguments that must be equal on every rank
	tally []int // of one length on every rank
}

// agree takes the next turn among the creations from c, for the call of that name.
func (c *Comm) agree(name string) *agreement {
	c.coll.Synchronize(name)
	return c.agreeLater(name)
}

// agreeLater is agree for a call that does not block.
func (c *Comm) agreeLater(name string) *agreement {
	a := c.agreeAmong(c.whole, creationLane, int(c.creations.Add(1)&pml.MaxTag))
	a.turn = new(c.coll.CountCreation(name))
	return a
}

func (c *Comm) agreeAmong(among *Group, lane, tag int) *agreement {
	c.creating.Add(1)
	return &agreement{parent: c, among: among, link: c.process.NewComm(c.context(lane), among.peers), tag: tag}
}

func digest(lists ...[]int) int {
	h := fnv.New64a()
	for _, list := range lists {
		h.Write(elem.Bytes([]int{len(list)}))
		h.Write(elem.Bytes(list))
	}
	return int(h.Sum64() >> 1)
}

// create reaches the agreement, and then makes a communicator of the shape that
// plan gives. It returns nil if that has no group, or one without this process.
func (a *agreement) create(plan func() (shape, error)) (*Comm, error) {
	defer a.parent.creating.Add(-1)
	if !a.resilient {
		defer a.parent.Guard(a.link)()
	}
	// A rank that agrees only with itself would not otherwise hear of Finalize.
	if err := a.link.Check(pml.Send, core.ProcNull, a.tag); err != nil {
		return nil, err
	}
	if a.turn != nil && a.among.Size() > 1 {
		stop := a.parent.coll.WatchCreation(*a.turn, a.neighbors())
		defer stop()
	}
	agreed, err := a.reach()
	if err != nil {
		return nil, err
	}
	slot := agreed.slot()
	s, err := plan()
	if err != nil || s.group == nil || s.group.Rank() == Undefined {
		slots.set(slot, vacant)
		return nil, err
	}
	slots.set(slot, occupied)
	c := newComm(a.parent.process, slot, s)
	c.coll.SetSerial(int64(agreed))
	c.enroll(agreed)
	return c, nil
}

// planned is the plan of a shape that is known before the agreement.
func (s shape) planned() (shape, error) { return s, nil }

// reach has every rank propose its first vacant slot, and go on from the highest
// proposal until they are equal. One round is usual.
func (a *agreement) reach() (agreed ticket, err error) {
	floor := slots.nextTicket()
	var lapStart ticket
	for round := 0; ; round++ {
		mine, found, contended := slots.propose(floor)
		b := a.ballot(mine, found)
		if contended {
			b[leap] = 1 + rand.IntN(8<<min(round, 9))
		}
		if round == 0 {
			b = append(b, a.tally...)
			a.tally = b[entries:]
		}
		if found && mine >= slotCount {
			// An earlier owner's message that nobody received must not reach the new one.
			for lane := 0; lane < lanes && err == nil; lane++ {
				err = a.parent.process.DiscardMessages(contextOf(mine.slot(), lane))
			}
		}
		if err == nil {
			err = a.vote(b)
		}
		if err == nil && b[highTicket] == -b[lowTicket] {
			return mine, nil
		}
		if found {
			slots.set(mine.slot(), vacant)
		}
		floor = ticket(b[highTicket] + b[leap])
		if round == 0 || b[leap] > 0 {
			lapStart = floor
		}
		if err == nil && floor > lapStart+slotCount {
			err = fmt.Errorf("%w: no context is vacant on all the ranks; free some communicators", ErrTooMany)
		}
		if err != nil {
			return 0, err
		}
	}
}

func (a *agreement) ballot(proposal ticket, found bool) ballot {
	b := ballot{highTicket: int(proposal), lowTicket: -int(proposal), highTerms: a.terms, lowTerms: -a.terms}
	if !found {
		b[fullRank] = int(a.among.self) + 1
	}
	if a.fault != nil {
		b[faultyRank] = int(a.among.self) + 1
	}
	return b
}

// vote replaces b by the outcome, and returns any rank's objection.
func (a *agreement) vote(b ballot) error {
	err := a.count(b)
	if a.bridge != nil {
		err = a.crossBridge(b, err)
	}
	switch {
	case err != nil:
		return err
	case a.fault != nil:
		return a.fault
	case b[lostRank] != 0:
		return errOtherGroup
	case b.termsDiffer() && b[faultyRank] == 0:
		return fmt.Errorf("%w: the ranks gave different arguments where they must give the same", core.ErrArg)
	case b[faultyRank] > 0:
		return fmt.Errorf("%w: the call failed on rank %d of the job", core.ErrArg, b[faultyRank]-1)
	case b[fullRank] > 0:
		return fmt.Errorf("%w: rank %d of the job has %d; free some", ErrTooMany, b[fullRank]-1, maxComms)
	}
	return nil
}

// count merges the ballots up a binomial tree, and passes the outcome down again.
func (a *agreement) count(b ballot) (err error) {
	if a.counter != nil {
		return a.counter(b)
	}
	rank, size, theirs := a.among.Rank(), a.among.Size(), make(ballot, len(b))
	reach := 1
	for ; reach < size && rank&reach == 0; reach *= 2 {
		if rank+reach < size {
			if err := receiveAll(a.link, theirs, rank+reach, a.tag); err != nil {
				return err
			}
			b.merge(theirs)
		}
	}
	if rank > 0 {
		err = a.link.Send(elem.Bytes(b), rank-reach, a.tag)
		if err == nil {
			err = receiveAll(a.link, b, rank-reach, a.tag)
		}
	}
	for reach /= 2; reach > 0 && err == nil; reach /= 2 {
		if rank+reach < size {
			err = a.link.Send(elem.Bytes(b), rank+reach, a.tag)
		}
	}
	return err
}

// neighbors returns the ranks of the job that are next to this one in count's tree.
func (a *agreement) neighbors() (peers []int32) {
	rank, size := a.among.Rank(), a.among.Size()
	for reach := 1; reach < size; reach *= 2 {
		if rank&reach != 0 {
			return append(peers, a.among.peers[rank-reach])
		}
		if rank+reach < size {
			peers = append(peers, a.among.peers[rank+reach])
		}
	}
	return peers
}

// receive counts in elements.
func receive[T any](link *core.Comm, into []T, source, tag int) (core.Status, error) {
	return link.Do(pml.Recv, mca.Buffer{Bytes: elem.Bytes(into)}, elem.Size[T](), source, tag)
}

func receiveAll(link *core.Comm, b ballot, source, tag int) error {
	status, err := receive(link, b, source, tag)
	if err == nil && status.Count < len(b) {
		return fmt.Errorf("%w: the ranks are not making the same call", core.ErrArg)
	}
	return err
}
