package collrules

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/gomca/gomca/mca/coll"
)

// simulation runs the plans of all ranks on symbols. A send ends only once its receive
// has begun, and a shared step only once all its ranks have come. Since no plan may
// touch a block that is under way, every other timing gives the same result.
type simulation struct {
	ranks    []*rank
	runnable []*rank
	// unmatched holds the sends, or else the receives, that wait between each pair.
	unmatched []queue
	gathered  map[int][]*rank // by host, those that have come to a shared step
}

type rank struct {
	shape    coll.Shape
	plan     *coll.Plan
	buffers  [][]block
	next     int
	underWay []*message
	open     int // how many of those are unmatched
	parked   bool
	knows    knowledge // in a barrier
}

type block struct {
	symbol
	sending   int32
	receiving bool
}

type message struct {
	owner *rank
	step  *coll.Step
	next  *message
	knows knowledge // its sender's
}

type queue struct{ first, last *message }

// simulate checks that the plans, which have one cut, give every rank the right result.
func simulate(shapes []coll.Shape, plans []*coll.Plan, inPlace bool) error {
	sim := &simulation{unmatched: make([]queue, len(plans)*len(plans)), gathered: map[int][]*rank{}}
	var inputs [][]symbol
	for i, plan := range plans {
		r := newRank(shapes[i], plan, inPlace)
		sim.ranks = append(sim.ranks, r)
		inputs = append(inputs, symbolsOf(r.input()))
	}
	sim.runnable = slices.Clone(sim.ranks)
	for i := 0; i < len(sim.runnable); i++ {
		r := sim.runnable[i]
		if err := sim.run(r); err != nil {
			return fmt.Errorf("%v: %w", r, err)
		}
	}
	for _, r := range sim.ranks {
		if r.next < len(r.plan.Steps) {
			return sim.deadlock(r)
		}
	}
	return sim.checkResults(inputs)
}

func newRank(shape coll.Shape, plan *coll.Plan, inPlace bool) *rank {
	r := &rank{shape: shape, plan: plan, knows: new(big.Int).SetBit(new(big.Int), shape.Rank, 1)}
	for b := range coll.FirstScratch + coll.Buffer(len(plan.Scratch)) {
		r.buffers = append(r.buffers, make([]block, plan.Whole(&shape, b).Count))
	}
	switch send, recv := r.buffers[coll.SendBuffer], r.buffers[coll.RecvBuffer]; {
	case !inPlace || len(send) == 0 || len(recv) == 0:
	case len(send) == len(recv):
		r.buffers[coll.SendBuffer] = recv
	case len(send) == 1:
		r.buffers[coll.SendBuffer] = recv[shape.Rank:][:1]
	default:
		r.buffers[coll.RecvBuffer] = send[shape.Rank:][:1]
	}
	input := r.input()
	for i := range input {
		input[i].symbol = inputSymbol(shape.Rank, i)
	}
	return r
}

func (r *rank) input() []block {
	if r.shape.Kind == coll.Bcast && r.shape.Rank == r.shape.Root {
		return r.buffers[coll.RecvBuffer]
	}
	return r.buffers[coll.SendBuffer]
}

func (r *rank) at(s coll.Span) []block { return r.buffers[s.Buffer][s.First:][:s.Count] }

func (r *rank) String() string {
	return fmt.Sprintf("rank %d, step %d (%v)", r.shape.Rank, r.next, r.plan.Steps[r.next])
}

func symbolsOf(blocks []block) []symbol {
	symbols := make([]symbol, len(blocks))
	for i, b := range blocks {
		symbols[i] = b.symbol
	}
	return symbols
}

// run takes a rank's steps until it has to wait.
func (sim *simulation) run(r *rank) error {
	for ; r.next < len(r.plan.Steps); r.next++ {
		var err error
		switch step := &r.plan.Steps[r.next]; step.Op {
		case coll.OpSend, coll.OpReceive:
			err = sim.begin(r, step)
		case coll.OpWait:
			r.parked = r.open > 0
			if r.parked {
				return nil
			}
			r.endMessages()
		case coll.OpShared:
			return sim.share(r)
		default:
			err = r.compute(step)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// access checks that a step may write some blocks and read others.
func access(written, read, alsoRead []block) error {
	for _, blocks := range [...][]block{written, read, alsoRead} {
		if slices.ContainsFunc(blocks, func(b block) bool { return b.receiving }) {
			return errors.New("it uses a block that is still being received: wait first")
		}
	}
	if slices.ContainsFunc(written, func(b block) bool { return b.sending > 0 }) {
		return errors.New("it writes a block that is still being sent: wait first")
	}
	return nil
}

func (r *rank) compute(step *coll.Step) error {
	to, from, with := r.at(step.To), r.at(step.From), r.at(step.With)
	if len(to) == 0 || step.Op == coll.OpCopy && &to[0] == &from[0] {
		return nil
	}
	err := access(to, from, with)
	for i := 0; i < len(to) && err == nil; i++ {
		if step.Op == coll.OpCopy {
			to[i].symbol = from[i].symbol
		} else {
			to[i].symbol, err = combine(from[i].symbol, with[i].symbol, r.shape.Commutative)
		}
	}
	return err
}

func (sim *simulation) begin(r *rank, step *coll.Step) error {
	if err := access(r.at(step.To), r.at(step.From), nil); err != nil {
		return err
	}
	r.mark(step, true)
	m := &message{owner: r, step: step, knows: r.knows}
	r.underWay = append(r.underWay, m)
	r.open++
	sender, receiver := r.shape.Rank, int(step.Peer)
	if step.Op == coll.OpReceive {
		sender, receiver = receiver, sender
	}
	q := &sim.unmatched[sender*len(sim.ranks)+receiver]
	switch other := q.first; {
	case other == nil:
		q.first, q.last = m, m
	case other.step.Op == step.Op:
		q.last.next = m
		q.last = m
	case step.Op == coll.OpSend:
		q.first = other.next
		return sim.deliver(m, other)
	default:
		q.first = other.next
		return sim.deliver(other, m)
	}
	return nil
}

// mark notes that a message's blocks are under way, or are no longer.
func (r *rank) mark(step *coll.Step, underWay bool) {
	change := int32(-1)
	if underWay {
		change = 1
	}
	from, to := r.at(step.From), r.at(step.To)
	for i := range from {
		from[i].sending += change
	}
	for i := range to {
		to[i].receiving = underWay
	}
}

func (r *rank) endMessages() {
	for _, m := range r.underWay {
		r.mark(m.step, false)
		if r.shape.Kind == coll.Barrier {
			r.knows = union(r.knows, m.knows)
		}
	}
	r.underWay = r.underWay[:0]
}

func (sim *simulation) deliver(send, receive *message) error {
	sender, receiver := send.owner, receive.owner
	if sender.plan.LengthOf(&sender.shape, send.step.From) != receiver.plan.LengthOf(&receiver.shape, receive.step.To) {
		return fmt.Errorf("rank %d sends %v, and rank %d receives it as %v, which may differ in length",
			sender.shape.Rank, send.step.From, receiver.shape.Rank, receive.step.To)
	}
	receive.knows = send.knows
	to := receiver.at(receive.step.To)
	for i, b := range sender.at(send.step.From) {
		to[i].symbol = b.symbol
	}
	for _, m := range []*message{send, receive} {
		r := m.owner
		m.owner = nil
		r.open--
		if r.open == 0 && r.parked {
			r.parked = false
			sim.runnable = append(sim.runnable, r)
		}
	}
	return nil
}

// share runs a shared step once the last rank of the host has come to it.
func (sim *simulation) share(r *rank) error {
	host := r.shape.Hosts[r.shape.Rank]
	sim.gathered[host] = append(sim.gathered[host], r)
	members := r.shape.OnHost(host)
	if len(sim.gathered[host]) < len(members) {
		return nil
	}
	arrived := sim.gathered[host]
	delete(sim.gathered, host)
	step := r.plan.Steps[r.next]
	var inputs [][]symbol
	for _, member := range members {
		m := sim.ranks[member]
		theirs := m.plan.Steps[m.next]
		if theirs.Kind != step.Kind || theirs.Peer != step.Peer {
			return fmt.Errorf("it meets another collective or root on %v", m)
		}
		if step.Kind == coll.Bcast {
			theirs.From = theirs.To
		}
		inputs = append(inputs, symbolsOf(m.at(theirs.From)))
	}
	outputs, err := ideal(step.Kind, slices.Index(members, int(step.Peer)), inputs, r.shape.Commutative)
	if err != nil {
		return err
	}
	for i, member := range members {
		m := sim.ranks[member]
		to := m.at(m.plan.Steps[m.next].To)
		if outputs[i] != nil && len(to) != len(outputs[i]) {
			return fmt.Errorf("it gives %d blocks to %v", len(outputs[i]), m)
		}
		for j, s := range outputs[i] {
			to[j].symbol = s
		}
	}
	learn(arrived, step)
	for _, m := range arrived {
		m.next++
	}
	sim.runnable = append(sim.runnable, arrived...)
	return nil
}

func (sim *simulation) deadlock(r *rank) error {
	for _, m := range r.underWay {
		if m.owner != nil {
			return fmt.Errorf("deadlock: rank %d waits for ever, at step %d, to %v", r.shape.Rank, r.next, m.step)
		}
	}
	return fmt.Errorf("deadlock: %v waits for ever for the other ranks of its host", r)
}

func (sim *simulation) checkResults(inputs [][]symbol) error {
	shape := sim.ranks[0].shape
	if shape.Kind == coll.Barrier {
		return sim.checkBarrier()
	}
	outputs, err := ideal(shape.Kind, shape.Root, inputs, true)
	if err != nil {
		return err
	}
	for rank, output := range outputs {
		for i, want := range output {
			got := sim.ranks[rank].buffers[coll.RecvBuffer][i].symbol
			switch {
			case !got.means(want):
				return fmt.Errorf("block %d of rank %d's result holds %v, and should hold %v", i, rank, got, want)
			case shape.Kind == coll.Allreduce && got.bits != sim.ranks[0].buffers[coll.RecvBuffer][i].bits:
				return fmt.Errorf("ranks 0 and %d combine block %d in different orders, and so may get different bits", rank, i)
			}
		}
	}
	return nil
}
