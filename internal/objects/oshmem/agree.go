package oshmem

import (
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
)

// call is a collective whose arguments the PEs compare.
type call int

const (
	callInit call = iota
	callAlloc
	callRealloc
	callFree
	callSplitStrided
	callSplit2D
	callFinalize
)

func (c call) String() string {
	return [...]string{"Init", "Alloc", "Realloc", "Free", "SplitStrided", "Split2D", "Finalize"}[c]
}

// term is an argument that must be the same on every PE.
type term struct {
	name  string
	value int
}

const maxTerms = 3

// agree is a sync that fails on every PE, if one has a fault, is in another call,
// or has other terms.
func (t *Team) agree(fault error, c call, terms ...term) error {
	// The largest of a value and of its complement give its range.
	type extremes struct{ high, low int64 }
	both := func(v int) extremes { return extremes{int64(v), ^int64(v)} }
	ballot := make([]extremes, 2+maxTerms)
	ballot[0] = both(int(c))
	if fault != nil {
		ballot[1].high = int64(t.world.PE()) + 1
	}
	for i, term := range terms {
		ballot[2+i] = both(term.value)
	}
	if err := t.Reduce(elem.Bytes(ballot), elem.Bytes(ballot), reduce.For(reduce.Max, reduce.Int64), nil); err != nil {
		return err
	}
	switch calls := ballot[0]; {
	case fault != nil:
		return fault
	case calls.high != ^calls.low:
		return fmt.Errorf("%w: one called %v while another called %v", ErrMismatch, call(^calls.low), call(calls.high))
	case ballot[1].high > 0:
		return fmt.Errorf("%w: %v failed on PE %d", ErrMismatch, c, ballot[1].high-1)
	}
	for i, term := range terms {
		if e := ballot[2+i]; e.high != ^e.low {
			return fmt.Errorf("%w: in %v, %s is %d on one and %d on another", ErrMismatch, c, term.name, ^e.low, e.high)
		}
	}
	return nil
}
