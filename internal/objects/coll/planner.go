package coll

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	framework "github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/registry"
)

// selection is what a process chooses plans from. It needs the engine's lock.
var selection struct {
	components []component // in the order in which they are asked
	tuning     collparams.Tuning
	log        hclog.Logger
	planners   map[layout]*planner
	cached     int // the steps and scratch buffers of all their plans
}

type component = registry.Opened[framework.Module]

// maxCached bounds the cache to some tens of MiB. When it is full it starts afresh.
const maxCached = 1 << 19

func isBasic(c component) bool { return c.Name == "basic" }

func selectComponents(p *core.Process) {
	components := registry.Modules[framework.Module](p.Stack.Selector, frameworks.Coll)
	// A list that leaves basic out has it only as the last resort.
	if i := slices.IndexFunc(components, isBasic); i >= 0 && p.Stack.Selector.Implied(components[i].Component) {
		components = slices.Concat(components[:i], components[i+1:], components[i:i+1])
	}
	selection.components = components
	selection.tuning = collparams.Read(p.Settings)
	selection.log = p.Stack.Selector.Logger(frameworks.Coll)
	selection.planners = map[layout]*planner{}
}

// layout is what communicators with the same plans have in common.
type layout struct {
	rank   int
	hosts  string
	tuning *collparams.Tuning
}

// planner holds the plans of one layout.
type planner struct {
	rank   int
	hosts  []int
	tuning *collparams.Tuning
	// plans has a list for each variant and root, of plans for different sizes.
	plans [variant(framework.Kinds) * variants][][]*plan
}

type plan struct {
	framework.Plan
	wholeShared bool // its only step is the whole call, through shared memory
}

// variant is a kind of call, times variants, plus these flags.
type variant uint8

const (
	ordered  variant = 1 << iota // the operation is not commutative
	unshared                     // shared memory cannot serve
	variants
)

// variantOf takes an op that is nil unless the call reduces something.
func (c *Comm) variantOf(kind Kind, op *reduce.Op) variant {
	v, b := variant(kind)*variants, c.segment
	if op != nil && !op.Commutative {
		v |= ordered
	}
	if b == nil || op != nil && op.Size > b.cell || kind == Scatterv && !b.takesTable() {
		v |= unshared
	}
	return v
}

// ownPlanner finds the communicator's at its first use.
func (c *Comm) ownPlanner() *planner {
	if c.planner != nil {
		return c.planner
	}
	hosts := c.all.hostNumbers(c.hostOf)
	key := layout{c.all.me, string(elem.Bytes(hosts)), c.tuning}
	if selection.planners[key] == nil {
		selection.planners[key] = &planner{rank: c.all.me, hosts: hosts, tuning: c.tuning}
		selection.cached += len(hosts)
	}
	c.planner = selection.planners[key]
	return c.planner
}

// find returns a cached plan, or nil.
func (p *planner) find(v variant, root, size int) *plan {
	if byRoot := p.plans[v]; root < len(byRoot) {
		for _, found := range byRoot[root] {
			if found.MinSize <= size && size <= found.MaxSize {
				return found
			}
		}
	}
	return nil
}

func (p *planner) shapeOf(v variant, root int) framework.Shape {
	kind := framework.Kind(v / variants)
	return framework.Shape{
		Kind: kind, Ranks: len(p.hosts), Rank: p.rank, Root: root, Hosts: p.hosts,
		Shared: v&unshared == 0, Commutative: v&ordered == 0, Tuning: p.tuning.For(kind),
	}
}

// planFor asks the components for a plan that is not cached. The engine stays locked
// meanwhile, which keeps calls in order, for a time that a plugin's limit bounds.
func (c *Comm) planFor(v variant, root, size int) (*plan, error) {
	p := c.ownPlanner()
	if found := p.find(v, root, size); found != nil {
		return found, nil
	}
	shape := p.shapeOf(v, root)
	ruled, sizes := p.tuning.Ruled(shape, size)
	shape.Algorithm = cmp.Or(shape.Algorithm, ruled)
	made, err := choose(shape, size, sizes)
	if err != nil {
		if !errors.Is(err, errNoPlan) {
			c.engine.Fail(err) // the other ranks follow their plans, so this one cannot take another
		}
		return nil, err
	}
	if selection.cached > maxCached {
		forgetPlans()
		*p = planner{rank: p.rank, hosts: p.hosts, tuning: p.tuning}
	}
	selection.cached += 1 + len(made.Steps) + len(made.Scratch)
	for len(p.plans[v]) <= root {
		p.plans[v] = append(p.plans[v], nil)
	}
	p.plans[v][root] = append(p.plans[v][root], made)
	return made, nil
}

func forgetPlans() {
	for _, p := range selection.planners {
		clear(p.plans[:])
	}
	clear(selection.planners)
	selection.cached = 0
}

var errNoPlan = fmt.Errorf("%w: no coll component plans this call: leave coll/basic in --mca coll", core.ErrComm)

// choose returns the first plan that a component offers, for the sizes at which those
// before it decline, within those that the rules treat alike.
func choose(shape framework.Shape, size int, within collparams.Range) (*plan, error) {
	components := selection.components
	if i := slices.IndexFunc(components, isBasic); i >= 0 && shape.Algorithm != "" {
		components = components[i : i+1] // the user has named one of its algorithms
	}
	least, most := within.Least, within.Most
	for _, c := range components {
		offered, err := c.Module.Plan(shape, size)
		if err != nil {
			return nil, fmt.Errorf("coll/%s cannot plan %v: %w", c.Name, shape, err)
		}
		if err := offered.Check(shape, size); err != nil {
			return nil, fmt.Errorf("coll/%s gave a bad plan for %v: %w (--mca coll ^%[1]s does without it)", c.Name, shape, err)
		}
		least, most = max(least, offered.MinSize), min(most, offered.MaxSize)
		if !offered.Declined {
			chosen := &plan{*offered, len(offered.Steps) == 1 && offered.IsWholeCall(&shape, offered.Steps[0])}
			chosen.MinSize, chosen.MaxSize = least, most
			selection.log.Info("planned", "call", shape, "bytes", size, "component", c.Name, "steps", len(chosen.Steps))
			return chosen, nil
		}
	}
	return nil, errNoPlan
}
