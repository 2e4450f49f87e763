package registry

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// module is an open component, as its selector keeps it.
type module struct {
	component *Component
	module    mca.Module
	addr      string
	closing   sync.Once
}

// close closes the module the first time, and later does nothing.
func (m *module) close() (err error) {
	m.closing.Do(func() { err = m.module.Close() })
	return err
}

// Opened is a component with its module.
type Opened[M mca.Module] struct {
	*Component
	Module M
	Addr   string // what the module published as it opened

	kept *module
}

// Close closes the module now, so that its selector will not.
func (o Opened[M]) Close() error { return o.kept.close() }

func typed[M mca.Module](m *module) Opened[M] {
	return Opened[M]{Component: m.component, Module: m.module.(M), Addr: m.addr, kept: m}
}

type opener = func(mca.Component, mca.Env) (mca.Module, error)

// Select opens the components of f with f.Open, as [OpenBest] or [OpenAll] does,
// according to its scope. Later calls only repeat its outcome.
func (s *Selector) Select(f *Framework) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err, done := s.selected[f]
	if done {
		return err
	}
	if f.Scope.single() {
		_, err = s.openBest(f, f.Open)
	} else {
		_, err = s.openAll(f, f.Open)
	}
	s.selected[f] = err
	return err
}

// Modules returns the components of f that have been opened, by falling priority.
func Modules[M mca.Module](s *Selector, f *Framework) []Opened[M] {
	s.mu.Lock()
	defer s.mu.Unlock()
	var opened []Opened[M]
	for _, m := range s.modules {
		if m.component.framework == f {
			opened = append(opened, typed[M](m))
		}
	}
	return opened
}

// OpenBest opens the component of highest priority that does not decline. Here and
// below, open must not call the selector.
func OpenBest[C mca.Component, M mca.Module](s *Selector, f *Framework, open func(C, mca.Env) (M, error)) (Opened[M], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	best, err := s.openBest(f, Opener(open))
	if err != nil {
		return Opened[M]{}, err
	}
	return typed[M](best), nil
}

// OpenAll opens every eligible component, and returns them by falling priority. It
// fails if none opens, or if one declines that the user has asked for.
func OpenAll[C mca.Component, M mca.Module](s *Selector, f *Framework, open func(C, mca.Env) (M, error)) ([]Opened[M], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	modules, err := s.openAll(f, Opener(open))
	var opened []Opened[M]
	for _, m := range modules {
		opened = append(opened, typed[M](m))
	}
	return opened, err
}

// OpenOne is one step of [OpenAll], for a user that may stop early. It returns
// false if c is not eligible or declines. The verdict on an open one is the caller's.
func OpenOne[C mca.Component, M mca.Module](s *Selector, c *Component, open func(C, mca.Env) (M, error)) (Opened[M], bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m, err := s.openOne(c, Opener(open))
	if m == nil {
		return Opened[M]{}, false, err
	}
	return typed[M](m), true, nil
}

func (s *Selector) openBest(f *Framework, open opener) (*module, error) {
	candidates, err := s.candidates(f)
	if err != nil {
		return nil, err
	}
	for i, c := range candidates {
		best, err := s.tryOpen(c, open)
		if err != nil {
			return nil, err
		}
		if best == nil {
			continue
		}
		s.win(c, best.module, f.Scope.served())
		for _, lower := range candidates[i+1:] {
			s.passOver(lower, fmt.Sprintf("its priority, %d, does not beat the %d of %s", lower.Priority, c.Priority, c.Name))
		}
		return best, nil
	}
	return nil, s.noneUsable(f)
}

func (s *Selector) openAll(f *Framework, open opener) ([]*module, error) {
	candidates, err := s.candidates(f)
	if err != nil {
		return nil, err
	}
	s.prestart(candidates, func(*Component) bool { return false })
	var modules []*module
	for _, c := range candidates {
		m, err := s.openOne(c, open)
		if err != nil {
			return nil, err
		}
		if m != nil {
			s.win(c, m.module, f.Scope.served())
			modules = append(modules, m)
		}
	}
	if modules == nil {
		return nil, s.noneUsable(f)
	}
	return modules, nil
}

func (s *Selector) noneUsable(f *Framework) error {
	return errkey.NoComponent.Errorf("rank %d has no usable %s: %s. Choose another with --mca %[2]s; mcainfo --explain shows what this host offers",
		s.rank, f.Name, s.reasons(f))
}

// openOne is tryOpen where a list asks for each of its names, and not for the best.
func (s *Selector) openOne(c *Component, open opener) (*module, error) {
	m, err := s.tryOpen(c, open)
	if m == nil && err == nil && s.catalog.requested(c) {
		return nil, errkey.NoComponent.Errorf("rank %d cannot use %s, which %s asks for: %s",
			s.rank, c, s.catalog.listText(c.framework), s.verdicts[c].Reason)
	}
	return m, err
}

// tryOpen opens c. If c is not eligible or declines, it notes why and returns nil.
func (s *Selector) tryOpen(c *Component, open opener) (*module, error) {
	if reason := s.catalog.screen(c); reason != nil {
		s.lose(c, reason.Error())
		return nil, nil
	}
	opened, err := open(c.active, s.env(c))
	switch {
	case errors.Is(err, mca.ErrPlugin) && c.DataPath != PathLinked:
		c.Err = err
		if err := s.catalog.checkPlugin(c); err != nil {
			return nil, err
		}
		c.place(s.catalog.settings) // a linked copy may stand in
		return s.tryOpen(c, open)
	case errors.Is(err, mca.ErrUnavailable):
		s.verdicts[c] = Verdict{Component: c, Reason: err.Error(), Declined: true}
		return nil, nil
	case err != nil:
		return nil, errkey.ComponentOpen.Errorf("rank %d cannot open %s: %w", s.rank, c, err)
	}
	m := &module{component: c, module: opened, addr: mca.AddrOf(opened)}
	s.modules = append(s.modules, m)
	return m, nil
}

func (s *Selector) env(c *Component) mca.Env {
	return mca.Env{
		Rank:      s.rank,
		Size:      s.size,
		Requested: s.catalog.requested(c),
		Params:    c.values,
		Log:       c.framework.logger(c.Name, s.catalog.values).With("rank", s.rank),
		Stats:     s.catalog.stats.Under(c.prefix()),
	}
}

// Close closes the modules of f that are still open, the latest first.
func (s *Selector) Close(f *Framework) error {
	var err error
	for _, o := range slices.Backward(Modules[mca.Module](s, f)) {
		err = errors.Join(err, o.Close())
	}
	return err
}
