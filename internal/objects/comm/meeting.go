package comm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// meeting is two groups, of any jobs, that may know nothing of each other but a bridge
// between their roots. It goes in rounds, each of which is an allgather over both:
// the ranks send to their root, the roots swap, and each answers its ranks.
//
// An error takes the place of a rank's data, and then is the outcome everywhere. Each
// rank waits only for its root, and a root for its ranks and its bridge, so a death
// leaves nobody waiting either.
type meeting struct {
	*agreement
	root int
	// reach makes the bridge, on the root, once all of its ranks are there.
	reach func() (*bridge, error)

	bridged *bridge
	unguard func() // ends the guard of a bridge over a communicator
	start   int    // of this group, among both
	size    int    // of both
	over    bool   // a round has failed
}

// bridge is a root's way to the other root.
type bridge struct {
	swap  func(mine []byte) (theirs []byte, err error)
	first bool // this root's group comes first
}

// round is a message of a meeting: some ranks' data, or an error.
type round struct {
	Parts [][]byte      `json:",omitempty"`
	Start int           `json:",omitempty"` // in an answer: where the receiver's group begins
	Class errclass.Code `json:",omitempty"`
	Fault string        `json:",omitempty"`

	err error // the same, where it arose
}

func failedRound(err error) round {
	return round{Class: errclass.Of(err), Fault: err.Error(), err: err}
}

func (r round) encode() []byte {
	encoded, _ := json.Marshal(r) // bytes, text and numbers cannot fail
	return encoded
}

func decodeRound(encoded []byte, err error) (r round) {
	if err == nil {
		err = json.Unmarshal(encoded, &r)
	}
	if err != nil {
		return failedRound(err)
	}
	if r.Fault != "" {
		r.err = r.Class.Errorf("%s", r.Fault)
	}
	return r
}

// allgather gives every rank's bytes to every rank of both groups.
func (m *meeting) allgather(mine []byte) ([][]byte, error) {
	return m.take(round{Parts: [][]byte{mine}})
}

// leave gives the others, who may be in the next round, this rank's error.
func (m *meeting) leave(err error) {
	if !m.over {
		_, _ = m.take(failedRound(err))
	}
}

func (m *meeting) take(mine round) ([][]byte, error) {
	var outcome round
	if m.among.Rank() == m.root {
		outcome = m.lead(mine)
	} else if err := m.link.Send(mine.encode(), m.root, m.tag); err != nil {
		outcome = failedRound(err)
	} else {
		outcome = decodeRound(receiveAny(m.link, m.root, m.tag))
	}
	if err := cmp.Or(mine.err, outcome.err); err != nil {
		m.over = true
		return nil, err
	}
	m.start, m.size = outcome.Start, len(outcome.Parts)
	return outcome.Parts, nil
}

// lead is the root's part of a round.
func (m *meeting) lead(mine round) round {
	var ours round
	for rank := range m.among.Size() {
		part := mine
		if rank != m.root {
			part = decodeRound(receiveAny(m.link, rank, m.tag))
		}
		if ours.err == nil && part.err != nil {
			ours = part
		} else if ours.err == nil {
			ours.Parts = append(ours.Parts, part.Parts...)
		}
	}
	outcome := m.cross(ours)
	encoded := outcome.encode()
	for rank := range m.among.Size() {
		if rank != m.root {
			_ = m.link.Send(encoded, rank, m.tag) // the next round finds a rank that has died
		}
	}
	return outcome
}

// cross swaps a group's data for that of both.
func (m *meeting) cross(ours round) round {
	if m.bridged == nil {
		if ours.err != nil {
			return ours
		}
		var err error
		m.bridged, err = m.reach()
		if err != nil {
			return failedRound(err)
		}
	}
	switch theirs := decodeRound(m.bridged.swap(ours.encode())); {
	case ours.err != nil:
		return ours
	case theirs.err != nil:
		return theirs
	case m.bridged.first:
		return round{Parts: slices.Concat(ours.Parts, theirs.Parts)}
	default:
		return round{Parts: slices.Concat(theirs.Parts, ours.Parts), Start: len(theirs.Parts)}
	}
}

// receiveAny receives a message of any length.
func receiveAny(link *core.Comm, source, tag int) ([]byte, error) {
	var found core.Message
	if _, err := link.Probe(context.Background(), pml.Claim, source, tag, &found); err != nil {
		return nil, err
	}
	status, _ := found.Status(1) // any length is a whole number of bytes
	message := make([]byte, status.Count)
	_, err := found.Begin(mca.Buffer{Bytes: message}, 1).Wait()
	return message, err
}

// connect follows the first round. It makes every rank known to every other, and
// returns the other group.
func (m *meeting) connect() (*Group, error) {
	group := stack.Group{Rank: m.start + m.among.Rank(), Size: m.size, Allgather: m.allgather}
	peers, err := m.parent.process.Connect(context.Background(), group)
	if err != nil {
		m.leave(err)
		return nil, err
	}
	return newGroup(m.among.self, slices.Delete(peers, m.start, m.start+m.among.Size())), nil
}

// count is [agreement.count] over both groups.
func (m *meeting) count(b ballot) error {
	all, err := m.allgather(elem.Bytes(b))
	for _, data := range all {
		theirs := make(ballot, len(b))
		if copy(elem.Bytes(theirs), data) != len(data) {
			return fmt.Errorf("%w: the ranks are not making the same call", core.ErrArg)
		}
		b.merge(theirs)
	}
	return err
}

// meet joins c's group to another in an intercommunicator. Only the root calls reach,
// and what it gives as note is returned on all of c's ranks.
func (c *Comm) meet(name string, root int, note []byte, reach func() (*bridge, error)) (inter *Comm, rootsNote []byte, err error) {
	if err := c.checkIntra(); err != nil {
		return nil, nil, err
	}
	if c.group.checkRank(root) != nil {
		return nil, nil, fmt.Errorf("%w %d: the communicator has ranks 0 to %d", core.ErrRoot, root, c.group.Size()-1)
	}
	m := &meeting{agreement: c.agree(name), root: root, reach: reach}
	defer c.Guard(m.link)()
	notes, err := m.allgather(note)
	var remote *Group
	if err == nil {
		remote, err = m.connect()
	}
	if err != nil {
		c.creating.Add(-1)
		return nil, nil, err
	}
	m.counter = m.count
	inter, err = m.create(shape{group: c.group, remote: remote}.planned)
	return inter, notes[m.start+root], err
}
