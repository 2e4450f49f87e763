package check

import (
	"slices"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// Handle is the program's name for an operation.
type Handle interface {
	// Pending reports that it has been neither waited for nor freed.
	Pending() bool
}

// request is what is known of an operation that the program has begun. It may outlive
// the operation, so it counts only while its handle is pending.
type request struct {
	key      *pml.Request
	handle   Handle
	site     *observe.Site
	serial   uint64
	blocking bool // the call that began it also ends it

	runs    []int // where its entries in the checker's memory begin
	guards  []guard
	changed bool // a guard that has been dropped had been broken

	// At most one of these says what the operation needs, if it is no message.
	turn  *Turn
	parts []*pml.Request
}

func (c *Checker) track(key *pml.Request, handle Handle, blocking bool) *request {
	c.Forget(key)
	c.events++
	r := &request{key: key, handle: handle, site: observe.Here(), serial: c.events, blocking: blocking}
	c.requests[key] = r
	return r
}

// Track notes an operation that is no message, if the program has begun it. It cannot end
// before one of parts has, if there are any.
func (c *Checker) Track(key *pml.Request, handle Handle, parts ...*pml.Request) {
	if observe.Here() == nil {
		c.Forget(key)
		return
	}
	c.track(key, handle, false).parts = slices.Clone(parts)
}

// Forget is for an operation that nobody will wait for.
func (c *Checker) Forget(key *pml.Request) {
	if r := c.requests[key]; r != nil {
		c.forget(r)
	}
}

func (c *Checker) forget(r *request) {
	c.memory.release(r)
	if c.requests[r.key] == r {
		delete(c.requests, r.key)
	}
}

// Seen is for when the program learns that an operation has ended, and so gets its buffers back.
func (c *Checker) Seen(key *pml.Request) {
	if r := c.requests[key]; r != nil && r.handle.Pending() {
		c.verify(r, observe.Here())
		r.guards = nil
		c.memory.release(r)
	}
}

// Collective is one rank's call.
type Collective struct {
	Turn          *Turn // nil unless it can end only once all ranks have begun it
	Reads, Writes []mca.Buffer
	Blocking      bool
}

// BeginCollective follows Track.
func (c *Checker) BeginCollective(key *pml.Request, call Collective) {
	r := c.requests[key]
	if r == nil {
		return
	}
	r.turn = call.Turn
	for _, buffer := range call.Writes {
		c.use(r, buffer, true)
	}
	for _, buffer := range call.Reads {
		if inPlace := c.use(r, buffer, false); !inPlace && !call.Blocking {
			r.guard(buffer, buffer.Size())
		}
	}
}
