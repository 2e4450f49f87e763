package datatype

import "slices"

// Combiner names a constructor.
type Combiner int

// The constructors, with the numbers of MPI's standard ABI.
const (
	Named Combiner = 101 + iota
	ByDup
	ByContiguous
	ByVector
	ByHvector
	ByIndexed
	ByHindexed
	ByIndexedBlock
	ByHindexedBlock
	ByStruct
	BySubarray
	ByDarray
	ByResized Combiner = 116
)

// recipe is the call that made a type.
type recipe struct {
	combiner  Combiner
	types     []*Type
	arguments []argument
}

type argument struct {
	width  width
	values []int
}

// width is the C type of an argument.
type width uint8

const (
	alwaysInt width = iota
	intOrCount
	addressOrCount
)

func ints(values ...int) argument      { return argument{alwaysInt, slices.Clone(values)} }
func counts(values ...int) argument    { return argument{intOrCount, slices.Clone(values)} }
func addresses(values ...int) argument { return argument{addressOrCount, slices.Clone(values)} }

func (c Combiner) of(old *Type, arguments ...argument) recipe {
	return recipe{c, []*Type{old}, arguments}
}

// Contents is what MPI_Type_get_contents gives. Its lengths are the envelope.
type Contents struct {
	Combiner                Combiner
	Ints, Addresses, Counts []int
	Types                   []*Type
}

// Contents returns the arguments that made t, as the large-count form of the
// constructor has them, or as the other.
func (t *Type) Contents(large bool) Contents {
	c := Contents{Combiner: t.recipe.combiner, Types: slices.Clone(t.recipe.types)}
	for _, a := range t.recipe.arguments {
		list := &c.Ints
		if large && a.width != alwaysInt {
			list = &c.Counts
		} else if a.width == addressOrCount {
			list = &c.Addresses
		}
		*list = append(*list, a.values...)
	}
	return c
}
