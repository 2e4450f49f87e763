package registry

import (
	"fmt"
	"os"
	"strings"

	"github.com/gomca/gomca/mca/btl"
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

// rankList writes ascending ranks as "rank 3" or "ranks 0-2,5".
func rankList(ranks []int) string {
	if len(ranks) == 1 {
		return fmt.Sprint("rank ", ranks[0])
	}
	var runs []string
	for first, last := 0, 0; first < len(ranks); first = last + 1 {
		for last = first; last+1 < len(ranks) && ranks[last+1] == ranks[last]+1; {
			last++
		}
		run := fmt.Sprint(ranks[first])
		if last > first {
			run += fmt.Sprint("-", ranks[last])
		}
		runs = append(runs, run)
	}
	return "ranks " + strings.Join(runs, ",")
}

// MessageTransport names the component that carries messages to a rank.
func (st *Stack) MessageTransport(rank int) string {
	if s := st.selection; s.lane(btl.LanePML) != nil {
		return s.routes[rank].Component.String()
	}
	return st.pmlName
}

// OneSidedTransport is the same for one-sided operations on a rank that is not mapped.
func (st *Stack) OneSidedTransport(rank int) string {
	if s := st.selection; s.spmlNet != nil {
		return s.routes[rank].Component.String()
	}
	return st.spmlName
}
