package collrules

import (
	"strings"
	"testing"

	"github.com/gomca/gomca/components/coll/basic"
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/params"
)

func TestEveryNamedAlgorithmIsRight(t *testing.T) {
	module, err := basic.Component.Open(coll.Env{})
	if err != nil {
		t.Fatal(err)
	}
	for choice := 1; choice <= 3; choice++ {
		var pairs []string
		for _, spec := range collparams.Specs() {
			if len(spec.Choices) > 0 {
				pairs = append(pairs, spec.Name, spec.Choices[min(choice, len(spec.Choices)-1)])
			}
		}
		tuning := collparams.Read(params.Of(pairs...))
		for ranks := 1; ranks <= 13; ranks++ {
			if err := Prove(module, ranks, &tuning); err != nil {
				t.Errorf("%q: %v", pairs, err)
			}
		}
	}
}

func TestFaultyPlansAreRefused(t *testing.T) {
	type faulty func(b *coll.Builder, other int, send, recv coll.Span)
	for want, c := range map[string]struct {
		kind coll.Kind
		plan faulty
	}{
		"deadlock": {coll.Allreduce, func(b *coll.Builder, other int, send, recv coll.Span) {
			b.Send(other, send)
			b.Wait()
			b.Receive(other, recv)
		}},
		"out of order": {coll.Allreduce, func(b *coll.Builder, other int, send, recv coll.Span) {
			theirs := b.Scratch(send)
			b.Sendrecv(other, send, other, theirs)
			b.Reduce(recv, send, theirs)
		}},
		"still being received": {coll.Allreduce, func(b *coll.Builder, other int, send, recv coll.Span) {
			b.Receive(other, recv)
			b.Reduce(recv, send, recv)
		}},
		"in place: rank 1, step 1": {coll.Exscan, func(b *coll.Builder, other int, send, recv coll.Span) {
			if b.Rank == 0 {
				recv = b.Scratch(send)
			}
			b.Sendrecv(other, send, other, recv)
		}},
		"should hold block 0 of rank 0": {coll.Allgather, func(b *coll.Builder, other int, send, recv coll.Span) {
			b.Sendrecv(other, send, other, recv.Block(b.Rank))
		}},
		"may differ in length": {coll.Allgatherv, func(b *coll.Builder, other int, send, recv coll.Span) {
			b.Sendrecv(other, send, other, recv.Block(b.Rank))
		}},
		"rank 0 may leave before rank 1": {coll.Barrier, func(b *coll.Builder, other int, _, _ coll.Span) {
			basic.BcastBinomial(b, coll.Span{}, 0)
		}},
		"writes the program's input": {coll.Allreduce, func(b *coll.Builder, other int, send, _ coll.Span) { b.Receive(other, send) }},
		"that buffer has 2 blocks":   {coll.Alltoall, func(b *coll.Builder, other int, send, _ coll.Span) { b.Send(other, send.Block(2)) }},
		"it has scratch":             {coll.Gatherv, func(b *coll.Builder, _ int, send, _ coll.Span) { b.Scratch(send) }},
		"share no memory": {coll.Barrier, func(b *coll.Builder, _ int, send, recv coll.Span) {
			b.Share(coll.Barrier, send, recv, 0)
		}},
	} {
		planner := coll.Planner(func(b *coll.Builder) bool {
			send, recv := b.Buffers()
			if b.Kind == c.kind {
				c.plan(b, 1-b.Rank, send, recv)
			}
			return b.Kind == c.kind
		})
		if err := Prove(planner, 2, &collparams.Tuning{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
