// Package collrules is the contract of a coll. It proves plans by running those of all
// ranks on symbols, in one process, and so at rank counts that no test could start.
package collrules

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

const demand = "the plans of all ranks end, with every block in its place and the operands in order"

// Suite holds the rules.
var Suite = conform.Suite{Framework: "coll", Rules: []conform.Rule{
	{Name: "1 to 9 ranks", Demand: demand, Ranks: 1, Check: proving(1, 2, 3, 4, 5, 6, 7, 8, 9)},
	{Name: "up to 100 ranks", Demand: demand, Ranks: 1, Check: proving(16, 17, 31, 100)},
	{Name: "1000 ranks", Demand: demand, Ranks: 1, Check: proving(1000)},
}}

// BothWays is the suite for a component that is checked linked and then as a plugin.
// Its plans are the same both ways, so the first rule is enough to see them cross.
func BothWays() conform.Suite {
	suite := Suite
	suite.Rules = slices.Clone(suite.Rules)
	for i, rule := range Suite.Rules[1:] {
		suite.Rules[i+1].Check = func(r *conform.Rank) {
			if r.Linked == nil {
				r.Skip("the linked component has kept it")
			}
			rule.Check(r)
		}
	}
	return suite
}

func proving(counts ...int) func(*conform.Rank) {
	return func(r *conform.Rank) {
		if c, linked := r.Linked.(coll.Component); linked {
			c.Open = conform.Skipping(r, c.Open)
			r.Linked = c
		}
		opened := registry.Modules[coll.Module](r.Start().Selector, frameworks.Coll)
		name := r.Settings.Lookup(params.Spec{Name: frameworks.Coll.Name})[0]
		subject := opened[slices.IndexFunc(opened, func(o registry.Opened[coll.Module]) bool { return o.Name == name.Value })]
		tuning := collparams.Read(r.Settings)
		for _, ranks := range counts {
			if err := Prove(answering{subject.Module, r}, ranks, &tuning); err != nil {
				r.Failf("%v", err)
			}
		}
	}
}

// answering limits the time of each answer, and not that of the simulation between them.
type answering struct {
	coll.Module
	rank *conform.Rank
}

func (a answering) Plan(shape coll.Shape, size int) (*coll.Plan, error) {
	a.rank.Step("asking for rank %d's plan of %v", shape.Rank, shape.Kind)
	defer a.rank.Pause()
	return a.Module.Plan(shape, size)
}

const (
	// fewRanks is the count up to which every root is tried, and manyRanks that above
	// which only the first shape of each collective that a module plans is.
	fewRanks, manyRanks = 5, 100
	// maxRanges bounds the ranges of sizes for which a shape may have different plans.
	maxRanges = 64
)

// Prove checks a module's plans for every collective and size, among that many ranks.
func Prove(m coll.Module, ranks int, tuning *collparams.Tuning) error {
	for kind := range coll.Kinds {
		for _, shape := range shapesOf(kind, ranks) {
			shape.Tuning = tuning.For(kind)
			planned, err := proveShape(m, shape)
			if err != nil {
				return err
			}
			if planned && ranks > manyRanks {
				break
			}
		}
	}
	return nil
}

// shapesOf lists the calls to prove. Shared stands for the hosts with an even number.
func shapesOf(kind coll.Kind, ranks int) (shapes []coll.Shape) {
	each := func(f func(rank int) int) (values []int) {
		for rank := range ranks {
			values = append(values, f(rank))
		}
		return values
	}
	everyone := each(func(rank int) int { return rank })
	consecutive, dealt := each(func(rank int) int { return rank / (2 + ranks/25) }), each(func(rank int) int { return rank % 3 })
	layouts, roots, orders := [][]int{consecutive, dealt, make([]int, ranks)}, []int{ranks - 1}, []bool{true}
	if ranks <= fewRanks {
		layouts, roots = append(layouts, everyone), everyone
	}
	if !kind.Rooted() {
		roots = []int{0}
	}
	if kind.Reduces() {
		orders = []bool{false, true}
	}
	for _, hosts := range layouts {
		for _, root := range roots {
			for _, commutative := range orders {
				shape := coll.Shape{Kind: kind, Ranks: ranks, Root: root, Hosts: hosts, Shared: true, Commutative: commutative}
				shapes = append(shapes, shape)
				if shape.HostCount() == 1 {
					shape.Shared = false
					shapes = append(shapes, shape)
				}
			}
		}
	}
	return shapes
}

// proveShape reports whether the module plans the call at any size.
func proveShape(m coll.Module, shape coll.Shape) (planned bool, err error) {
	shapes := everyRank(shape)
	for size, ranges := 0, 1; ranges <= maxRanges; ranges++ {
		plans, last, err := collect(m, shapes, size)
		if err == nil && !plans[0].Declined {
			planned = true
			err = provePlans(shapes, plans)
		}
		if err != nil {
			return false, fmt.Errorf("%v, of %d bytes: %w", shape, size, err)
		}
		if last == coll.AnySize || shape.Kind.Varies() || shape.Kind == coll.Barrier {
			return planned, nil
		}
		size = last + 1
	}
	return false, fmt.Errorf("%v has different plans for over %d ranges of sizes, each of which a rank would have to ask for", shape, maxRanges)
}

func everyRank(shape coll.Shape) []coll.Shape {
	crowd := make([]int, shape.HostCount())
	for _, host := range shape.Hosts {
		crowd[host]++
	}
	shapes := slices.Repeat([]coll.Shape{shape}, shape.Ranks)
	for rank, host := range shape.Hosts {
		shapes[rank].Rank = rank
		shapes[rank].Shared = shape.Shared && crowd[host] > 1 && host%2 == 0
	}
	return shapes
}

// collect returns every rank's plan, and the largest size for which all stay the same.
func collect(m coll.Module, shapes []coll.Shape, size int) (plans []*coll.Plan, last int, err error) {
	last = coll.AnySize
	for rank, shape := range shapes {
		plan, err := m.Plan(shape, size)
		if err == nil {
			err = plan.Check(shape, size)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("rank %d's plan: %w", rank, err)
		}
		plans = append(plans, plan)
		if plan.Declined != plans[0].Declined {
			return nil, 0, fmt.Errorf("only one of ranks 0 and %d declines", rank)
		}
		last = min(last, plan.MaxSize)
	}
	return plans, last, nil
}

func provePlans(shapes []coll.Shape, plans []*coll.Plan) error {
	cut := slices.MaxFunc(plans, func(a, b *coll.Plan) int { return a.Cut - b.Cut }).Cut
	for rank, plan := range plans {
		if plan.Cut != 1 && plan.Cut != cut {
			return fmt.Errorf("rank %d cuts the data into %d blocks, and another into %d", rank, plan.Cut, cut)
		}
		plans[rank] = recut(plan, cut)
	}
	if err := simulate(shapes, plans, false); err != nil {
		return err
	}
	// The rank copies the input of an alltoall that is in place.
	if kind := shapes[0].Kind; kind == coll.Alltoall || kind == coll.Alltoallv || len(shapes) > manyRanks {
		return nil
	}
	if err := simulate(shapes, plans, true); err != nil {
		return fmt.Errorf("in place: %w", err)
	}
	return nil
}

// recut returns a plan that leaves its vectors whole as one that names all their blocks.
func recut(p *coll.Plan, cut int) *coll.Plan {
	if p.Cut == cut {
		return p
	}
	finer := &coll.Plan{Cut: cut, Scratch: slices.Repeat([]coll.Length{{Count: cut}}, len(p.Scratch)), Steps: slices.Clone(p.Steps)}
	for i := range finer.Steps {
		finer.Steps[i].To.Count *= int32(cut)
		finer.Steps[i].From.Count *= int32(cut)
		finer.Steps[i].With.Count *= int32(cut)
	}
	return finer
}
