package oshmem

import "github.com/gomca/gomca/internal/elem"

// Direct is the way to a mapped PE, for an interface that makes the loads and
// stores itself. It is zero if the PE is not mapped.
type Direct struct {
	Segment uintptr
	// Watch is the address of two words: the end and the beginning of the span for
	// which the PE sleeps. A store within that must be followed by [Context.Stored].
	Watch uintptr
}

// Direct lists the context's PEs, and says whether all are mapped, so that Fence
// and Quiet are no more than the processor's.
func (c *Context) Direct() (pes []Direct, all bool) {
	pes = make([]Direct, len(c.peers))
	for pe, p := range c.peers {
		if p.segment != nil {
			pes[pe] = Direct{elem.Address(p.segment), elem.Address(p.segment[c.world.heap.size+watchEndOffset:])}
		}
	}
	return pes, c.carrier == nil
}

// Stored follows a direct store to a PE's segment.
func (c *Context) Stored(pe, offset, length int) { c.stored(&c.peers[pe], offset, length) }

// Offset is where the block begins in every PE's segment.
func (b *Block) Offset() int { return b.start }
