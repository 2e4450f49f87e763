// Package files is a bootstrap whose launcher is a directory. It lets a job outlive
// a rank that has left a notice of its death there.
package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
)

// PlaceVariable holds the rank, the size, whether the job is supervised, and the
// directory. It is named as a launcher's is, which other plugins do not inherit.
const PlaceVariable = "PMIX_TEST_PLACE"

// TimesOutVariable, if set, has the module say that its barriers time out.
const TimesOutVariable = "PMIX_TEST_TIMES_OUT"

// Component is bootstrap/files.
var Component = bootstrap.Component{Name: "files", Priority: 60, Open: func(bootstrap.Env) (bootstrap.Module, error) {
	if os.Getenv(PlaceVariable) == "" {
		return nil, mca.Unavailable(errors.New("there is no directory"))
	}
	var err error
	Opened, err = Open(os.Getenv(PlaceVariable))
	return Opened, err
}}

// Opened is the component's module.
var Opened *Module

// Module is an open one.
type Module struct {
	place bootstrap.Place
	dir   string
	round int
}

// Open takes the value of PlaceVariable.
func Open(place string) (*Module, error) {
	m := &Module{place: bootstrap.Place{TimesOut: os.Getenv(TimesOutVariable) != ""}}
	_, err := fmt.Sscanf(place, "%d %d %t %q", &m.place.Rank, &m.place.Size, &m.place.Supervised, &m.dir)
	return m, err
}

func (m *Module) Place() bootstrap.Place         { return m.place }
func (m *Module) Application() (int, int, error) { return 7, 99, nil }
func (m *Module) Lost() <-chan struct{}          { return nil }
func (m *Module) Close() error                   { return nil }

func (m *Module) Abort(a bootstrap.Abort) bool {
	fmt.Fprintln(os.Stderr, a.Message)
	return false
}

func (m *Module) Barrier() error {
	_, err := m.Allgather(nil)
	return err
}

func (m *Module) Allgather(data []byte) ([][]byte, error) {
	m.round++
	draft := m.path("draft", m.place.Rank)
	if err := errors.Join(os.WriteFile(draft, data, 0o600), os.Rename(draft, m.path(fmt.Sprint(m.round), m.place.Rank))); err != nil {
		return nil, err
	}
	var all [][]byte
	for rank := 0; rank < m.place.Size; {
		_, alive := os.Stat(m.path("dead", rank))
		theirs, err := os.ReadFile(m.path(fmt.Sprint(m.round), rank))
		if err != nil && alive != nil {
			time.Sleep(5 * time.Millisecond)
			continue
		}
		all = append(all, theirs)
		rank++
	}
	return all, nil
}

// Awaited reports whether another rank has come to the next barrier.
func (m *Module) Awaited() bool {
	come, _ := filepath.Glob(filepath.Join(m.dir, fmt.Sprint(m.round+1, ".*")))
	return len(come) > 0
}

// NoteDeath has every later barrier go on without this rank.
func (m *Module) NoteDeath() error { return os.WriteFile(m.path("dead", m.place.Rank), nil, 0o600) }

func (m *Module) path(name string, rank int) string {
	return filepath.Join(m.dir, fmt.Sprint(name, ".", rank))
}
