package oshmem

import (
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/onesided"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

// Context is a stream of operations on the PEs of a team, which is fenced and
// quieted by itself. A nil one is safe to use, and gives errors.
type Context struct {
	quick   []peer           // the peers as the short ways see them: none while calls are observed
	settles bool             // a fence or a quiet is more than the processor's
	peers   []peer           // nil once destroyed
	carrier *onesided.Stream // nil if every PE is mapped
	team    *Team
	world   *World
}

// peer is the way to one PE.
type peer struct {
	segment []byte  // nil unless it is mapped
	watched *uint64 // the end of the span for which it sleeps, or 0
	rank    int
}

// stored follows a store to a mapped peer.
func (c *Context) stored(p *peer, offset, length int) {
	if atomic.LoadUint64(p.watched) > uint64(offset) {
		c.world.wake(p, offset+length)
	}
}

// mapped returns a valid PE that needs no carrier, or else nil. It and
// [Block.place] are the checks of the fast paths, and are small enough to inline.
func (c *Context) mapped(pe int) *peer {
	if c == nil || uint(pe) >= uint(len(c.quick)) || c.quick[pe].segment == nil {
		return nil
	}
	return &c.quick[pe]
}

// resolve checks an access to words of that width, and says what is wrong with it.
func (c *Context) resolve(pe int, b *Block, index, length, width int) (*peer, int, error) {
	offset, err := b.locate(index, length, width)
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, 0, err
	}
	if uint(pe) >= uint(len(c.peers)) {
		return nil, 0, errPE(pe, len(c.peers))
	}
	return &c.peers[pe], offset, nil
}

func (c *Context) check() error {
	switch {
	case c != nil && c.world.finalized.Load():
		return ErrFinalized
	case c == nil || c.peers == nil:
		return errNoContext
	}
	return nil
}

// NewContext returns a context whose PEs are those of the team.
func (t *Team) NewContext() (*Context, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	c := &Context{peers: t.peers, team: t, world: t.world}
	if slices.ContainsFunc(t.peers, func(p peer) bool { return p.segment == nil }) {
		carrier, err := t.world.segments.Carrier.NewContext()
		if err != nil {
			return nil, err
		}
		c.carrier = onesided.NewStream(t.world.process, t.world.tallied(carrier))
	}
	c.settles = c.carrier != nil || observe.On
	if !observe.On {
		c.quick = c.peers
	}
	t.world.contexts.Store(c, struct{}{})
	t.contexts.Store(c, struct{}{})
	return c, nil
}

// Team is the team that the context was made from.
func (c *Context) Team() *Team {
	if c == nil {
		return nil
	}
	return c.team
}

// Destroy quiets the context, and releases it.
func (c *Context) Destroy() error {
	if c != nil && c == c.world.context {
		return errDefaultContext
	}
	if err := c.Quiet(); err != nil {
		return err
	}
	c.world.contexts.Delete(c)
	c.team.contexts.Delete(c)
	c.peers, c.quick = nil, nil
	if c.carrier != nil {
		return c.carrier.Close()
	}
	return nil
}

// Fence makes the puts, atomics and stores that came before it arrive, at each
// PE, before those that come after.
func (c *Context) Fence() error {
	if err := c.check(); err != nil {
		return err
	}
	shm.OrderStores()
	if c.settles {
		return c.settle(spml.Fence)
	}
	return nil
}

// Quiet returns when every earlier operation has taken effect.
func (c *Context) Quiet() error {
	if err := c.check(); err != nil {
		return err
	}
	shm.Fence()
	if c.settles {
		return c.settle(spml.Quiet)
	}
	return nil
}
