package registry

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// Selector is one rank's selection: it opens components, keeps their modules, and
// has a verdict on each. Any goroutine may use it, with the engine unlocked.
type Selector struct {
	mu         sync.Mutex
	catalog    *Catalog
	rank, size int
	warned     []string // what the launcher has told the user already
	selected   map[*Framework]error
	modules    []*module // in the order of their opening
	verdicts   map[*Component]Verdict
	reported   map[*Component]Verdict
}

// NewSelector finds a rank's components, with the help of what its launcher has
// found, and starts none. The rank need not know its number yet.
func NewSelector(settings params.Settings, linked Linked, arena *shm.Arena) *Selector {
	inherited := inheritedKnown()
	path := searchPath(settings)
	if inherited.Directories != nil && slices.EqualFunc(inherited.GivenPath, givenPath(settings), bytes.Equal) {
		// The launcher's working directory and installation are the ones that count.
		path = toStrings(inherited.Directories)
	}
	cat := newCatalog(settings, linked, newSupervisor(settings, os.Environ(), arena), path)
	cat.known = inherited.Plugins
	s := cat.Selector(0, 0)
	s.warned = toStrings(inherited.Warnings)
	return s
}

// Selector returns the selection of a made-up rank, for a command that explains it.
func (cat *Catalog) Selector(rank, size int) *Selector {
	return &Selector{
		catalog:  cat,
		rank:     rank,
		size:     size,
		selected: map[*Framework]error{},
		verdicts: map[*Component]Verdict{},
		reported: map[*Component]Verdict{},
	}
}

// ForGroup returns a selection from the same components, for this process as a member
// of another group than its job. Use it only for frameworks that have been described.
func (s *Selector) ForGroup(rank, size int) *Selector { return s.catalog.Selector(rank, size) }

// Join gives the rank its place in the job. It describes the plugins of the
// frameworks that start with the job, and checks the settings; rank 0 prints the
// warnings.
func (s *Selector) Join(rank, size int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rank = rank
	s.size = size
	s.catalog.readOnly = rank != 0
	s.catalog.describe(slices.DeleteFunc(Frameworks(), func(f *Framework) bool { return !f.AtStart })...)
	warnings, err := s.catalog.Check()
	for _, warning := range warnings {
		if rank == 0 && !slices.Contains(s.warned, warning) {
			fmt.Fprintln(os.Stderr, "gomca: warning:", warning)
		}
	}
	return err
}

// Plugins runs the rank's plugin processes.
func (s *Selector) Plugins() *supervisor.Supervisor { return s.catalog.plugins }

// Candidates returns the components of f by falling priority. The first call for
// a framework may describe its plugins.
func (s *Selector) Candidates(f *Framework) ([]*Component, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.candidates(f)
}

func (s *Selector) candidates(f *Framework) ([]*Component, error) {
	if !slices.Contains(s.catalog.described, f) {
		s.catalog.describe(f)
		if _, err := s.catalog.Check(); err != nil {
			return nil, err
		}
	}
	return s.catalog.of(f), nil
}

// Eligible reports whether c is worth opening: the lists admit it, a copy of it
// can run, and the host has what it needs.
func (s *Selector) Eligible(c *Component) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog.screen(c) == nil
}

// Prestart starts, all at once, the plugins of the candidates that are opened if
// none declines: those up to the first that is enough. It returns that one, or nil.
func (s *Selector) Prestart(candidates []*Component, enough func(*Component) bool) *Component {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.prestart(candidates, enough)
}

func (s *Selector) prestart(candidates []*Component, enough func(*Component) bool) *Component {
	for _, c := range candidates {
		if s.catalog.screen(c) != nil {
			continue
		}
		if c.DataPath != PathLinked {
			s.catalog.plugins.Prestart(c.Path)
		}
		if enough(c) {
			return c
		}
	}
	return nil
}
