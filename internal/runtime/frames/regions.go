package frames

import (
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/rma"
)

const (
	// Invoke passes a request's Data, of at most MaxArgument bytes, to the [Invoker]
	// that its region is. If the request has a Result it completes with the answer.
	// Otherwise it is a write, which a quiet covers. No other carrier has it.
	Invoke rma.Op = 128

	// MaxArgument also bounds an answer.
	MaxArgument = btl.MaxBody - 8

	// offsetBits hold any address of a process, and leave 15 bits of a place to the region.
	offsetBits = 48
	maxRegions = 1 << 15
)

// Region is memory that other ranks reach.
type Region = bml.Window

// Invoker is a region that also works on its memory at another rank's request.
type Invoker interface {
	Region
	// Invoke is called with the engine locked. The answer need last only until the
	// next call. A malformed argument has no effect, and gives false.
	Invoke(argument []byte) (answer []byte, ok bool)
}

// regions are this rank's, by number. The first is OpenSHMEM's segment.
type regions struct{ queue.Slab[Region] }

func placeOf(r *rma.Request) uint64 { return uint64(r.Region)<<offsetBits | uint64(r.Offset) }

func (t *regions) at(place uint64) Region {
	if region := t.Get(place >> offsetBits); region != nil {
		return *region
	}
	return nil
}

// Bytes returns the memory at a place.
func (t *regions) Bytes(place, length uint64) []byte {
	region := t.at(place)
	if region == nil {
		return nil
	}
	return region.Bytes(place&(1<<offsetBits-1), length)
}

// SetSegment makes segment the region 0. It needs the engine locked.
func (c *Carrier) SetSegment(segment []byte) { *c.regions.Get(0) = rma.Memory(segment) }

// Register returns the number by which other ranks reach a region, or false if there
// are too many. It needs the engine locked.
func (c *Carrier) Register(region Region) (number int, ok bool) {
	id, slot := c.regions.Add()
	if id >= maxRegions {
		c.regions.Delete(id)
		return 0, false
	}
	*slot = region
	return int(id), true
}

// Deregister frees a number that no request names any more. It needs the engine locked.
func (c *Carrier) Deregister(number int) { c.regions.Delete(uint64(number)) }
