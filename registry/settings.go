package registry

import (
	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// Settings returns what the selection is made by.
func (s *Selector) Settings() params.Settings { return s.catalog.settings }

// Stats holds the statistics of the components that have been opened.
func (s *Selector) Stats() mca.Stats { return s.catalog.stats }

// Implied reports whether the user has listed components of c's framework, but not c.
// It is then there only if it is [Framework.Essential].
func (s *Selector) Implied(c *Component) bool {
	return !c.framework.list.Get(s.catalog.values).Allows(c.names()...)
}

// Logger is for the user of a framework to tell of its choices, as NAME_base_verbose asks.
func (s *Selector) Logger(f *Framework) hclog.Logger {
	return f.logger("base", s.catalog.values).With("rank", s.rank)
}
