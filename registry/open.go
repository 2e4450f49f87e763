package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// module is what the open components of every framework have in common.
type module interface {
	Addr() string
	Close() error
}

// opener opens the copy of a component that runs.
type opener[M module] func(impl mca.Component, env mca.Env) (M, error)

// opened is a component with its module.
type opened[M module] struct {
	*Component
	module M
}

func (o opened[M]) offer() *wire.Offer {
	return &wire.Offer{Framework: o.Framework, Name: o.Name, Priority: int32(o.Priority), Addr: []byte(o.module.Addr())}
}

// screen returns why c is not worth opening, or nil.
func (cat *Catalog) screen(c *Component) error {
	if !cat.Allowed(c) {
		return fmt.Errorf("excluded by %s", cat.listText(c.framework))
	}
	if c.active == nil {
		return cat.whyAbsent(c)
	}
	if !cat.requested(c) {
		return c.Needs.Unmet()
	}
	return nil
}

// tryOpen opens c. If c declines, it notes the reason and returns false.
func tryOpen[M module](s *selection, c *Component, open opener[M]) (o opened[M], ok bool, err error) {
	if reason := s.catalog.screen(c); reason != nil {
		s.lose(c, reason.Error())
		return o, false, nil
	}
	m, err := open(c.active, s.env(c))
	if errors.Is(err, mca.ErrPlugin) && c.DataPath != PathLinked {
		c.Err = err
		if err := s.catalog.checkPlugin(c); err != nil {
			return o, false, err
		}
		c.settle(s.Settings)
		return tryOpen(s, c, open)
	}
	if errors.Is(err, mca.ErrUnavailable) {
		s.lose(c, err.Error())
		return o, false, nil
	}
	if err != nil {
		return o, false, errkey.ComponentOpen.Errorf("rank %d cannot open %s: %w", s.Rank, c, err)
	}
	return opened[M]{c, m}, true, nil
}

func (s *selection) env(c *Component) mca.Env {
	log := c.framework.logger(c.Name, s.catalog.values).With("rank", s.Rank)
	return mca.Env{Rank: s.Rank, Size: s.Size, Requested: s.catalog.requested(c), Params: c.values, Log: log}
}

// openBest selects for a framework of which a job uses one component.
func openBest[M module](s *selection, f *framework, open opener[M]) (best opened[M], err error) {
	if !slices.Contains(s.catalog.described, f) {
		s.catalog.describe(f)
		if _, err := s.catalog.Check(); err != nil {
			return best, err
		}
	}
	found := false
	for _, c := range s.catalog.of(f) {
		if found {
			s.passOver(c, fmt.Sprintf("its priority, %d, does not beat the %d of %s", c.Priority, best.Priority, best.Name))
		} else if best, found, err = tryOpen(s, c, open); err != nil {
			return best, err
		}
	}
	if !found {
		return best, errkey.NoComponent.Errorf("rank %d has no usable %s: %s. Choose another with --mca %[2]s; mcainfo --explain shows what this host offers",
			s.Rank, f.name, s.reasons(f))
	}
	s.win(best.Component, best.module, "every rank")
	return best, nil
}

// passOver notes that c was not opened, because it could not have won.
func (s *selection) passOver(c *Component, reason string) {
	if prior := s.catalog.screen(c); prior != nil {
		reason = prior.Error()
	}
	s.lose(c, reason)
}

// reasons lists why each component of a framework lost.
func (s *selection) reasons(f *framework) string {
	var reasons []string
	for _, c := range s.catalog.of(f) {
		reasons = append(reasons, c.Name+": "+s.verdicts[c].Reason)
	}
	return strings.Join(reasons, "; ")
}
