package registry

import "slices"

// Inventory describes every plugin that could run, whether or not the lists admit it, and
// returns the components. It is for a selector that will open none.
func (s *Selector) Inventory() *Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	cat := s.catalog
	cat.readOnly = true // every rank may be doing this
	cat.learn(slices.DeleteFunc(slices.Clone(cat.Components), func(c *Component) bool { return !c.prefersPlugin() }))
	return cat
}
