// Package ring is the shared-memory format that carries frames between the
// members of a group, and its one driver. A frame is a kind, a word and a body.
//
// A btl that hands over rings needs only [Create]. The layout is specified in
// docs/ring-format.md.
package ring

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/gomca/gomca/mca/shm"
)

const (
	// Version is the version of the layout.
	Version = 1
	// MaxBody is the longest body that can be copied into a frame.
	MaxBody = 64 << 10
	// MaxMembers is the size of the largest group.
	MaxMembers = 4096

	magic    = 0x474e5261636d6f67 // "gomcaRNG"
	pageSize = 4096
	line     = 64 // of the cache
)

// Geometry sizes a group's memory, which is committed only as it is used.
type Geometry struct {
	// RingSize is the size of the ring from each member to each: a power of two
	// from 1 KiB to 16 MiB. Bodies up to a quarter of it can travel in the ring.
	RingSize int
	// Chunks is the number of MaxBody-sized chunks in each member's pool, through
	// which it sends longer bodies. Depth of them may be in use for one reader.
	Chunks, Depth int
	// Fragment is the size of the pieces of a large transfer, up to MaxBody.
	Fragment int
}

// DefaultGeometry suits ranks of one host.
var DefaultGeometry = Geometry{RingSize: 16 << 10, Chunks: 32, Depth: 8, Fragment: MaxBody}

// layout places the parts of a group's memory:
//
//	0         header    magic (8 bytes), then 4 bytes each: version, members,
//	                    ring size, chunks, depth, fragment
//	128       controls  one for each member:
//	            0         its state
//	            8         its identity, or zeros
//	            128       the count, then the bitmap, of the writers it should poll
//	            768       for each writer, 128 bytes apart, how far it has read,
//	                      and 64 bytes on, unless its slot is lower, their reply slot
//	a page    rings     by reader, then by writer
//	          pools     by writer
type layout struct {
	Geometry
	members int
}

const (
	headerSize     = shm.CacheLine
	stateOffset    = 0
	identityOffset = 8
	announceOffset = shm.CacheLine
	tailsOffset    = 6 * shm.CacheLine
)

// The states of a member.
const (
	awake         = 0
	asleep        = 1 // wake it for a new record
	asleepForRoom = 2 // wake it also when its records have been read
	left          = 3 // it has closed its bell on purpose
)

func (l layout) control(slot int) int {
	return headerSize + slot*(tailsOffset+l.members*shm.CacheLine)
}

func (l layout) tail(reader, writer int) int {
	return l.control(reader) + tailsOffset + writer*shm.CacheLine
}

func (l layout) replySlot(a, b int) int { return l.tail(min(a, b), max(a, b)) + line }

func (l layout) ring(reader, writer int) int {
	return shm.AlignUp(l.control(l.members), pageSize) + (reader*l.members+writer)*l.RingSize
}

func (l layout) pool(writer int) int { return l.ring(l.members, 0) + writer*l.Chunks*MaxBody }

func (l layout) size() int { return l.pool(l.members) }

func (l layout) check() error {
	switch {
	case l.members < 1 || l.members > MaxMembers:
		return fmt.Errorf("a group has 1 to %d members, not %d", MaxMembers, l.members)
	case l.RingSize < 1<<10 || l.RingSize > 16<<20 || bits.OnesCount(uint(l.RingSize)) != 1:
		return fmt.Errorf("a ring's size is a power of two from 1 KiB to 16 MiB, not %d", l.RingSize)
	case l.Depth < 1 || l.Chunks < l.Depth || l.Chunks > 4096:
		return fmt.Errorf("a pool has up to 4096 chunks, and a depth from 1 to their number, not %d and %d", l.Chunks, l.Depth)
	case l.Fragment < 1<<10 || l.Fragment > MaxBody:
		return fmt.Errorf("a fragment has 1 KiB to 64 KiB, not %d bytes", l.Fragment)
	}
	return nil
}

func (l layout) header() []byte {
	header := binary.LittleEndian.AppendUint64(nil, magic)
	for _, field := range []int{Version, l.members, l.RingSize, l.Chunks, l.Depth, l.Fragment} {
		header = binary.LittleEndian.AppendUint32(header, uint32(field))
	}
	return header
}

func parseHeader(header *[headerSize]byte) (layout, error) {
	field := func(i int) int { return int(binary.LittleEndian.Uint32(header[8+4*i:])) }
	if binary.LittleEndian.Uint64(header[:]) != magic {
		return layout{}, errors.New("the shared memory does not hold rings")
	}
	if field(0) != Version {
		return layout{}, fmt.Errorf("the ring layout has version %d, and this program reads version %d", field(0), Version)
	}
	l := layout{Geometry{RingSize: field(2), Chunks: field(3), Depth: field(4), Fragment: field(5)}, field(1)}
	return l, l.check()
}
