package cshmem

import (
	"fmt"
	"unsafe"

	"github.com/gomca/gomca/abi/internal/cabi"
	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/internal/objects/reduce"
)

// Group is the PEs of a collective: a team, or else an active set. It is C's
// struct osh_group.
type Group struct {
	team                   Handle
	start, logStride, size int32
	activeSet              bool
}

func (r *Routine) team(g *Group) *oshmem.Team {
	if !g.activeSet {
		if g.team == TeamInvalid {
			r.must(fmt.Errorf("%w: it is SHMEM_TEAM_INVALID", oshmem.ErrTeam))
		}
		return r.teamOrNone(g.team).Team
	}
	if uint32(g.logStride) > 31 {
		r.must(fmt.Errorf("%w: logPE_stride is %d", oshmem.ErrArg, g.logStride))
	}
	t, err := r.running().ActiveSet(oshmem.Members{Start: int(g.start), Stride: 1 << g.logStride, Size: int(g.size)})
	r.must(err)
	return t
}

// room is how many bytes a collective may use from an address on: the rest of
// its object if it is symmetric, and otherwise whatever the program says.
func (r *Routine) room(name string, address unsafe.Pointer) int {
	w := r.running()
	if b, offset := w.Locate(uintptr(address)); b != nil {
		return len(b.Local()) - offset
	}
	if w.InHeap(uintptr(address)) {
		r.must(fmt.Errorf("%w: %s (%p) is in the symmetric heap, but in no block: it has been freed, or lies past the end of one", oshmem.ErrRange, name, address))
	}
	return maxLength
}

// buffer is local memory, which must stay within its object if it is symmetric.
func (r *Routine) buffer(name string, address unsafe.Pointer, length int) []byte {
	if length == 0 {
		return nil
	}
	if room := r.room(name, address); length > room {
		r.must(fmt.Errorf("%w: %s needs %d bytes, and its object has %d from there on", oshmem.ErrRange, name, length, room))
	}
	return r.local(name, address, length)
}

// Sync waits for every PE of the group.
func (r *Routine) Sync(g *Group) { r.must(r.team(g).Sync()) }

// Barrier quiets the default context, and then syncs.
func (r *Routine) Barrier(g *Group) { r.must(r.team(g).Barrier()) }

// Broadcast copies the root's source to every dest, but for the root of an active set.
func (r *Routine) Broadcast(g *Group, dest, source unsafe.Pointer, count uint, root int) {
	t, length := r.team(g), r.length(count)
	var src []byte
	if t.PE() == root {
		src = r.buffer("source", source, length)
		if g.activeSet {
			dest = source
		}
	}
	r.must(t.Broadcast(r.buffer("dest", dest, length), src, root, nil))
}

// Collect joins every PE's source, of any lengths.
func (r *Routine) Collect(g *Group, dest, source unsafe.Pointer, count uint) {
	var dst []byte // C does not say how much there is
	if dest != nil {
		dst = r.local("dest", dest, r.room("dest", dest))
	}
	_, err := r.team(g).Collect(dst, r.buffer("source", source, r.length(count)), nil)
	r.must(err)
}

// total is the number of elements in a block of count for each PE.
func (r *Routine) total(t *oshmem.Team, count uint) uint {
	r.length(count)
	return uint(product(count, uint(t.NPEs())))
}

// Fcollect joins every PE's source, all of one length.
func (r *Routine) Fcollect(g *Group, dest, source unsafe.Pointer, count uint) {
	t := r.team(g)
	r.must(t.Fcollect(r.buffer("dest", dest, r.length(r.total(t, count))), r.buffer("source", source, r.length(count)), nil))
}

// Alltoall exchanges count elements with each PE.
func (r *Routine) Alltoall(g *Group, dest, source unsafe.Pointer, count uint) {
	t := r.team(g)
	length := r.length(r.total(t, count))
	r.must(t.Alltoall(r.buffer("dest", dest, length), r.buffer("source", source, length), int(r.size), nil))
}

// AlltoallStrided is an Alltoall of spaced elements.
func (r *Routine) AlltoallStrided(g *Group, dest, source unsafe.Pointer, dst, sst int, count uint) {
	t := r.team(g)
	s := r.strides(r.total(t, count), dst, sst)
	r.must(t.AlltoallStrided(r.buffer("dest", dest, s.Span(dst)), r.buffer("source", source, s.Span(sst)), s, nil))
}

// numbers has Go's type for each class and size. Long double has none.
var numbers = [...][17]reduce.Type{
	Unsigned: {1: reduce.Uint8, 2: reduce.Uint16, 4: reduce.Uint32, 8: reduce.Uint64},
	Signed:   {1: reduce.Int8, 2: reduce.Int16, 4: reduce.Int32, 8: reduce.Int64},
	Real:     {4: reduce.Float32, 8: reduce.Float64},
	Complex:  {8: reduce.Complex64, 16: reduce.Complex128},
}

// Reduce combines every PE's source in every dest.
func (r *Routine) Reduce(g *Group, dest, source unsafe.Pointer, count uint) {
	op, length := reduce.For(reduce.Kind(r.op), numbers[r.class][r.size]), r.length(count)
	if op == nil {
		op = cabi.LongDouble(reduce.Kind(r.op))
	}
	r.must(r.team(g).Reduce(r.buffer("dest", dest, length), r.buffer("source", source, length), op, nil))
}
