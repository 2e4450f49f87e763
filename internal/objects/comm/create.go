package comm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/pml"
)

// Dup returns a communicator of the same groups and topology.
func (c *Comm) Dup() (*Comm, error) {
	defer observe.Begin().End()
	if err := c.Check(); err != nil {
		return nil, err
	}
	return c.agree("Dup").create(c.planned)
}

// Split returns a communicator of the ranks that gave the same colour, in the
// order of their keys and then of their ranks.
func (c *Comm) Split(color, key int) (*Comm, error) {
	defer observe.Begin().End()
	if color < 0 && color != Undefined {
		return nil, c.RefuseSplit(fmt.Errorf("%w: the color is %d, and must be Undefined or at least 0", core.ErrArg, color))
	}
	if err := c.Check(); err != nil {
		return nil, err
	}
	return c.agree("Split").split(color, key)
}

// SplitByHost is a Split whose colours are the hosts. A rank that does not join
// gets nil.
func (c *Comm) SplitByHost(join bool, key int) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.Check(); err != nil {
		return nil, err
	}
	color := Undefined
	if join {
		color = c.firstOnHost()
	}
	return c.Split(color, key)
}

func (a *agreement) split(color, key int) (*Comm, error) {
	c, size := a.parent, a.among.Size()
	a.tally = make([]int, 2*size)
	a.tally[a.among.Rank()], a.tally[size+a.among.Rank()] = color, key
	// alike picks from the group that begins at that rank of the whole.
	alike := func(group *Group, start int) *Group {
		colors, keys := a.tally[start:], a.tally[size+start:]
		var ranks []int
		for rank := range group.Size() {
			if colors[rank] == color && color != Undefined {
				ranks = append(ranks, rank)
			}
		}
		slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		return group.pick(ranks)
	}
	return a.create(func() (shape, error) {
		if c.remote == nil {
			return shape{group: alike(c.group, 0)}, nil
		}
		local, remote := c.starts()
		if theirs := alike(c.remote, remote); theirs.Size() > 0 {
			return shape{group: alike(c.group, local), remote: theirs}, nil
		}
		return shape{}, nil
	})
}

// Create returns a communicator of a part of c's group. The members of a part
// give the same group, and parts do not overlap. Each side of an
// intercommunicator has one part.
func (c *Comm) Create(part *Group) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.Check(); err != nil {
		return nil, err
	}
	a := c.agree("Create")
	a.fault = c.group.checkPart(part)
	if a.fault != nil {
		part = EmptyGroup
	}
	color := Undefined
	if part.Rank() != Undefined {
		color = 0
		if c.remote == nil {
			color = c.digestOf(part)
		}
	}
	made, err := a.split(color, part.Rank())
	if made != nil && made.group.Compare(part) != Identical {
		return nil, cmp.Or(made.Free(), fmt.Errorf("%w: not all of its members gave the same group", ErrGroup))
	}
	return made, err
}

// CreateGroup is a Create that only the members of part call. The tag tells
// apart calls that run at once, and has no bearing on messages.
func (c *Comm) CreateGroup(part *Group, tag int) (*Comm, error) {
	defer observe.Begin().End()
	if err := c.checkIntra(); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.group.checkPart(part), checkTag(tag)); err != nil || part.Rank() == Undefined {
		return nil, err
	}
	a := c.agreeAmong(part, localLane, tag)
	a.terms = c.digestOf(part)
	return a.create(shape{group: part}.planned)
}

func checkTag(tag int) error {
	if uint(tag) > pml.MaxTag {
		return fmt.Errorf("%w %d: tags run from 0 to %d", core.ErrTag, tag, pml.MaxTag)
	}
	return nil
}

// RefuseSplit takes part in a Split of any kind, and fails it with the reason.
func (c *Comm) RefuseSplit(reason error) error {
	if err := c.Check(); err != nil {
		return err
	}
	a := c.agree("Split")
	a.fault = reason
	_, err := a.split(Undefined, 0)
	return err
}
