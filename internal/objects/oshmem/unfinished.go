package oshmem

import (
	"fmt"
	"iter"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

var comparisonSigns = map[Comparison]string{LT: "<", EQ: "==", GT: ">", NE: "!=", LE: "<=", GE: ">="}

// Unfinished words the condition of each sleeper.
func (z *sleepers) Unfinished() iter.Seq2[inquiry.Item, uint64] {
	return func(yield func(inquiry.Item, uint64) bool) {
		for _, s := range z.waiting {
			if !yield(inquiry.Item{Kind: inquiry.Memory, Awaited: true, Peer: inquiry.Any, Name: s.String()}, s.serial) {
				return
			}
		}
	}
}

func (s *search) String() string {
	wanted := comparisonSigns[s.Cmp] + " " + s.number(s.Value)
	if s.Values != nil {
		wanted = comparisonSigns[s.Cmp] + " its value"
	}
	if s.Count == 1 {
		return fmt.Sprintf("the word at heap offset %d, now %s, is %s", s.offset, s.number(s.load(s.segment, s.offset)), wanted)
	}
	which := "one"
	if s.quorum == All {
		which = "each"
	}
	return fmt.Sprintf("%s of %d words from heap offset %d is %s", which, s.Count, s.offset, wanted)
}

// number prints the low bytes of a word.
func (s *search) number(word uint64) string {
	spare := s.spareBits()
	if s.Signed {
		return fmt.Sprint(int64(word<<spare) >> spare)
	}
	return fmt.Sprint(word << spare >> spare)
}
