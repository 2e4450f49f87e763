package oshmem

import (
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

// While calls are observed, an access to a mapped PE leaves the short way, and ends here.

func (c *Context) countMapped(p *peer, bytes int) {
	if observe.On {
		c.world.process.CountAccess(p.rank, bytes)
	}
}

func (c *Context) copyCounted(op spml.Op, p *peer, offset int, data []byte) {
	c.countMapped(p, len(data))
	memory := p.segment[offset:][:len(data)]
	if op == spml.Get {
		shm.CopyShort(data, memory)
		return
	}
	shm.CopyShort(memory, data)
	c.stored(p, offset, len(data))
}

// updateCounted fills old, unless that is nil.
func (c *Context) updateCounted(p *peer, offset int, a spml.Atomic, old []byte) {
	c.countMapped(p, int(a.Width))
	found := a.Fetch(p.segment, offset)
	if old != nil {
		spml.PutWord(old, found)
	}
	if a.Op != spml.Load {
		c.stored(p, offset, int(a.Width))
	}
}
