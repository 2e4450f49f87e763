package stack

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/registry"
)

// isSpare reports that c is for a fabric, and that the user has no wish about it.
func (st *Stack) isSpare(c *registry.Component) bool {
	return c.Needs.BetweenHosts && !st.Selector.Preferred(c)
}

// spareFabrics rules out the components of f that would slow the traffic within a host.
func (st *Stack) spareFabrics(f *registry.Framework) error {
	candidates, err := st.Selector.Candidates(f)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(candidates, func(c *registry.Component) bool { return !c.Needs.BetweenHosts && st.Selector.Eligible(c) }) {
		return nil
	}
	for _, c := range candidates {
		switch {
		case !st.isSpare(c):
		case st.OneHost:
			st.Selector.RuleOut(c, "every rank is on this host, where shared memory is faster")
		case f == frameworks.PML && c.DataPath == registry.PathRelay && st.hasBTL(c.Name):
			st.Selector.RuleOut(c, "as a plugin it would relay this host's traffic too, so btl/"+c.Name+" serves the other hosts")
		}
	}
	return nil
}

func (st *Stack) hasBTL(name string) bool {
	return slices.ContainsFunc(st.router.waiting, func(c *registry.Component) bool { return c.Name == name && st.Selector.Eligible(c) })
}

// settlePML makes the first exchange of cards. If only some ranks have opened a fabric's
// pml, they go on to the next, until all have the same.
func (st *Stack) settlePML() error {
	for {
		if st.router.user(btl.LanePML) != nil && st.router.transports == nil {
			if err := st.router.open(false); err != nil {
				return err
			}
		}
		if err := st.exchange(func(f *registry.Framework) bool { return f.AtStart && f != frameworks.PML }); err != nil {
			return err
		}
		mismatch := st.cards.agree(frameworks.PML)
		if mismatch == nil {
			return nil
		}
		best := st.bestOffered(frameworks.PML)
		if best == nil || st.OneHost || !st.isSpare(best) || st.Selector.Preferred(st.pml.Component) {
			return mismatch
		}
		if best != st.pml.Component {
			continue
		}
		if err := st.Selector.Withdraw(best, fmt.Sprintf("rank %d has not opened it", st.cards.firstWithout(best))); err != nil {
			return err
		}
		if err := st.choosePML(); err != nil {
			return err
		}
		st.offerHostLinks()
	}
}

// bestOffered returns the highest component of f that any rank has open, or nil if this rank lacks it.
func (st *Stack) bestOffered(f *registry.Framework) *registry.Component {
	var best *wire.Offer
	for _, card := range st.cards {
		for _, o := range card.Offers {
			if o.Framework == f.Name && (best == nil || o.Priority > best.Priority) {
				best = o
			}
		}
	}
	candidates, _ := st.Selector.Candidates(f) // which have been described
	if i := slices.IndexFunc(candidates, func(c *registry.Component) bool { return c.Name == best.GetName() }); i >= 0 {
		return candidates[i]
	}
	return nil
}

func (all cards) firstWithout(c *registry.Component) int {
	for rank := range all {
		if all.offer(rank, c) == nil {
			return rank
		}
	}
	return -1
}

// fabricFailures says why each component has declined whose device this host has.
func (st *Stack) fabricFailures() string {
	var reasons []string
	for _, v := range st.Selector.Verdicts() {
		if v.Declined && len(v.Component.Needs.Devices) > 0 {
			reasons = append(reasons, v.Component.String()+": "+strings.ReplaceAll(v.Reason, "\n", " "))
		}
	}
	return strings.Join(reasons, "; ")
}

// fabricDevices matches the cards that gomca has components for.
var fabricDevices = []string{"/sys/class/infiniband/*", "/sys/class/cxi/*"}

// warnOfFallback has rank 0 say why a job uses TCP between hosts that have something better.
func (st *Stack) warnOfFallback() {
	if st.Rank != 0 || !st.cards.spansHosts() {
		return
	}
	overTCP := func(t *transport) bool { return t.Name == "tcp" && !st.Selector.Preferred(t.Component) }
	if !slices.ContainsFunc(st.router.routes, overTCP) {
		return
	}
	if reason := st.whyNoFabric(); reason != "" {
		fmt.Fprintf(os.Stderr, "gomca: warning: the job uses TCP between hosts, though %s. To use TCP without this warning, give --mca btl self,sm,tcp\n", reason)
	}
}

func (st *Stack) whyNoFabric() string {
	for rank, card := range st.cards {
		if card.FabricFailures != "" {
			return fmt.Sprintf("the host of rank %d has a fabric: %s", rank, card.FabricFailures)
		}
	}
	pmls, _ := st.Selector.Candidates(frameworks.PML) // which have been described
	if slices.ContainsFunc(slices.Concat(pmls, st.btls()), func(c *registry.Component) bool { return len(c.Needs.Devices) > 0 }) {
		return ""
	}
	for _, pattern := range fabricDevices {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return fmt.Sprintf("the host of rank 0 has the fabric device %s: gomca was built without the components for UCX and libfabric", filepath.Base(found[0]))
		}
	}
	return ""
}

func (st *Stack) btls() []*registry.Component {
	all, _ := st.Selector.Candidates(frameworks.BTL) // which have been described
	return all
}
