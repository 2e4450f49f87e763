package coll

import (
	"errors"
	"fmt"
)

// Check returns why a rank cannot safely run the plan for a call of that shape and
// size. Whether the plans of all ranks fit together is for package colltest to prove.
func (p *Plan) Check(shape Shape, size int) error {
	switch {
	case p == nil:
		return errors.New("it is nil")
	case size < p.MinSize || size > p.MaxSize:
		return fmt.Errorf("it is for %d to %d bytes, and the call has %d", p.MinSize, p.MaxSize, size)
	case p.Declined:
		return nil
	case len(p.Steps) > MaxSteps:
		return fmt.Errorf("it has %d steps, and the limit is %d", len(p.Steps), MaxSteps)
	case p.Cut < 1 || p.Cut > MaxBlocks || p.Cut > 1 && !shape.Kind.Divisible():
		return fmt.Errorf("the data of this call cannot be cut into %d blocks", p.Cut)
	}
	if err := p.checkScratch(&shape); err != nil {
		return err
	}
	underWay := false
	for i, step := range p.Steps {
		err := p.checkStep(&shape, step)
		if err == nil && step.Op == OpShared && underWay {
			err = errors.New("messages are still under way")
		}
		if err != nil {
			return fmt.Errorf("step %d (%v): %w", i, step, err)
		}
		underWay = step.Op == OpSend || step.Op == OpReceive || underWay && step.Op != OpWait
	}
	if underWay {
		return errors.New("it ends without waiting for its last messages")
	}
	return nil
}

func (p *Plan) checkScratch(shape *Shape) error {
	blocks, room := p.Cut, MaxBlocks
	if shape.Kind == ReduceScatter {
		blocks = shape.Ranks
	}
	for i, l := range p.Scratch {
		switch {
		case shape.Kind.Varies():
			return errors.New("it has scratch, but the lengths of this call's blocks are not known to every rank")
		case l.Count < 1 || l.Count > room:
			return fmt.Errorf("scratch %d has %d blocks, and all of it may have from 1 to %d", i, l.Count, MaxBlocks)
		case shape.Kind.evenly() && l.First != 0, !shape.Kind.evenly() && (l.First < 0 || l.First > blocks-l.Count):
			return fmt.Errorf("scratch %d is like %d blocks from block %d on, which the call lacks", i, l.Count, l.First)
		}
		room -= l.Count
	}
	return nil
}

func (p *Plan) checkStep(shape *Shape, s Step) error {
	for _, span := range [...]Span{s.To, s.From, s.With} {
		if span == (Span{}) {
			continue
		}
		if have := p.Whole(shape, span.Buffer).Count; span.Count < 1 || span.First < 0 || span.First > have-span.Count {
			return fmt.Errorf("that buffer has %d blocks on rank %d", have, shape.Rank)
		}
		if span.Count > 1 && shape.Kind.Varies() && s.Op != OpShared {
			return errors.New("the blocks of this call need not follow one another")
		}
	}
	switch {
	case !namesOnlyItsOwn(s):
		return errors.New("it has a span that such a step does not take")
	case s.Peer < 0 || int(s.Peer) >= shape.Ranks:
		return fmt.Errorf("there is no rank %d", s.Peer)
	case s.To.Count > 0 && writesInput(shape, s):
		return errors.New("it writes the program's input")
	}
	switch s.Op {
	case OpSend, OpReceive, OpWait:
		return nil
	case OpCopy:
		return p.checkOperands(shape, s.To, s.From)
	case OpReduce:
		if !shape.Kind.Reduces() {
			return errNoOperation
		}
		return errors.Join(p.checkOperands(shape, s.To, s.From), p.checkOperands(shape, s.To, s.With))
	case OpShared:
		return p.checkShared(shape, s)
	}
	return errors.New("this release has no such step")
}

func namesOnlyItsOwn(s Step) bool {
	to, from := s.Op != OpSend && s.Op != OpWait, s.Op != OpReceive && s.Op != OpWait
	return (to || s.To.Count == 0) && (from || s.From.Count == 0) && (s.Op == OpReduce || s.With.Count == 0)
}

var errNoOperation = errors.New("the call has no operation")

func writesInput(shape *Shape, s Step) bool {
	if s.Op == OpShared && s.Kind == Bcast && int(s.Peer) == shape.Rank {
		return false
	}
	return s.To.Buffer == SendBuffer || s.To.Buffer == RecvBuffer && shape.Kind == Bcast && shape.Rank == shape.Root
}

func (p *Plan) checkOperands(shape *Shape, to, from Span) error {
	switch {
	case p.LengthOf(shape, to) != p.LengthOf(shape, from):
		return errors.New("its spans may differ in length")
	case to != from && overlap(to, from):
		return errors.New("its spans overlap")
	}
	return nil
}

func overlap(a, b Span) bool {
	return a.Buffer == b.Buffer && a.First < b.First+b.Count && b.First < a.First+a.Count
}

func (p *Plan) checkShared(shape *Shape, s Step) error {
	switch {
	case !shape.Shared:
		return errors.New("the ranks share no memory in this call")
	case shape.Kind == Alltoallv:
		return errors.New("an Alltoallv takes no shared step")
	case p.IsWholeCall(shape, s):
		return nil
	case shape.Kind.Varies() || !s.Kind.Partial():
		return errors.New("this shared step must be the whole call")
	case s.Kind.Rooted() && shape.Hosts[s.Peer] != shape.Hosts[shape.Rank]:
		return fmt.Errorf("its root, rank %d, is on another host", s.Peer)
	case s.Kind.Reduces() && !shape.Kind.Reduces():
		return errNoOperation
	}
	atRoot, one, all := int(s.Peer) == shape.Rank, s.From, s.To
	switch s.Kind {
	case Barrier, Bcast:
		return nil
	case Reduce, Allreduce:
		if s.Kind == Reduce && !atRoot {
			return nil
		}
		return p.checkOperands(shape, s.To, s.From)
	case Scatter:
		one, all = all, one
	}
	switch ranks := len(shape.OnHost(shape.Hosts[shape.Rank])); {
	case !shape.Kind.evenly():
		return errors.New("the blocks of this call may differ in length")
	case (atRoot || s.Kind == Allgather) && all.Len() != ranks*one.Len():
		return fmt.Errorf("the host has %d ranks", ranks)
	}
	return nil
}
