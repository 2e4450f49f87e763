package shmem

import "github.com/gomca/gomca/internal/oshmem"

// Team is an ordered set of PEs, of which this is one. A nil one stands for a team
// that this PE is not in.
type Team oshmem.Team

func (t *Team) core() *oshmem.Team { return (*oshmem.Team)(t) }

// PE is this PE's number in the team, or -1 if the team is nil or destroyed.
func (t *Team) PE() int { return t.core().PE() }

// NPEs is the size of the team, or -1 if it is nil or destroyed.
func (t *Team) NPEs() int { return t.core().NPEs() }

// Translate gives the number in other of a PE of t, or -1 if it has none.
func (t *Team) Translate(pe int, other *Team) int { return t.core().Translate(pe, other.core()) }

// SplitStrided returns the team of t's PEs start, start+stride and so on, size in
// all. Every PE of t calls it, and those that are left out get nil.
func (t *Team) SplitStrided(start, stride, size int) (*Team, error) {
	part, err := t.core().SplitStrided(oshmem.Members{Start: start, Stride: stride, Size: size})
	return (*Team)(part), err
}

// Split2D lays t out in rows of xrange PEs, of which the last may be short, and
// returns this PE's row and its column. Every PE of t calls it.
func (t *Team) Split2D(xrange int) (row, column *Team, err error) {
	x, y, err := t.core().Split2D(xrange)
	return (*Team)(x), (*Team)(y), err
}

// Sync waits until every PE of the team has called it. It makes plain stores
// visible, and does not wait for puts or atomics.
func (t *Team) Sync() error { return t.core().Sync() }

// Barrier is a Quiet of the default context, and then a Sync.
func (t *Team) Barrier() error { return t.core().Barrier() }

// Destroy releases a team that came from a split, and the contexts made from it.
func (t *Team) Destroy() error { return t.core().Destroy() }

// Context is a stream of operations that is fenced and quieted by itself, so that
// goroutines need not wait for each other's. [Symmetric.On] puts an array on one.
type Context oshmem.Context

func (c *Context) core() *oshmem.Context { return (*oshmem.Context)(c) }

// NewContext returns a context whose PEs are those of the team. It is not collective.
func (t *Team) NewContext() (*Context, error) {
	c, err := t.core().NewContext()
	return (*Context)(c), err
}

// Team is the team that the context was made from.
func (c *Context) Team() *Team { return (*Team)(c.core().Team()) }

// Fence makes the puts, atomics and stores that came before it arrive, at each PE,
// before those that come after it.
func (c *Context) Fence() error { return c.core().Fence() }

// Quiet returns when every earlier operation, blocking or not, has taken effect.
func (c *Context) Quiet() error { return c.core().Quiet() }

// Destroy quiets the context, and releases it.
func (c *Context) Destroy() error { return c.core().Destroy() }
