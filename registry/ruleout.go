package registry

import (
	"errors"
	"slices"
)

// Preferred reports that the user has named c in its framework's list, or set its priority.
func (s *Selector) Preferred(c *Component) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog.requested(c) || c.framework.priority(c.Info.Priority).IsSet(c.values)
}

// RuleOut keeps c from being opened, for a reason that only the framework's user knows.
func (s *Selector) RuleOut(c *Component, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.ruledOut = errors.New(reason)
}

// Withdraw rules out a component that is open, and closes it.
func (s *Selector) Withdraw(c *Component, reason string) error {
	s.mu.Lock()
	i := slices.IndexFunc(s.modules, func(m *module) bool { return m.component == c })
	withdrawn := s.modules[i]
	s.modules = slices.Delete(s.modules, i, i+1)
	c.ruledOut = errors.New(reason)
	s.mu.Unlock()
	return withdrawn.close()
}
