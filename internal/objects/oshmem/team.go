package oshmem

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/pml"
)

// Team is an ordered set of PEs, of which this is one. A nil one is safe to use,
// and gives errors.
type Team struct {
	world      *World
	comm       *comm.Comm
	peers      []peer
	predefined bool
	contexts   sync.Map // the set of those made from it, and not destroyed
}

func (t *Team) check() error {
	switch {
	case t != nil && t.world.finalized.Load():
		return ErrFinalized
	case t == nil || t.comm.Check() != nil:
		return errNoTeam
	}
	return nil
}

// PE is this PE's number in the team, or -1 if that cannot be used.
func (t *Team) PE() int {
	if t == nil || t.comm.Check() != nil {
		return -1
	}
	return t.comm.Rank()
}

// NPEs is the size of the team, or -1 if that cannot be used.
func (t *Team) NPEs() int {
	if t.PE() < 0 {
		return -1
	}
	return len(t.peers)
}

// Translate gives the number in other of a PE of t, or -1.
func (t *Team) Translate(pe int, other *Team) int {
	if pe < 0 || pe >= t.NPEs() || other.PE() < 0 {
		return -1
	}
	// Every split keeps the order of the job, or reverses it.
	order := cmp.Compare(other.peers[len(other.peers)-1].rank, other.peers[0].rank) | 1
	i, found := slices.BinarySearchFunc(other.peers, t.peers[pe].rank, func(p peer, rank int) int { return order * (p.rank - rank) })
	if !found {
		return -1
	}
	return i
}

// newTeam passes on a nil communicator, or an error.
func (w *World) newTeam(c *comm.Comm, err error) (*Team, error) {
	if c == nil {
		return nil, err
	}
	t := &Team{world: w, comm: c}
	for _, rank := range c.Group().Peers() {
		t.peers = append(t.peers, w.team.peers[rank])
	}
	return t, nil
}

func (t *Team) split(color, key int) (*Team, error) { return t.world.newTeam(t.comm.Split(color, key)) }

// Members is the PEs Start, Start+Stride and so on, Size in all.
type Members struct{ Start, Stride, Size int }

// list checks the members against a team of npes.
func (m Members) list(npes int) ([]int, error) {
	if m.Size < 1 || m.Size > npes || m.Stride == 0 && m.Size > 1 {
		return nil, fmt.Errorf("%w: a team of %d has no %d different PEs at a stride of %d", ErrArg, npes, m.Size, m.Stride)
	}
	pes := make([]int, m.Size)
	for i := range pes {
		pes[i] = m.Start + i*m.Stride
		if uint(pes[i]) >= uint(npes) {
			return nil, errPE(pes[i], npes)
		}
	}
	return pes, nil
}

// SplitStrided returns the team of those members, or nil on the other PEs of t,
// all of which call it.
func (t *Team) SplitStrided(m Members) (*Team, error) {
	defer observe.Begin().End()
	pes, fault := m.list(t.NPEs())
	if err := t.agreeToSplit(fault, callSplitStrided, term{"the start", m.Start}, term{"the stride", m.Stride}, term{"the size", m.Size}); err != nil {
		return nil, err
	}
	if place := slices.Index(pes, t.PE()); place >= 0 {
		return t.split(0, place)
	}
	return t.split(comm.Undefined, 0)
}

func (t *Team) agreeToSplit(fault error, c call, terms ...term) error {
	if err := t.check(); err != nil {
		return err
	}
	return t.agree(fault, c, terms...)
}

// Split2D lays t out in rows of xrange PEs, and returns this PE's row and column.
func (t *Team) Split2D(xrange int) (row, column *Team, err error) {
	defer observe.Begin().End()
	if xrange < 1 {
		err = fmt.Errorf("%w: rows of %d PEs", ErrArg, xrange)
	}
	if err := t.agreeToSplit(err, callSplit2D, term{"the length of a row", xrange}); err != nil {
		return nil, nil, err
	}
	row, err = t.split(t.PE()/xrange, 0)
	if err != nil {
		return nil, nil, err
	}
	column, err = t.split(t.PE()%xrange, 0)
	if err != nil {
		return nil, nil, cmp.Or(err, row.Destroy())
	}
	return row, column, nil
}

// ActiveSet returns the team of those PEs of the job, for the collectives that
// name no team. Only they call it, and they communicate only the first time.
func (w *World) ActiveSet(m Members) (*Team, error) {
	if m == (Members{0, 1, w.NPEs()}) {
		return w.team, nil
	}
	if known, ok := w.activeSets.Load(m); ok {
		return known.(*Team), nil
	}
	pes, err := m.list(w.NPEs())
	if err != nil {
		return nil, err
	}
	if !slices.Contains(pes, w.PE()) {
		return nil, fmt.Errorf("%w %d: it is not in the active set that it names", ErrPE, w.PE())
	}
	group, err := w.team.comm.Group().Incl(pes)
	if err != nil {
		return nil, err
	}
	tag := ((m.Start*w.NPEs()+m.Stride)*w.NPEs() + m.Size) & pml.MaxTag
	t, err := w.newTeam(w.team.comm.CreateGroup(group, tag))
	if err != nil {
		return nil, err
	}
	t.predefined = true
	w.activeSets.Store(m, t)
	return t, nil
}

// Destroy releases the team, and the contexts that were made from it.
func (t *Team) Destroy() (err error) {
	if err := t.check(); err != nil {
		return err
	}
	if t.predefined {
		return fmt.Errorf("%w: a predefined team cannot be destroyed", ErrTeam)
	}
	for c := range t.contexts.Range {
		err = cmp.Or(err, c.(*Context).Destroy())
	}
	return cmp.Or(err, t.comm.Free())
}
