package coll

import (
	"fmt"

	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Ranks that disagree on a collective are caught in four ways, none of which adds
// a message to a call that goes well:
//
//   - In shared memory a rank reads the signature of each rank whose data it reads.
//   - A message's tag is a hash of the signature, so it matches no other call.
//   - A collective that stalls asks the ranks that it lacks what they called: watchdog.go.
//     So does a call that makes a communicator: creation.go.
//   - Finalize compares checksums of all signatures: checksum.go.

// signature is what all ranks of a collective must give alike.
type signature struct {
	terms uint64
	size  int // as in schedule, or 0 where it may differ
}

// termsOf packs a signature apart from its size. It is never 0.
//
//	bit 48: free for a descriptor's use │ 24: root │ 8: operation │ 0: kind + 1
func termsOf(kind Kind, root int, op *reduce.Op, size int) uint64 {
	terms := uint64(kind) + 1
	if kind.rooted() {
		terms |= uint64(root) << rootShift & rootMask
	}
	if kind.reduces() && op != nil && size > 0 {
		terms |= uint64(op.ID) << opShift
	}
	return terms
}

const (
	opShift, rootShift, turnShift = 8, 24, 48

	kindMask = 1<<opShift - 1
	opMask   = 1<<rootShift - 1<<opShift
	rootMask = 1<<turnShift - 1<<rootShift
)

func kindOf(terms uint64) Kind { return min(Kind(terms)-1, setup) }

func (c *Comm) signatureOf(call *Call) signature {
	size := c.sizeOf(call)
	switch {
	case c.remote == nil:
		return signature{termsOf(call.Kind, call.Root, call.Op, size), size}
	case call.Kind.rooted(): // some ranks know neither the root nor the operation
		return signature{terms: termsOf(call.Kind, 0, nil, 0)}
	}
	return signature{terms: termsOf(call.Kind, 0, call.Op, size)}
}

// descriptorTerms adds the number of the next call, in case a disagreement has left the
// ranks with different counts of descriptors.
func (c *Comm) descriptorTerms(terms uint64) uint64 {
	turn := c.history.calls
	if c.carriesOn() {
		turn--
	}
	return terms ^ uint64(turn)<<turnShift
}

// carriesOn reports that the next call has been posted and recorded, as a short one.
func (c *Comm) carriesOn() bool { return c.segment != nil && c.segment.posted }

// history is a communicator's latest calls. It outlives the communicator until
// another takes its context, since other ranks may still be in those calls.
type history struct {
	serial int64
	calls  uint32             // that have begun
	failed [remembered]uint32 // the numbers of calls that have
	recent [remembered]signature

	first    Kind             // the call that the set-up precedes
	creation Creation         // the latest
	starts   map[int32]uint32 // of its persistent collectives by tag, under --check
}

const remembered = 8

// hashedTags is how many tags are hashes. As many more number the persistent collectives.
const hashedTags = 1 << 30

// record counts a call.
func (c *Comm) record(own signature) {
	h := c.history
	h.calls++
	h.recent[h.calls%remembered] = own
	checksums.sums[kindOf(own.terms)] += c.weight * h.hash(own.terms) * uint64(2*own.size+1)
}

// recordRoot follows record in a rooted call of an intercommunicator, where only
// the root and the group that faces it can agree on the root and the operation.
func (c *Comm) recordRoot(call *Call) (tag int32) {
	h := c.history
	terms := termsOf(call.Kind, 0, call.Op, c.sizeOf(call))
	switch {
	case c.parent != nil:
	case call.Root == Root:
		checksums.sums[call.Kind] += uint64(c.facing) * h.hash(terms^uint64(c.all.peers[c.all.me])<<rootShift)
	case uint(call.Root) < uint(len(c.remote)) && !c.process.IsForeign(c.remote[call.Root]):
		checksums.sums[call.Kind] -= h.hash(terms ^ uint64(c.remote[call.Root])<<rootShift)
	}
	return c.tagOf(h.hash(terms))
}

// tagOf takes a hash without the size, so that a message of the wrong length is
// received and reported at once.
func (c *Comm) tagOf(hash uint64) int32 {
	if c.parent != nil {
		return c.fixedTag
	}
	return int32(hash % hashedTags)
}

// hash stands for the current call, with those terms.
func (h *history) hash(terms uint64) uint64 {
	return mix(terms + (uint64(h.serial)<<32+uint64(h.calls))*golden)
}

const golden = 0x9e3779b97f4a7c15

// mix lets every bit of x change half the bits of the result.
func mix(x uint64) uint64 {
	x = (x ^ x>>32) * golden
	x = (x ^ x>>29) * golden
	return x ^ x>>32
}

func rankName(rank int) string { return fmt.Sprint("rank ", rank) }

// otherCall is the error that another rank made a different call.
type otherCall struct {
	who  string
	kind Kind
}

func (e *otherCall) Error() string {
	if e.kind == setup {
		return fmt.Sprintf("%v: %s made another call at this turn", core.ErrArg, e.who)
	}
	return fmt.Sprintf("%v: %s called %v at this turn", core.ErrArg, e.who, e.kind)
}

func (*otherCall) Unwrap() error { return core.ErrArg }

// disagreement describes how two signatures differ.
func disagreement(who string, own, theirs signature) error {
	switch differs := own.terms ^ theirs.terms; {
	case differs&kindMask != 0:
		return &otherCall{who, kindOf(theirs.terms)}
	case differs&rootMask != 0:
		return fmt.Errorf("%w %d: %s gave root %d", core.ErrRoot, own.terms&rootMask>>rootShift, who, theirs.terms&rootMask>>rootShift)
	case differs&opMask != 0 && (own.size == theirs.size || min(own.size, theirs.size) > 0):
		return fmt.Errorf("%w: %s gave another operation or element type", core.ErrOp, who)
	case own.size != theirs.size:
		return lengthError(who, theirs.size, own.size)
	case kindOf(own.terms) == ReduceScatter:
		return fmt.Errorf("%w: %s gave other counts", core.ErrCount, who)
	}
	return &otherCall{who, setup}
}

func lengthError(who string, got, want int) error {
	switch {
	case got > want:
		return fmt.Errorf("%w: %s gave %d bytes where this rank expected %d", core.ErrTruncate, who, got, want)
	case got == 0:
		return fmt.Errorf("%w: %s gave nothing where this rank expected %d bytes, or the call failed there", core.ErrCount, who, want)
	}
	return fmt.Errorf("%w: %s gave %d bytes where this rank expected %d", core.ErrCount, who, got, want)
}

func failedOn(rank int) error { return fmt.Errorf("%w: the call failed on rank %d", core.ErrArg, rank) }

func (t *team) disagreement(rank int, n *descriptor, terms uint64, size int) error {
	if n.terms == 0 {
		return t.failedOn(rank)
	}
	return disagreement(rankName(t.name(rank)), signature{terms, size}, signature{n.terms, n.size})
}

func (t *team) failedOn(rank int) error { return failedOn(t.name(rank)) }
