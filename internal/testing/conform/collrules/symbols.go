package collrules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/mca/coll"
)

// symbol stands for the contents of a block: the block with one index in the inputs
// of some ranks, combined. The zero symbol is what a block holds before it is written.
type symbol struct {
	index       int32
	count       int32  // of those ranks
	first, last int32  // of them, in the order of their combination
	set         uint32 // a hash of them, in any order
	bits        uint32 // a hash of the way in which they were combined
}

func inputSymbol(rank, index int) symbol {
	hash := mix(uint32(rank) + 1)
	return symbol{index: int32(index), count: 1, first: int32(rank), last: int32(rank), set: hash, bits: hash}
}

func mix(x uint32) uint32 {
	const odd = 0x9e3779b1
	x = (x ^ x>>16) * odd
	x = (x ^ x>>13) * odd
	return x ^ x>>16
}

func (s symbol) String() string {
	switch s.count {
	case 0:
		return "nothing"
	case 1:
		return fmt.Sprintf("block %d of rank %d", s.index, s.first)
	}
	return fmt.Sprintf("block %d of %d ranks, from rank %d to rank %d", s.index, s.count, s.first, s.last)
}

// means reports whether two symbols are one value, but for rounding.
func (s symbol) means(other symbol) bool {
	return s.index == other.index && s.count == other.count && s.set == other.set
}

func combine(lower, higher symbol, commutative bool) (symbol, error) {
	switch {
	case lower.count == 0 || higher.count == 0:
		return symbol{}, errors.New("an operand has not been written")
	case lower.index != higher.index:
		return symbol{}, fmt.Errorf("it combines %v with %v", lower, higher)
	case !commutative && lower.last+1 != higher.first:
		return symbol{}, fmt.Errorf("the operands are out of order: %v, and then %v", lower, higher)
	}
	return symbol{
		index: lower.index, count: lower.count + higher.count, first: lower.first, last: higher.last,
		set: lower.set + higher.set, bits: mix(lower.bits + higher.bits),
	}, nil
}

// ideal returns what a collective gives each rank, or nil where it gives nothing.
func ideal(kind coll.Kind, root int, inputs [][]symbol, commutative bool) ([][]symbol, error) {
	outputs := make([][]symbol, len(inputs))
	var all []symbol // what is then handed out
	switch {
	case kind.Reduces():
		prefixes, err := prefixesOf(inputs, commutative)
		if err != nil || kind == coll.Scan {
			return prefixes, err
		}
		if kind == coll.Exscan {
			return slices.Insert(prefixes[:len(inputs)-1], 0, nil), nil
		}
		all = prefixes[len(inputs)-1]
	case kind == coll.Bcast || kind == coll.Scatter || kind == coll.Scatterv:
		all = inputs[root]
	case kind == coll.Alltoall || kind == coll.Alltoallv:
		for rank := range outputs {
			outputs[rank] = make([]symbol, len(inputs))
			for from, input := range inputs {
				outputs[rank][from] = input[rank]
			}
		}
		return outputs, nil
	default:
		all = slices.Concat(inputs...)
	}
	for rank := range outputs {
		switch kind {
		case coll.Gather, coll.Gatherv, coll.Reduce:
			outputs[root] = all
		case coll.Scatter, coll.Scatterv, coll.ReduceScatterBlock, coll.ReduceScatter:
			each := len(all) / len(inputs)
			outputs[rank] = all[rank*each:][:each]
		default:
			outputs[rank] = all
		}
	}
	return outputs, nil
}

func prefixesOf(inputs [][]symbol, commutative bool) ([][]symbol, error) {
	prefixes := [][]symbol{inputs[0]}
	for rank, input := range inputs[1:] {
		if len(input) != len(inputs[0]) {
			return nil, errors.New("the ranks give different numbers of blocks")
		}
		prefix := make([]symbol, len(input))
		for i := range prefix {
			var err error
			prefix[i], err = combine(prefixes[rank][i], input[i], commutative)
			if err != nil {
				return nil, err
			}
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}
