package registry

import (
	"fmt"
	"os"
	"strings"

	"github.com/gomca/gomca/mca"
)

// Verdict is the outcome of selection for one component.
type Verdict struct {
	Component *Component
	Won       bool
	Serves    string // what a winner serves, such as "ranks 1-3"
	Detail    string // what a winner says of itself, such as its device
	Reason    string // why a loser lost
	Declined  bool   // the reason is the component's own
}

// String gives the verdict's line in the report.
func (v Verdict) String() string {
	c := v.Component
	if !v.Won {
		return fmt.Sprintf("%-12s lost: %s", c, v.Reason)
	}
	line := fmt.Sprintf("%-12s %-8s  serves %s", c, c.DataPath, v.Serves)
	if v.Detail != "" {
		line += ", over " + v.Detail
	}
	if c.DataPath != PathLinked {
		line += " (" + c.Path + ")"
	} else if c.Err != nil {
		line += " (skipped: " + c.Err.Error() + ")"
	}
	return line
}

// served says what an open component serves, until its user knows better.
func (s Scope) served() string {
	switch s {
	case PerJob:
		return "every rank"
	case PerProcess:
		return "this process"
	}
	return "each " + string(s) + " that no higher one takes"
}

// Win notes what an open component serves.
func (s *Selector) Win(c *Component, m mca.Module, serves string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.win(c, m, serves)
}

func (s *Selector) win(c *Component, m mca.Module, serves string) {
	s.verdicts[c] = Verdict{Component: c, Won: true, Serves: serves, Detail: mca.DetailOf(m)}
}

// Lose notes why an open component serves nothing.
func (s *Selector) Lose(c *Component, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lose(c, reason)
}

func (s *Selector) lose(c *Component, reason string) {
	s.verdicts[c] = Verdict{Component: c, Reason: reason}
}

// PassOver notes that c was not opened. If it was not even eligible, the verdict
// gives that reason instead.
func (s *Selector) PassOver(c *Component, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passOver(c, reason)
}

func (s *Selector) passOver(c *Component, reason string) {
	if prior := s.catalog.screen(c); prior != nil {
		reason = prior.Error()
	}
	s.lose(c, reason)
}

// Reasons lists why each component of a framework lost, for an error.
func (s *Selector) Reasons(f *Framework) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reasons(f)
}

func (s *Selector) reasons(f *Framework) string {
	var reasons []string
	for _, c := range s.catalog.of(f) {
		reasons = append(reasons, c.Name+": "+s.verdicts[c].Reason)
	}
	if reasons == nil {
		return "none is installed"
	}
	return strings.Join(reasons, "; ")
}

// Verdicts lists the verdicts so far, by framework and falling priority.
func (s *Selector) Verdicts() []Verdict {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listVerdicts()
}

func (s *Selector) listVerdicts() []Verdict {
	var verdicts []Verdict
	for _, f := range frameworks {
		for _, c := range s.catalog.of(f) {
			if v, decided := s.verdicts[c]; decided {
				verdicts = append(verdicts, v)
			}
		}
	}
	for _, c := range s.catalog.Unknown {
		verdicts = append(verdicts, Verdict{Component: c, Reason: c.Err.Error()})
	}
	return verdicts
}

// Relays counts the winners whose plugins stay on the data path.
func (s *Selector) Relays() int {
	n := 0
	for _, v := range s.Verdicts() {
		if v.Won && v.Component.DataPath == PathRelay {
			n++
		}
	}
	return n
}

// Report has rank 0 print the verdicts that it has not printed yet, if the user
// has set mca_base_report.
func (s *Selector) Report() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rank != 0 || !report.Get(s.catalog.values) {
		return
	}
	var lines strings.Builder
	for _, v := range s.listVerdicts() {
		if s.reported[v.Component] != v {
			s.reported[v.Component] = v
			fmt.Fprintln(&lines, " ", strings.ReplaceAll(v.String(), "\n", " "))
		}
	}
	if lines.Len() > 0 {
		fmt.Fprintf(os.Stderr, "gomca: components of rank %d of %d:\n%s", s.rank, s.size, &lines)
	}
}
