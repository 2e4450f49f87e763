package coll

import (
	"fmt"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
)

// termsOf packs what the ranks must agree on, apart from sizes. It is never 0.
//
//	bit 48: digest of counts │ 24: root │ 8: operation │ 0: kind + 1
func termsOf(kind Kind, root int, op *reduce.Op) uint64 {
	terms := uint64(kind) + 1
	if kind.rooted() {
		terms |= uint64(root) << 24
	}
	if kind.reduces() && op != nil {
		terms |= uint64(op.ID) << 8
	}
	return terms
}

func kindOf(terms uint64) Kind { return min(Kind(terms)-1, meeting) }

func (t *team) disagreement(rank int, n *note, terms uint64, size int) error {
	const root = 1<<48 - 1<<24
	switch name, differs := t.name(rank), n.terms^terms; {
	case n.terms == 0:
		return t.failedOn(rank)
	case uint8(differs) != 0:
		return fmt.Errorf("%w: rank %d called %v at this turn", core.ErrArg, name, kindOf(n.terms))
	case differs&root != 0:
		return fmt.Errorf("%w %d: rank %d gave root %d", core.ErrRoot, terms&root>>24, name, n.terms&root>>24)
	case uint16(differs>>8) != 0:
		return fmt.Errorf("%w: rank %d gave another operation or element type", core.ErrOp, name)
	case n.size == size:
		return fmt.Errorf("%w: rank %d gave other counts", core.ErrCount, name)
	default:
		return lengthError(name, n.size, size)
	}
}

func (t *team) failedOn(rank int) error {
	return fmt.Errorf("%w: the call failed on rank %d", core.ErrArg, t.name(rank))
}
