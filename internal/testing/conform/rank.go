package conform

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// Rank is one process of the job that checks a rule. The methods that report a
// finding do not return, and any goroutine may call them.
type Rank struct {
	ID, Size int
	Engine   *progress.Engine
	Arena    shm.Arena
	Name     string          // the subject's
	Linked   mca.Component   // the subject, if it is linked
	Path     string          // or else its executable
	Settings params.Settings // which select the subject

	stallLimit time.Duration
	watchdog   *time.Timer
	step       atomic.Pointer[string]
	answers    chan [][]byte
	writing    sync.Mutex
	notes      *gob.Encoder
}

// isRank reports whether [Suite.Check] started this process.
func isRank() bool { return os.Getenv(roleVariable) == roleRank }

// checker is a rank's connection to the process that checks the rule.
type checker struct {
	orders *gob.Decoder
	notes  *gob.Encoder
}

func findChecker() (checker, error) {
	if path := os.Getenv(socketVariable); path != "" {
		conn, err := net.Dial("unix", path)
		return checker{gob.NewDecoder(conn), gob.NewEncoder(conn)}, err
	}
	syscall.CloseOnExec(ordersFD)
	syscall.CloseOnExec(notesFD)
	return checker{gob.NewDecoder(os.NewFile(ordersFD, "orders")), gob.NewEncoder(os.NewFile(notesFD, "notes"))}, nil
}

// assigned reads this rank's assignment, once.
var assigned = sync.OnceValues(func() (a assignment, _ checker) {
	c, err := findChecker()
	if err == nil {
		err = c.orders.Decode(&a)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s is set, but no conformance kit is there: %v\n", roleVariable, err)
		os.Exit(1)
	}
	return a, c
})

// BeRank returns at once unless this process is a rank that checks this suite,
// and then never. A linked subject must be among the components.
func (s Suite) BeRank(components ...mca.Component) {
	if !isRank() {
		return
	}
	a, c := assigned()
	if a.Framework != s.Framework {
		return
	}
	r := &Rank{
		ID: a.Rank, Size: a.Size, Name: a.Subject.Name, Path: a.Subject.Path, Settings: s.settings(a.Subject),
		stallLimit: a.Subject.StallLimit, answers: make(chan [][]byte), notes: c.notes,
	}
	go r.obey(c.orders)
	r.watchdog = time.AfterFunc(r.stallLimit, r.stalled)
	r.Step("starting")
	if r.Path == "" {
		r.Linked = components[slices.IndexFunc(components, func(c mca.Component) bool { return c.Info().Name == a.Subject.Name })]
	}
	var err error
	r.Engine, err = progress.New(progress.Options{Spin: 100 * time.Microsecond, Crowded: true})
	r.Must(err)
	s.Rules[slices.IndexFunc(s.Rules, func(rule Rule) bool { return rule.Name == a.Rule })].Check(r)
	r.finish(note{Kind: noteDone})
}

func (r *Rank) obey(orders *gob.Decoder) {
	for {
		var answer [][]byte
		if orders.Decode(&answer) != nil {
			os.Exit(1)
		}
		r.answers <- answer
	}
}

func (r *Rank) send(n note) {
	r.writing.Lock()
	defer r.writing.Unlock()
	_ = r.notes.Encode(n) // fails if the checker is gone, and then obey exits
}

// finish sends a last note. The process stays until the checker ends it, so
// that the other ranks do not report its death first.
func (r *Rank) finish(n note) {
	r.send(n)
	select {}
}

// Failf reports that the rule is broken.
func (r *Rank) Failf(format string, args ...any) {
	r.finish(note{Kind: noteBroken, Breach: Breach{Evidence: fmt.Sprintf(format, args...)}})
}

// Skip reports that the rule cannot be checked.
func (r *Rank) Skip(reason string) {
	r.finish(note{Kind: noteSkipped, Breach: Breach{Evidence: reason}})
}

// Must reports an error in the current step as a breach of the rule.
func (r *Rank) Must(err error) {
	if err == nil {
		return
	}
	kind := noteBroken
	if errors.Is(err, mca.ErrPeerLost) && !errors.Is(err, mca.ErrPlugin) {
		kind = notePeerLost
	}
	r.finish(note{Kind: kind, Breach: Breach{Evidence: fmt.Sprintf("while %s: %v", *r.step.Load(), err)}})
}

// SkipIfUnavailable takes the error of the subject's Open.
func (r *Rank) SkipIfUnavailable(err error) {
	if errors.Is(err, mca.ErrUnavailable) {
		r.Skip(err.Error())
	}
}

// Step says what the rank is doing, as in "waiting for frame 3". If no other
// step follows within the stall limit, the rule is broken.
func (r *Rank) Step(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.step.Store(&text)
	r.watchdog.Reset(r.stallLimit)
}

// Pause lifts the stall limit until the next step, for work in which the subject has no part.
func (r *Rank) Pause() { r.watchdog.Stop() }

// StepLimit is how long a step may take.
func (r *Rank) StepLimit() time.Duration { return r.stallLimit }

func (r *Rank) stalled() {
	r.hung(Breach{Evidence: fmt.Sprintf("no progress in %v while %s", r.stallLimit, *r.step.Load())})
}

func (r *Rank) hung(b Breach) {
	if r.Linked != nil {
		fmt.Fprintf(os.Stderr, "rank %d's ", r.ID)
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1) // the breach stands without it
	}
	r.finish(note{Kind: noteBroken, Breach: b})
}

// Guard watches a call that must not block: defer r.Guard("Port.Send")().
func (r *Rank) Guard(method string) (returned func() bool) {
	limit := r.stallLimit / 2 // before anybody tires of waiting for its effect
	return time.AfterFunc(limit, func() {
		r.hung(Breach{Rule: neverBlocks.Name, Demand: neverBlocks.Demand, Evidence: fmt.Sprintf("%s has not returned after %v", method, limit)})
	}).Stop
}

// Allgather gives every live rank's bytes to each, without the subject's help.
func (r *Rank) Allgather(mine []byte) [][]byte {
	r.watchdog.Stop() // the rank that is late has its own
	defer r.watchdog.Reset(r.stallLimit)
	r.send(note{Kind: noteGather, Data: mine})
	return <-r.answers
}

// Barrier waits for every live rank.
func (r *Rank) Barrier() { r.Allgather(nil) }

// Selector returns a selection in which the subject wins.
func (r *Rank) Selector() *registry.Selector {
	linked := linkedWith()
	if r.Linked != nil {
		linked = linkedWith(r.Linked)
	}
	return registry.NewSelector(r.Settings, linked, &r.Arena)
}

// Start selects and starts components, the subject among them, as Init does.
func (r *Rank) Start() *stack.Stack {
	r.Step("opening and starting the component")
	started, err := stack.Start(context.Background(), stack.Config{
		Selector: r.Selector(), Rank: r.ID, Size: r.Size, Engine: r.Engine,
		Allgather: func(mine []byte) ([][]byte, error) { return r.Allgather(mine), nil },
	})
	r.Must(err)
	return started
}

// Locked runs f with the engine locked.
func (r *Rank) Locked(f func()) {
	r.Engine.Lock()
	defer r.Engine.Unlock()
	f()
}

// Await drives the engine, which must be unlocked, until met returns true.
func (r *Rank) Await(met func() bool) {
	r.Locked(func() { r.Must(r.Engine.WaitUntil(progress.When(met))) })
}

// Skipping wraps a component's Open, so that the rule is skipped if it declines.
func Skipping[Env, Module any](r *Rank, open func(Env) (Module, error)) func(Env) (Module, error) {
	return func(env Env) (Module, error) {
		m, err := open(env)
		r.SkipIfUnavailable(err)
		return m, err
	}
}
