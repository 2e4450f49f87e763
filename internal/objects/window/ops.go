package window

import (
	"bytes"
	"sync"

	"github.com/gomca/gomca/internal/objects/reduce"
)

// The operations that only windows have. No reduction has their IDs.
var (
	// Replace stores the operand.
	Replace = special(reduce.MaxLoc + 1)
	// NoOp leaves the target as it is, and has no operand.
	NoOp = special(reduce.MaxLoc + 2)
	// CompareSwap works on one element. Its operand is the new value and then the
	// one that it replaces.
	CompareSwap = special(reduce.MaxLoc + 3)
)

func special(id reduce.Kind) *reduce.Op { return &reduce.Op{Size: 1, ID: uint16(id)} }

// combine applies op to the elements at the start of values, as far as operand goes.
func combine(op *reduce.Op, values, operand []byte) {
	switch op {
	case NoOp:
	case Replace:
		copy(values, operand)
	case CompareSwap:
		if bytes.Equal(values, operand[len(values):]) {
			copy(values, operand)
		}
	default:
		values = values[:len(operand)]
		op.Apply(values, operand, values)
	}
}

// operations has what another rank may ask this one to apply, by ID.
var operations = sync.OnceValue(func() map[uint16]*reduce.Op {
	all := map[uint16]*reduce.Op{}
	add := func(op *reduce.Op) {
		// Of those that have one effect, the narrowest takes every length that the others do.
		if op != nil && (all[op.ID] == nil || op.Size < all[op.ID].Size) {
			all[op.ID] = op
		}
	}
	for t := reduce.Int8; t <= reduce.Complex128; t++ {
		for k := reduce.Sum; k <= reduce.MaxLoc; k++ {
			add(reduce.For(k, t))
		}
	}
	for _, op := range append(defined, Replace, NoOp, CompareSwap) {
		add(op)
	}
	return all
})

var defined []*reduce.Op

// Define adds a predefined operation on a type that Go lacks. Call it from init.
func Define(op *reduce.Op) { defined = append(defined, op) }
