package check

import (
	"fmt"
	"hash/crc32"
	"iter"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/intervals"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
)

// memory holds the contiguous runs of the buffers that are in use. They are disjoint: where
// two sends read the same bytes, only the first has an entry.
type memory struct{ runs intervals.Tree[use] }

type use struct {
	request *request
	writes  bool
}

// scattered is a layout that can list its runs, by offset and length.
type scattered interface {
	Runs(yield func(offset, length int) bool)
}

// maxRuns bounds the work for a finely scattered buffer, whose later runs are not checked.
const maxRuns = 1024

func runsOf(buffer mca.Buffer) iter.Seq2[int, int] {
	return func(yield func(offset, length int) bool) {
		if layout, ok := buffer.Layout.(scattered); ok {
			layout.Runs(yield)
		} else if buffer.Layout == nil && len(buffer.Bytes) > 0 {
			yield(0, len(buffer.Bytes))
		}
	}
}

// use fails the job if the buffer conflicts with another request's. It reports whether it overlaps one that r writes.
func (c *Checker) use(r *request, buffer mca.Buffer, writes bool) (inPlace bool) {
	address, count := int(elem.Address(buffer.Bytes)), 0
	for offset, length := range runsOf(buffer) {
		run := intervals.Interval[use]{Start: address + offset, Size: length, Value: use{r, writes}}
		others := c.memory.overlapping(run)
		for _, other := range others {
			switch {
			case other.request == r:
				inPlace = inPlace || other.writes
			case writes || other.writes:
				c.failShared(other, run.Value)
				return inPlace
			}
		}
		if others == nil {
			c.memory.runs.Insert(run)
			r.runs = append(r.runs, run.Start)
		}
		count++
		if count == maxRuns {
			break
		}
	}
	return inPlace
}

func (m *memory) overlapping(run intervals.Interval[use]) (uses []use) {
	for last := run.End() - 1; ; {
		other, found := m.runs.Floor(last)
		if !found || other.End() <= run.Start {
			return uses
		}
		if other.Value.request.handle.Pending() {
			uses = append(uses, other.Value)
		} else {
			m.release(other.Value.request)
		}
		last = other.Start - 1
	}
}

func (m *memory) release(r *request) {
	for _, start := range r.runs {
		m.runs.Delete(start)
	}
	r.runs = nil
}

func (u use) verb() string {
	if u.writes {
		return "receives into"
	}
	return "sends from"
}

func (c *Checker) failShared(first, second use) {
	c.Fail(BufferShared,
		fmt.Sprintf("%s: %s a buffer, and has not been completed", c.Here(first.request.site), first.verb()),
		fmt.Sprintf("%s: %s some of the same memory", c.Here(second.request.site), second.verb()))
}

// guard is the checksum of the start of a buffer that the program must leave alone.
type guard struct {
	buffer mca.Buffer
	size   int
	sum    uint32
}

func (r *request) guard(buffer mca.Buffer, size int) {
	r.guards = append(r.guards, guard{buffer, size, checksum(buffer, size)})
}

// dropGuards comes before the library itself changes the buffer. The request may be nil.
func (r *request) dropGuards() {
	if r != nil {
		r.changed = r.handle.Pending() && r.isChanged()
		r.guards = nil
	}
}

func (r *request) isChanged() bool {
	for _, g := range r.guards {
		if checksum(g.buffer, g.size) != g.sum {
			return true
		}
	}
	return r.changed
}

// verify fails the job if a guard has been broken. End is the call that completes the request, or nil.
func (c *Checker) verify(r *request, end *observe.Site) {
	if !r.isChanged() {
		return
	}
	until := "its request was completed"
	if end != nil {
		until = end.String()
	}
	c.Fail(BufferChanged, fmt.Sprintf("%s: the buffer was written after this call, and before %s", c.Here(r.site), until))
}

// packedPiece is how much of a scattered buffer is packed at a time.
const packedPiece = 32 << 10

func checksum(buffer mca.Buffer, size int) (sum uint32) {
	if buffer.Layout == nil {
		return crc32.ChecksumIEEE(buffer.Bytes[:size])
	}
	piece := make([]byte, min(size, packedPiece))
	for offset := 0; offset < size; offset += len(piece) {
		piece = piece[:min(len(piece), size-offset)]
		buffer.Read(piece, offset)
		sum = crc32.Update(sum, crc32.IEEETable, piece)
	}
	return sum
}
