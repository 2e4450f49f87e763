package cshmem

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// Direct is what C needs to reach a mapped PE without a call into Go, which would
// cost many times the access. It is C's struct osh_direct.
type Direct struct {
	era    atomic.Uint64 // changes when a Window may have become wrong
	routes [256]route    // by handle, modulo their number
}

type route struct {
	context   Handle // ContextInvalid while the route is free
	npes      int
	pes       *oshmem.Direct
	allMapped bool
}

// Window is a symmetric object, as C remembers it. It is C's struct osh_window.
type Window struct {
	address        uintptr
	length, offset int
}

func (d *Direct) route(h Handle) *route { return &d.routes[h%Handle(len(d.routes))] }

// open gives a context its route, unless another has that, or Go must see every call.
func (d *Direct) open(h Handle, c *context) {
	if route := d.route(h); route.context == ContextInvalid && !observe.On {
		pes, all := c.Direct()
		c.pinner = new(runtime.Pinner)
		c.pinner.Pin(&pes[0])
		route.context, route.npes, route.pes, route.allMapped = h, len(pes), &pes[0], all
	}
}

func (d *Direct) close(h Handle, c *context) {
	if c.pinner != nil {
		*d.route(h) = route{}
		c.pinner.Unpin()
	}
}

func (d *Direct) closeAll() { clear(d.routes[:]) }

// FindWindow describes the object that holds an address, if there is one.
func (r *Routine) FindWindow(address unsafe.Pointer, found *Window) bool {
	b, offset := world.Locate(uintptr(address))
	if b != nil {
		*found = Window{uintptr(address) - uintptr(offset), len(b.Local()), b.Offset()}
	}
	return b != nil
}

// Stored wakes a PE that sleeps for what C has stored.
func (r *Routine) Stored(c Handle, pe, offset, length int) { r.context(c).Stored(pe, offset, length) }
