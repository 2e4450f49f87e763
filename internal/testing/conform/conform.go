// Package conform is what the conformance kits of all frameworks share. A
// framework supplies a [Suite] of rules. Each rule is checked by a job of its
// own, whose ranks are processes, so that a component can hang, crash or be
// killed without harm to the checker.
package conform

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// Suite is the contract of a framework. Its rules run from basic to advanced,
// and each takes those before it for granted, so checking ends at the first
// that is broken.
type Suite struct {
	Framework string
	Rules     []Rule
	// Launched says that the ranks must be started by Launcher, a command that is given
	// their number and their program.
	Launched bool
	Launcher []string
}

// Rule is one demand of a contract.
type Rule struct {
	Name   string
	Demand string
	Ranks  int // 0 means 2
	// Check runs on every rank. It returns if that rank saw the rule kept.
	Check func(*Rank)
	// Outcome, for a launched rule whose ranks are to end, judges how the launcher ended.
	Outcome func(failure error, printed string) error
}

// neverBlocks is watched during every other rule, by [Rank.Guard].
var neverBlocks = Rule{Name: "no blocking", Demand: "a method of the data path returns at once"}

// DefaultStallLimit is how long a rank waits for a sign of progress.
const DefaultStallLimit = 10 * time.Second

// Subject is the component to check.
type Subject struct {
	Name string
	// Path is its executable, absolute. If it is empty, the ranks have the component linked.
	Path       string
	Settings   params.Settings
	StallLimit time.Duration // 0 means DefaultStallLimit
}

// settings has the subject selected and placed, and what it builds on linked.
func (s Suite) settings(subject Subject) params.Settings {
	placement, dir := "linked", ""
	if subject.Path != "" {
		placement, dir = "plugin", filepath.Dir(subject.Path)
	}
	return subject.Settings.With(s.Framework, subject.Name, s.Framework+"_"+subject.Name+"_placement", placement,
		"mca_base_placement", "linked", "mca_base_component_path", dir)
}

func linkedWith(components ...mca.Component) registry.Linked {
	linked := builtin.Linked()
	linked.Components = slices.Concat(components, linked.Components)
	return linked
}

// Vet checks the subject's settings, and that a job would accept its executable.
// A linked subject must be among the components.
func (s Suite) Vet(subject Subject, components ...mca.Component) (warnings []string, err error) {
	catalog := registry.Describe(s.settings(subject), linkedWith(components...))
	for _, c := range catalog.Components {
		if c.Err != nil && c.Path == subject.Path {
			return nil, c.Err
		}
	}
	return catalog.Check()
}

// ErrSkipped means that a rule does not apply to the component, or that the
// component cannot be used on this host.
var ErrSkipped = errors.New("skipped")

// Breach is a rule that was found broken.
type Breach struct {
	Rule, Demand string
	Rank         int
	Evidence     string
	Output       string // what the ranks printed
}

func (b *Breach) Error() string {
	text := fmt.Sprintf("the rule %q is broken: %s\nrank %d: %s", b.Rule, b.Demand, b.Rank, b.Evidence)
	if output := strings.TrimSpace(b.Output); output != "" {
		text += "\nthe ranks printed:\n" + output
	}
	return text
}

// roleVariable tells a process that it is a rank or, for [Suite.Run], the plugin.
const (
	roleVariable = "GOMCA_CONFORM"
	roleRank     = "rank"
	rolePlugin   = "plugin"
)

// A rank reads an assignment and then the answer to each noteGather from its
// descriptor 3, and writes notes to 4. It exits when 3 is closed.
const (
	ordersFD = 3
	notesFD  = 4
)

type assignment struct {
	Framework, Rule string
	Rank, Size      int
	Subject         Subject
}

type noteKind int

const (
	noteGather noteKind = iota
	noteDone
	noteDying
	noteSkipped
	noteBroken
	notePeerLost // the rule is broken, but another rank may know better why
)

type note struct {
	Kind   noteKind
	Data   []byte
	Breach Breach // or, in Evidence, why the rule is skipped
}
