package conform_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/internal/testing/conform/btlrules"
	"github.com/gomca/gomca/internal/testing/conform/pmlrules"
	"github.com/gomca/gomca/internal/testing/conform/rmarules"
	"github.com/gomca/gomca/mca"
)

// fault is a component that is broken on purpose.
type fault struct {
	component mca.Component
	caughtBy  string // the first rule whose check fails
	broken    string // the rule that the message names, if it is another
	evidence  string
	// alone says to run no other check. Those before it would only cost time.
	alone bool
}

func components(faults []fault) (list []mca.Component) {
	for _, f := range faults {
		list = append(list, f.component)
	}
	return list
}

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "faults" {
		btlrules.Suite.BeRank(components(btlFaults)...)
		pmlrules.Suite.BeRank(components(pmlFaults)...)
		rmarules.SPML.BeRank(components(spmlFaults)...)
	}
	os.Exit(m.Run())
}

func TestBrokenComponentsAreCaught(t *testing.T) {
	var all sync.WaitGroup // not t.Parallel, which allows few at once: most of the time is spent waiting
	for suite, faults := range map[*conform.Suite][]fault{&btlrules.Suite: btlFaults, &pmlrules.Suite: pmlFaults, &rmarules.SPML: spmlFaults} {
		for _, f := range faults {
			all.Go(func() {
				t.Run(suite.Framework+" "+f.component.Info().Name, func(t *testing.T) { f.isCaught(t, suite) })
			})
		}
	}
	all.Wait()
}

func (f fault) isCaught(t *testing.T, suite *conform.Suite) {
	last := slices.IndexFunc(suite.Rules, func(r conform.Rule) bool { return r.Name == f.caughtBy })
	subject := conform.Subject{Name: f.component.Info().Name}
	for _, rule := range suite.Rules[:last] {
		if f.alone {
			break
		}
		if err := suite.Check(rule, subject, "faults"); err != nil {
			t.Fatalf("want the rule %q kept, got: %v", rule.Name, err)
		}
	}
	subject.StallLimit = 4 * time.Second
	err := suite.Check(suite.Rules[last], subject, "faults")
	if f.broken == "" {
		f.broken = f.caughtBy
	}
	if _, ok := errors.AsType[*conform.Breach](err); !ok || !strings.HasPrefix(err.Error(), `the rule "`+f.broken+`" is broken`) || !strings.Contains(err.Error(), f.evidence) {
		t.Errorf("want a breach of %q with %q, got: %v", f.broken, f.evidence, err)
	}
}
