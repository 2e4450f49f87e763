package core

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/runtime/pmi"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// launcher is the rank's open bootstrap.
type launcher struct {
	bootstrap.Module
	place    bootstrap.Place
	aborting sync.Once
	asked    bool // the launcher has been, to end the job
}

// inquirer is a bootstrap whose launcher may ask what the rank waits for.
type inquirer interface {
	Attend(answer func() []byte)
	Tell(answer []byte)
}

// configure reads the settings, and finds the components. With an error it gives
// those of no settings at all, by which the rank can still reach its launcher, and so
// end the job with one message.
func configure(commandLine []params.Setting) (params.Settings, *registry.Selector, error) {
	settings, err := loadSettings(commandLine)
	if err == nil {
		selector := registry.NewSelector(settings, builtin.ForRanks(), &Arena)
		_, err = selector.Candidates(frameworks.Bootstrap)
		if err == nil {
			return settings, selector, nil
		}
	}
	return params.Settings{}, registry.NewSelector(params.Settings{}, builtin.Linked(), &Arena), err
}

func openLauncher(selector *registry.Selector) (*launcher, error) {
	var declined error // by one whose launcher has started this process
	var cause error    // the selector's own words would name a rank, which there is not yet
	opened, err := registry.OpenBest(selector, frameworks.Bootstrap, func(c bootstrap.Component, env mca.Env) (bootstrap.Module, error) {
		m, err := c.Open(env)
		if !errors.Is(err, mca.ErrUnavailable) {
			cause = err
		} else if c.Needs.Variable != "" {
			declined = fmt.Errorf("bootstrap/%s: %w", c.Name, err)
		}
		return m, err
	})
	if err != nil {
		return nil, cmp.Or(declined, cause, err)
	}
	if name := opened.Needs.Variable; name != "" {
		pmi.Take(name)
	}
	return &launcher{Module: opened.Module, place: opened.Module.Place()}, nil
}

// beginAbort tells the launcher. Only the first call counts.
func (l *launcher) beginAbort(a bootstrap.Abort) {
	l.aborting.Do(func() { l.asked = l.Abort(a) })
}

// abortTimeout is how long a rank waits to be ended by the launcher that it has asked.
const abortTimeout = 5 * time.Second

// abort does not return.
func (l *launcher) abort(a bootstrap.Abort) {
	l.beginAbort(a)
	l.awaitEnd()
	os.Exit(pmi.ExitStatus(a.Status))
}

// awaitEnd follows beginAbort. Exiting at once would make the peers report this rank as lost.
func (l *launcher) awaitEnd() {
	if l.asked {
		select {
		case <-l.Lost():
		case <-time.After(abortTimeout):
		}
	}
}

// abortUnasked is an abort that the program has no part in. It does not end a rank that
// the launcher has given time to save its work, since its peers may well finish first.
func (l *launcher) abortUnasked(a bootstrap.Abort) {
	l.beginAbort(a)
	l.awaitEnd()
	if graceful, ok := l.Module.(interface{ Ending() bool }); ok && graceful.Ending() {
		<-l.Lost()
	}
	os.Exit(pmi.ExitStatus(a.Status))
}

// abortFor is the abort for an error of the library's.
func abortFor(err error) bootstrap.Abort {
	return bootstrap.Abort{Status: 1, Message: mca.Stack(err), PeerLost: blamesPeer(err)}
}
