package shmem

import "github.com/gomca/gomca/internal/objects/oshmem"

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
