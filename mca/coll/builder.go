package coll

import "fmt"

// Builder lays out one rank's plan. Ranks are counted around a ring, so that
// b.Rank-1 is the rank before on rank 0 too. A plan ends with a Wait by itself.
type Builder struct {
	Shape
	*draft
	members []int // the communicator's rank of each rank, or nil if it is the same
}

// draft is the plan so far, which the builders of all groups share.
type draft struct {
	plan     Plan
	call     Shape
	size     int
	underWay bool
	err      error
}

// uncut is the Count of a whole divisible buffer, until the plan's Cut is known.
const uncut = -1

func newBuilder(shape Shape, size int) *Builder {
	return &Builder{Shape: shape, draft: &draft{plan: Plan{MaxSize: AnySize, Cut: 1}, call: shape, size: size}}
}

// Among returns a builder for steps among some ranks, this one included, which it
// numbers from 0.
func (b *Builder) Among(ranks []int) *Builder {
	group := &Builder{Shape: b.Shape, draft: b.draft}
	group.Ranks, group.Root, group.Hosts = len(ranks), 0, nil
	for i, rank := range ranks {
		group.members = append(group.members, int(b.peer(rank)))
		group.Hosts = append(group.Hosts, b.Hosts[rank])
		if rank == b.Rank {
			group.Rank = i
		}
	}
	return group
}

// Wrap returns a rank that is counted around the ring as one from 0 to Ranks-1.
func (b *Builder) Wrap(rank int) int { return (rank%b.Ranks + b.Ranks) % b.Ranks }

func (b *Builder) peer(rank int) int32 {
	if b.members != nil {
		return int32(b.members[b.Wrap(rank)])
	}
	return int32(b.Wrap(rank))
}

// AtLeast reports whether the call's size, as [Shape] defines it, is at least that
// many bytes. The plan then serves only the sizes that give the same answer.
func (b *Builder) AtLeast(bytes int) bool {
	if b.size >= bytes {
		b.plan.MinSize = max(b.plan.MinSize, bytes)
		return true
	}
	b.plan.MaxSize = min(b.plan.MaxSize, bytes-1)
	return false
}

// Cut divides the buffers of a divisible call into that many blocks, once in a plan.
func (b *Builder) Cut(blocks int) {
	if b.plan.Cut != 1 && b.plan.Cut != blocks {
		b.err = fmt.Errorf("the plan cuts its data into both %d and %d blocks", b.plan.Cut, blocks)
	}
	b.plan.Cut = blocks
}

// Buffers returns the program's. One that this rank lacks is empty. In a divisible
// call, a span that has not been indexed stands for the whole vector however it is cut.
func (b *Builder) Buffers() (send, recv Span) {
	sends, recvs := b.call.blocks(uncut)
	return Span{Buffer: SendBuffer}.Blocks(0, sends), Span{Buffer: RecvBuffer}.Blocks(0, recvs)
}

// Scratch returns a new buffer, whose blocks are as long as those of like.
func (b *Builder) Scratch(like Span) Span { return b.declare(b.plan.LengthOf(&b.call, like)) }

// ScratchBlocks returns a new buffer of that many blocks, in a call whose blocks are
// equally long.
func (b *Builder) ScratchBlocks(count int) Span { return b.declare(Length{Count: count}) }

func (b *Builder) declare(l Length) Span {
	if l.Count == 0 {
		return Span{}
	}
	b.plan.Scratch = append(b.plan.Scratch, l)
	return Span{Buffer: FirstScratch + Buffer(len(b.plan.Scratch)-1), Count: int32(l.Count)}
}

func (b *Builder) add(s Step) { b.plan.Steps = append(b.plan.Steps, s) }

// Send adds an [OpSend].
func (b *Builder) Send(to int, from Span) {
	b.add(Step{Op: OpSend, Peer: b.peer(to), From: from})
	b.underWay = true
}

// Receive adds an [OpReceive].
func (b *Builder) Receive(from int, into Span) {
	b.add(Step{Op: OpReceive, Peer: b.peer(from), To: into})
	b.underWay = true
}

// Wait adds an [OpWait], if any message is under way.
func (b *Builder) Wait() {
	if b.underWay {
		b.add(Step{Op: OpWait})
	}
	b.underWay = false
}

// Sendrecv sends to one rank, receives from another, and waits.
func (b *Builder) Sendrecv(to int, out Span, from int, in Span) {
	b.Send(to, out)
	b.Receive(from, in)
	b.Wait()
}

// Copy adds an [OpCopy], unless the spans are the same.
func (b *Builder) Copy(to, from Span) {
	if to != from {
		b.add(Step{Op: OpCopy, To: to, From: from})
	}
}

// Reduce adds an [OpReduce], which sets to to lower op higher.
func (b *Builder) Reduce(to, lower, higher Span) {
	b.add(Step{Op: OpReduce, To: to, From: lower, With: higher})
}

// Share waits, and adds an [OpShared]. Root counts only if the kind has one.
func (b *Builder) Share(kind Kind, send, recv Span, root int) {
	b.Wait()
	step := Step{Op: OpShared, Kind: kind, From: send, To: recv}
	if kind.Rooted() {
		step.Peer = b.peer(root)
	}
	b.add(step)
}

func (b *Builder) finish(offered bool) (*Plan, error) {
	p := &b.plan
	if !offered {
		return &Plan{MinSize: p.MinSize, MaxSize: p.MaxSize, Declined: true}, nil
	}
	b.Wait()
	for i := range p.Scratch {
		if p.Scratch[i].Count == uncut {
			p.Scratch[i].Count = p.Cut
		}
	}
	for i := range p.Steps {
		s := &p.Steps[i]
		for _, span := range [...]*Span{&s.To, &s.From, &s.With} {
			if span.Count == uncut {
				span.Count = int32(p.Cut)
			}
		}
	}
	return p, b.err
}
