package oshmem

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// Comparison is how a word is compared with a value.
type Comparison uint8

// Each is the set of outcomes that satisfy it.
const (
	LT Comparison = 1 << iota
	EQ
	GT

	NE = LT | GT
	LE = LT | EQ
	GE = GT | EQ
)

// Predicate is a way to compare integers of one type.
type Predicate struct {
	Width  int // 2, 4 or 8
	Signed bool
	Cmp    Comparison
}

func (p Predicate) check() error {
	if p.Cmp == 0 || p.Cmp >= LT|EQ|GT {
		return errComparison
	}
	return nil
}

func (p Predicate) load(segment []byte, offset int) uint64 {
	word := atomic.LoadUint64(shm.Word(segment, offset&^7))
	return word >> (offset & 7 * 8) & (math.MaxUint64 >> p.spareBits())
}

func (p Predicate) spareBits() int { return (64 - 8*p.Width) & 63 }

func (p Predicate) holds(have, want uint64) bool {
	// At the top of a word, with the sign flipped, every type orders as unsigned.
	have, want = have<<p.spareBits(), want<<p.spareBits()
	if p.Signed {
		have, want = have^1<<63, want^1<<63
	}
	switch {
	case have < want:
		return p.Cmp&LT != 0
	case have > want:
		return p.Cmp&GT != 0
	}
	return p.Cmp&EQ != 0
}

// Flags is a run of integers in this PE's copy of a block, and what to wait for.
type Flags struct {
	Block        *Block
	Index, Count int
	Predicate
	Value uint64 // only its low Width bytes count
	// Values, unless it is nil, has a value for each word in place of Value.
	Values []byte
	// Skip, unless it is nil, has SkipWidth bytes for each word, and leaves out the
	// words for which those are not all zero.
	Skip      []byte
	SkipWidth int
}

// Quorum is how many of the flags must be satisfied.
type Quorum uint8

const (
	// All needs each flag to have been satisfied.
	All Quorum = iota
	// Any needs one, and takes turns among those that are.
	Any
	// Some needs one, and lists all that are.
	Some
)

// Outcome is what a look at some flags found. If none takes part it is met, with
// an Index of -1.
type Outcome struct {
	Met     bool
	Index   int   // for Any: which flag, or -1
	Indices []int // for Some: those given, and then those of the flags
}

// search looks at flags until it has a quorum.
type search struct {
	Flags
	found   Outcome
	quorum  Quorum
	segment []byte
	offset  int
	next    int    // where a look begins
	last    uint64 // the word that was read last
	serial  uint64 // among the waits that have slept
}

func (s *search) begin(w *World) (err error) {
	length := s.Count * s.Width
	switch {
	case s.check() != nil:
		return s.check()
	case uint(s.Count) > math.MaxInt/8:
		return fmt.Errorf("%w: the count is %d", ErrArg, s.Count)
	case s.Values != nil && len(s.Values) != length:
		return fmt.Errorf("%w: %d values for %d flags", ErrArg, len(s.Values)/s.Width, s.Count)
	case s.Skip != nil && len(s.Skip) != s.Count*s.SkipWidth:
		return fmt.Errorf("%w: a mask of %d for %d flags", ErrArg, len(s.Skip)/s.SkipWidth, s.Count)
	}
	s.offset, err = s.Block.locate(s.Index, length, s.Width)
	if err != nil {
		return err
	}
	if w.heap.device.holds(s.offset) {
		return errWaitOnDevice
	}
	s.segment = w.own.Bytes
	if s.quorum == Any {
		s.next = int(w.turn.Load())
	}
	return nil
}

// Met takes one look.
func (s *search) Met() bool {
	if !s.found.Met && s.quorum == All {
		for s.next < s.Count && (s.skips(s.next) || s.satisfied(s.next)) {
			s.next++
		}
		s.found.Met = s.next == s.Count
	} else if !s.found.Met {
		s.found.Met = s.collect()
	}
	return s.found.Met
}

func (s *search) collect() (met bool) {
	empty := true
	for step, i := 0, s.next%max(s.Count, 1); step < s.Count; step, i = step+1, i+1 {
		if i == s.Count {
			i = 0
		}
		if s.skips(i) {
			continue
		}
		empty = false
		if !s.satisfied(i) {
			continue
		}
		if s.quorum == Any {
			s.found.Index = i
			return true
		}
		s.found.Indices, met = append(s.found.Indices, i), true
	}
	return empty || met
}

func (s *search) skips(i int) bool {
	return s.Skip != nil && slices.Max(s.Skip[i*s.SkipWidth:][:s.SkipWidth]) != 0
}

func (s *search) satisfied(i int) bool {
	wanted := s.Value
	if s.Values != nil {
		var value [8]byte
		copy(value[:], s.Values[i*s.Width:][:s.Width])
		wanted = binary.LittleEndian.Uint64(value[:])
	}
	s.last = s.load(s.segment, s.offset+i*s.Width)
	return s.holds(s.last, wanted)
}
