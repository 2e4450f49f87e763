// Package datatype has MPI's datatypes, for every interface above the core.
//
// A type never changes, and is ordinary Go memory. The time and memory that it
// takes grow with the lists given to its constructor, and not with any count.
package datatype

import (
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/signature"
	"github.com/gomca/gomca/mca"
)

// Type is a sequence of basic elements, each at some displacement.
type Type struct {
	typemap
	lower, extent int
	id            int
	format        Format   // of a basic type
	members       []member // the types that it holds, in order
	elements      int
	uniform       *Type
	recipe        recipe
	recent        atomic.Pointer[repetition]
	signature     atomic.Pointer[signature.Signature]
}

type member struct {
	of    *Type
	count int
}

// Basic returns a predefined type of one element. The id is the caller's own.
func Basic(id, size, align int) *Type {
	t := &Type{typemap: typemap{body: body{size: size}, high: size, end: size, align: align}, extent: size, elements: 1}
	return t.name(id)
}

// Pair returns a predefined type laid out as a C struct of two basic ones.
func Pair(id int, first, second *Type) *Type {
	t, _ := Struct([]int{1, 1}, []int{0, roundUp(first.size, second.align)}, []*Type{first, second})
	return t.name(id)
}

func (t *Type) name(id int) *Type {
	t.id, t.uniform, t.recipe = id, t, recipe{combiner: Named}
	return t
}

// derive finishes a type.
func derive(m typemap, r recipe, members ...member) (*Type, error) {
	if m.overflow {
		return nil, fmt.Errorf("%w: the type's size or extent does not fit in 62 bits", core.ErrCount)
	}
	t := &Type{typemap: m, recipe: r, lower: m.low, extent: roundUp(m.end-m.low, m.align)}
	t.end = t.lower + t.extent
	if m.marked {
		t.lower, t.extent = m.lowMark, m.highMark-m.lowMark
	}
	for _, part := range members {
		if part.count == 0 || part.of.size == 0 {
			continue
		}
		if t.members == nil {
			t.uniform = part.of.uniform
		} else if t.uniform != part.of.uniform {
			t.uniform = nil
		}
		t.members = append(t.members, part)
		t.elements += part.count * part.of.elements
	}
	return t, nil
}

func roundUp(n, multiple int) int {
	multiple = max(multiple, 1)
	return (n + multiple - 1) / multiple * multiple
}

// ID is what a predefined type was made with.
func (t *Type) ID() int { return t.id }

// Size is the number of bytes of data.
func (t *Type) Size() int { return t.size }

// Extent returns the lower bound, and the distance between the items of an array.
func (t *Type) Extent() (lower, extent int) { return t.lower, t.extent }

// TrueExtent returns the displacement of the lowest byte of data, and the
// distance from there to the end of the highest.
func (t *Type) TrueExtent() (lower, extent int) { return t.low, t.high - t.low }

// Uniform returns the one predefined type that t is made of, or else nil.
func (t *Type) Uniform() *Type { return t.uniform }

// Elements counts the basic elements in that many packed bytes of an array of t.
// It returns false if they end inside an element.
func (t *Type) Elements(bytes int) (int, bool) { return t.convert(bytes, (*Type).Size, elementsOf) }

// Bytes is the inverse of Elements.
func (t *Type) Bytes(elements int) int {
	bytes, _ := t.convert(elements, elementsOf, (*Type).Size)
	return bytes
}

func elementsOf(t *Type) int { return t.elements }

// convert measures the start of an array of t in another unit.
func (t *Type) convert(amount int, from, to func(*Type) int) (converted int, exact bool) {
	if t.size == 0 {
		return 0, amount == 0
	}
	converted, amount = amount/from(t)*to(t), amount%from(t)
	for _, m := range t.members {
		if amount < m.count*from(m.of) {
			rest, exact := m.of.convert(amount, from, to)
			return converted + rest, exact
		}
		converted, amount = converted+m.count*to(m.of), amount-m.count*from(m.of)
	}
	return converted, amount == 0
}

// Signature yields the basic types in count items, in order, each with the
// number of times that it repeats.
func (t *Type) Signature(count int) iter.Seq2[*Type, int] {
	return func(yield func(*Type, int) bool) { t.walk(count, yield) }
}

func (t *Type) walk(count int, yield func(*Type, int) bool) bool {
	switch {
	case count == 0 || t.size == 0:
		return true
	case t.uniform != nil && t.uniform.members == nil:
		return yield(t.uniform, count*t.elements)
	}
	for range count {
		for _, m := range t.members {
			if !m.of.walk(m.count, yield) {
				return false
			}
		}
	}
	return true
}

// Array is some items of a type, one extent apart. Its data lies from Low up to
// High bytes from the array's address, and packs into Size bytes.
type Array struct {
	Low, High, Size int
	scatter         *scatter
}

// repetition keeps a layout for the next call, which often has the same count.
type repetition struct {
	count int
	array Array
}

// Array returns count items of t.
func (t *Type) Array(count int) (Array, error) {
	switch {
	case count < 0:
		return Array{}, negative("count", count)
	case count == 0 || t.size == 0:
		return Array{}, nil
	case count == 1:
		return Array{t.low, t.high, t.size, t.scatter}, nil
	case t.scatter == nil && t.size == t.extent && count|t.size < 1<<31:
		return Array{t.low, t.low + count*t.size, count * t.size, nil}, nil
	}
	if r := t.recent.Load(); r != nil && r.count == count {
		return r.array, nil
	}
	m := t.times(count)
	if m.overflow {
		return Array{}, fmt.Errorf("%w: %d items of %d bytes, %d apart, do not fit in 62 bits", core.ErrCount, count, t.size, t.extent)
	}
	r := &repetition{count, Array{m.low, m.high, m.size, m.scatter}}
	t.recent.Store(r)
	return r.array, nil
}

func (t *Type) times(count int) typemap { return t.repeat(count, t.extent) }

// Buffer lays the array over memory, which is its bytes from Low to High. The
// buffer has no Layout if the data is contiguous.
func (a Array) Buffer(memory []byte) mca.Buffer {
	if a.scatter == nil {
		return mca.Buffer{Bytes: memory}
	}
	return mca.Buffer{Bytes: memory, Layout: a.scatter}
}
