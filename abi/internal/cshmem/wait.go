package cshmem

import (
	"unsafe"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/oshmem"
)

func (r *Routine) predicate(cmp int) oshmem.Predicate {
	return oshmem.Predicate{Width: int(r.size), Signed: r.class == Signed, Cmp: oshmem.Comparison(narrow(cmp))}
}

// WaitWord returns a word once it compares with value as asked.
func (r *Routine) WaitWord(word unsafe.Pointer, cmp int, value uint64) uint64 {
	b, offset := r.symmetric("ivar", word)
	found, err := oshmem.WaitWord(b, offset, r.predicate(cmp), value)
	r.must(err)
	return found
}

// Look is every other wait and test. It returns 1 or 0 for all, an index or -1 for
// any, and a count for some. A vector form has values in place of value.
func (r *Routine) Look(words unsafe.Pointer, count uint, indices, status unsafe.Pointer, cmp int, value uint64, vector bool, values unsafe.Pointer) int {
	quorum, found := oshmem.Quorum(r.op), oshmem.Outcome{Met: true, Index: -1}
	if length := r.length(count); length > 0 {
		flags := oshmem.Flags{Count: int(count), Predicate: r.predicate(cmp), Value: value, SkipWidth: elem.Size[int32]()}
		flags.Block, flags.Index = r.symmetric("ivars", words)
		if vector {
			flags.Values = r.local("cmp_values", values, length)
		}
		if status != nil {
			flags.Skip = r.local("status", status, flags.Count*flags.SkipWidth)
		}
		if quorum == oshmem.Some {
			found.Indices = elem.Slice[int](r.local("indices", indices, flags.Count*elem.Size[int]()))[:0]
		}
		var err error
		found, err = oshmem.Look(&flags, quorum, found.Indices, r.mode())
		r.must(err)
	}
	switch {
	case quorum == oshmem.Any:
		return found.Index
	case quorum == oshmem.Some:
		return len(found.Indices)
	case found.Met:
		return 1
	}
	return 0
}

func (r *Routine) lock(word unsafe.Pointer) oshmem.Lock {
	b, offset := r.symmetric("lock", word)
	return oshmem.Lock{Block: b, Index: offset}
}

// SetLock takes a lock.
func (r *Routine) SetLock(word unsafe.Pointer) { r.must(r.lock(word).Set()) }

// ClearLock releases a lock.
func (r *Routine) ClearLock(word unsafe.Pointer) { r.must(r.lock(word).Clear()) }

// TryLock takes a lock if it is free.
func (r *Routine) TryLock(word unsafe.Pointer) bool {
	taken, err := r.lock(word).Try()
	r.must(err)
	return taken
}
