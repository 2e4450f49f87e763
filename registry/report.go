package registry

import (
	"fmt"
	"os"
	"strings"
)

// Verdict is the outcome of selection for one component.
type Verdict struct {
	Component *Component
	Won       bool
	Peers     string // the ranks that a winner serves
	Detail    string // what a winner says of itself, such as its device
	Reason    string // why a loser lost
}

// String gives the verdict's line in the report.
func (v Verdict) String() string {
	c := v.Component
	if !v.Won {
		return fmt.Sprintf("%-12s lost: %s", c, v.Reason)
	}
	line := fmt.Sprintf("%-12s %-8s  serves %s", c, c.DataPath, v.Peers)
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

func (s *selection) win(c *Component, m module, peers string) {
	v := Verdict{Component: c, Won: true, Peers: peers}
	if described, ok := m.(fmt.Stringer); ok {
		v.Detail = described.String()
	}
	s.verdicts[c] = v
}

func (s *selection) lose(c *Component, reason string) {
	s.verdicts[c] = Verdict{Component: c, Reason: reason}
}

// outcome lists the verdicts by framework and falling priority.
func (s *selection) outcome() []Verdict {
	var verdicts []Verdict
	for _, f := range frameworks {
		for _, c := range s.catalog.of(f) {
			if v, decided := s.verdicts[c]; decided {
				verdicts = append(verdicts, v)
			}
		}
	}
	return verdicts
}

// report prints verdicts, once for the job, if the user asked.
func (s *selection) report(verdicts []Verdict) {
	if s.Rank != 0 || !report.Get(s.catalog.values) {
		return
	}
	text := fmt.Sprintf("gomca: components of rank %d of %d:\n", s.Rank, s.Size)
	for _, v := range verdicts {
		text += "  " + strings.ReplaceAll(v.String(), "\n", " ") + "\n"
	}
	fmt.Fprint(os.Stderr, text)
}
