package main

import (
	"slices"
	"strconv"
	"strings"
)

// element is a type that a family of routines exists for.
type element struct {
	name string // in a routine's name
	c    string
	same string // the name of the type that this is a typedef of, on 64-bit Linux
	size int    // in bytes, only if it has no type
}

// typed is every type that the standard names. A typedef follows its type.
var typed = []element{
	{name: "float", c: "float"},
	{name: "double", c: "double"},
	{name: "longdouble", c: "long double"},
	{name: "char", c: "char"},
	{name: "schar", c: "signed char"},
	{name: "short", c: "short"},
	{name: "int", c: "int"},
	{name: "long", c: "long"},
	{name: "longlong", c: "long long"},
	{name: "uchar", c: "unsigned char"},
	{name: "ushort", c: "unsigned short"},
	{name: "uint", c: "unsigned int"},
	{name: "ulong", c: "unsigned long"},
	{name: "ulonglong", c: "unsigned long long"},
	{name: "int8", c: "int8_t", same: "schar"},
	{name: "int16", c: "int16_t", same: "short"},
	{name: "int32", c: "int32_t", same: "int"},
	{name: "int64", c: "int64_t", same: "long"},
	{name: "uint8", c: "uint8_t", same: "uchar"},
	{name: "uint16", c: "uint16_t", same: "ushort"},
	{name: "uint32", c: "uint32_t", same: "uint"},
	{name: "uint64", c: "uint64_t", same: "ulong"},
	{name: "size", c: "size_t", same: "ulong"},
	{name: "ptrdiff", c: "ptrdiff_t", same: "long"},
	{name: "complexf", c: "float _Complex"},
	{name: "complexd", c: "double _Complex"},
}

// The standard's tables of types, and the sets that its deprecated routines take.
// The bitwise ones also have int, long and long long, as Open MPI's do.
var (
	rma         = typed[:len(typed)-2]
	arithmetic  = typed
	standardAMO = named("int long longlong uint ulong ulonglong int32 int64 uint32 uint64 size ptrdiff")
	extendedAMO = slices.Concat(named("float double"), standardAMO)
	bitwiseAMO  = named("int long longlong uint ulong ulonglong int32 int64 uint32 uint64")
	waitable    = slices.Concat(named("short ushort"), standardAMO)
	bitwise     = named("int long longlong uchar ushort uint ulong ulonglong int8 int16 int32 int64 uint8 uint16 uint32 uint64 size")

	oldInteger    = named("short int long longlong")
	oldOrdered    = slices.Concat(oldInteger, named("float double longdouble"))
	oldArithmetic = slices.Concat(oldOrdered, named("complexf complexd"))

	mem        = []element{{name: "mem", c: "void", size: 1}}
	strided    = slices.Concat(rma, sized(8, 16, 32, 64, 128))
	contiguous = slices.Concat(strided, mem)
	collective = slices.Concat(rma, mem)
	oldSized   = sized(32, 64)

	// These give a routine a type that is not in its name.
	signalWord = []element{{c: "uint64_t"}}
	plainLong  = []element{{c: "long"}}
)

func named(names string) (set []element) {
	for name := range strings.FieldsSeq(names) {
		set = append(set, typed[slices.IndexFunc(typed, func(e element) bool { return e.name == name })])
	}
	return set
}

func sized(bits ...int) (set []element) {
	for _, n := range bits {
		set = append(set, element{name: strconv.Itoa(n), c: "void", size: n / 8})
	}
	return set
}

// distinct is the types of a set that _Generic can tell apart.
func distinct(set []element) []element {
	return slices.DeleteFunc(slices.Clone(set), func(e element) bool {
		return e.size != 0 || slices.ContainsFunc(set, func(other element) bool { return other.name == e.same })
	})
}
