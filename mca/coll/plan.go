package coll

import (
	"fmt"
	"math"
)

// PlanVersion is the version of the plan format. A rank runs plans of every version
// up to its own.
const PlanVersion = 1

// The limits of a plan.
const (
	MaxSteps  = 1 << 22
	MaxBlocks = 1 << 22 // in all its scratch buffers, and in a cut
	// AnySize is the MaxSize of a plan for calls however long.
	AnySize = math.MaxInt
)

// Plan is one rank's steps in one shape of call. It names blocks, and never bytes,
// so it serves a range of sizes.
//
// The program may pass one buffer as both: in a reduction the send buffer may be
// the receive buffer, and a buffer of one block may be this rank's block of the
// other. So a plan writes a block of the result only when it is done with the input there.
type Plan struct {
	// MinSize and MaxSize bound the sizes that get this same answer.
	MinSize, MaxSize int
	// Declined leaves those calls to the next component.
	Declined bool
	// Cut is how many blocks a divisible call's vector has, and otherwise 1. They hold
	// whole elements, and the last ones may be short or empty.
	Cut int
	// Scratch declares the buffers from FirstScratch on.
	Scratch []Length
	Steps   []Step
}

// Buffer names the program's buffers, and the plan's own.
type Buffer int32

// A Bcast has only a RecvBuffer, at the root too.
const (
	SendBuffer Buffer = iota
	RecvBuffer
	FirstScratch
)

// Span is consecutive blocks of a buffer. The zero Span is empty.
type Span struct {
	Buffer       Buffer
	First, Count int32
}

// Len is the number of blocks.
func (s Span) Len() int { return int(s.Count) }

// Block returns the block with that index in the span.
func (s Span) Block(i int) Span { return s.Blocks(i, i+1) }

// Blocks returns the span's blocks from i up to j.
func (s Span) Blocks(i, j int) Span {
	if i == j {
		return Span{}
	}
	return Span{s.Buffer, s.First + int32(i), int32(j - i)}
}

func (s Span) String() string {
	name := fmt.Sprint("scratch ", s.Buffer-FirstScratch)
	switch {
	case s.Count == 0:
		return "nothing"
	case s.Buffer == SendBuffer:
		name = "the send buffer"
	case s.Buffer == RecvBuffer:
		name = "the receive buffer"
	}
	if s.Count == 1 {
		return fmt.Sprintf("block %d of %s", s.First, name)
	}
	return fmt.Sprintf("blocks %d to %d of %s", s.First, s.First+s.Count-1, name)
}

// Length is that of Count blocks of the call, from the one with the index First on.
// Where all blocks are equally long, First is 0. Spans of one Length have one length
// in every call.
type Length struct{ First, Count int }

// Op is what a step does. The numbers are part of the plugin protocol.
type Op uint8

const (
	// OpSend begins to send From to Peer. Messages between two ranks keep their order.
	OpSend Op = iota
	// OpReceive begins to receive To from Peer.
	OpReceive
	// OpWait waits for all the messages begun. A send may have to wait for its receive.
	// Until then no step may write a block that is being sent, or use one that is
	// being received.
	OpWait
	// OpCopy copies From to To.
	OpCopy
	// OpReduce sets To to From op With, where From holds the lower ranks. To may be either.
	OpReduce
	// OpShared is the collective Kind among all ranks of the host, through shared
	// memory, from From to To, with the root Peer. No message may be under way. It is
	// either the whole call, on one host, or is [Kind.Partial] and in a call that does
	// not vary.
	OpShared
)

// Step is one thing that a rank does. Fields that its Op does not name are zero.
type Step struct {
	Op             Op
	Kind           Kind
	Peer           int32
	To, From, With Span
}

func (s Step) String() string {
	switch s.Op {
	case OpSend:
		return fmt.Sprintf("send %v to rank %d", s.From, s.Peer)
	case OpReceive:
		return fmt.Sprintf("receive %v from rank %d", s.To, s.Peer)
	case OpWait:
		return "wait"
	case OpCopy:
		return fmt.Sprintf("copy %v to %v", s.From, s.To)
	case OpReduce:
		return fmt.Sprintf("reduce %v and %v to %v", s.From, s.With, s.To)
	case OpShared:
		return fmt.Sprintf("shared %v from %v to %v", s.Kind, s.From, s.To)
	}
	return fmt.Sprintf("Op(%d)", uint8(s.Op))
}

// Whole returns all of a buffer, which is empty if the rank has no such buffer.
func (p *Plan) Whole(shape *Shape, b Buffer) Span {
	count, recv := shape.blocks(p.Cut)
	switch {
	case b == RecvBuffer:
		count = recv
	case b >= FirstScratch && int(b-FirstScratch) < len(p.Scratch):
		count = p.Scratch[b-FirstScratch].Count
	case b != SendBuffer:
		count = 0
	}
	return Span{Buffer: b}.Blocks(0, count)
}

// LengthOf returns the length of a span of the plan.
func (p *Plan) LengthOf(shape *Shape, s Span) Length {
	kind, first := shape.Kind, int(s.First)
	switch {
	case s.Count == 0 || kind.evenly():
		first = 0
	case s.Buffer >= FirstScratch:
		first += p.Scratch[s.Buffer-FirstScratch].First
	case kind == Alltoallv && s.Buffer == SendBuffer:
		first += shape.Rank * shape.Ranks
	case kind == Alltoallv:
		first = first*shape.Ranks + shape.Rank
	case s.Buffer == SendBuffer && (kind == Gatherv || kind == Allgatherv),
		s.Buffer == RecvBuffer && (kind == Scatterv || kind == ReduceScatter):
		first = shape.Rank
	}
	return Length{first, s.Len()}
}

// IsWholeCall reports whether a step is the whole call, through shared memory.
func (p *Plan) IsWholeCall(shape *Shape, s Step) bool {
	return s.Op == OpShared && shape.HostCount() == 1 && s == Step{
		Op: OpShared, Kind: shape.Kind, Peer: int32(shape.Root),
		From: p.Whole(shape, SendBuffer), To: p.Whole(shape, RecvBuffer),
	}
}
