package conform

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gomca/gomca/internal/child"
)

// Check checks one rule. The ranks are this program, run with args, which must
// lead it to [Suite.BeRank]. A broken rule is a [*Breach]; see also [ErrSkipped].
func (s Suite) Check(rule Rule, subject Subject, args ...string) error {
	subject.StallLimit = cmp.Or(subject.StallLimit, DefaultStallLimit)
	scratch, err := os.MkdirTemp("", "conform") // a rank that is killed cannot clean up
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	output, err := os.OpenFile(filepath.Join(scratch, "output"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer output.Close()

	j := &job{rule: rule, output: output, events: make(chan event), over: make(chan struct{})}
	a := assignment{Framework: s.Framework, Rule: rule.Name, Size: cmp.Or(rule.Ranks, 2), Subject: subject}
	if s.Launched {
		err = j.checkLaunched(s.Launcher, args, a)
	} else {
		err = j.check(args, a)
	}
	j.end()
	if breach, ok := errors.AsType[*Breach](err); ok {
		const limit = 32 << 10
		printed, _ := os.ReadFile(output.Name()) // the breach stands without it
		breach.Output = string(printed[:min(len(printed), limit)])
	}
	return err
}

func (j *job) check(args []string, a assignment) error {
	for a.Rank = range a.Size {
		if err := j.start(args, a); err != nil {
			return err
		}
	}
	// A rank notices its own stalls. This is for one that cannot, having been stopped.
	return j.follow(time.After(12 * a.Subject.StallLimit))
}

// job is the ranks that check one rule.
type job struct {
	rule      Rule
	output    *os.File
	groups    []*child.Group
	orders    []*gob.Encoder
	events    chan event
	over      chan struct{}
	listening sync.WaitGroup

	stopLauncher func() // nil if the ranks are the checker's own children
}

type event struct {
	rank int
	note
}

// startDir is read before any test can change the working directory.
var startDir, _ = os.Getwd()

func rankVariables(scratch string) []string {
	return []string{
		roleVariable + "=" + roleRank, "TMPDIR=" + scratch, "GOTMPDIR=" + scratch, "XDG_CACHE_HOME=" + scratch,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
}

func (j *job) start(args []string, a assignment) error {
	program, programErr := os.Executable()
	theirOrders, orders, ordersErr := os.Pipe()
	notes, theirNotes, notesErr := os.Pipe()
	defer theirOrders.Close()
	defer theirNotes.Close()
	cmd := exec.Command(program, args...)
	scratch := filepath.Dir(j.output.Name())
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = startDir, j.output, j.output, []*os.File{theirOrders, theirNotes}
	cmd.Env = append(cmd.Environ(), rankVariables(scratch)...)
	var group *child.Group
	err := errors.Join(programErr, ordersErr, notesErr)
	if err == nil {
		group, err = child.Start(cmd, child.Options{})
	}
	if err != nil {
		orders.Close()
		notes.Close()
		return fmt.Errorf("start a rank: %w", err)
	}
	j.groups, j.orders = append(j.groups, group), append(j.orders, gob.NewEncoder(orders))
	j.listening.Go(func() {
		defer orders.Close()
		defer notes.Close()
		j.listen(a.Rank, gob.NewDecoder(notes))
		_, _ = group.Wait() // the state says it all
		j.post(a.Rank, note{Kind: noteBroken, Breach: Breach{Evidence: fmt.Sprint("its process ended: ", cmd.ProcessState)}})
	})
	j.tell(a.Rank, a)
	return nil
}

func (j *job) listen(rank int, notes *gob.Decoder) {
	for {
		var n note
		if notes.Decode(&n) != nil {
			return
		}
		j.post(rank, n)
	}
}

func (j *job) post(rank int, n note) {
	select {
	case j.events <- event{rank, n}:
	case <-j.over:
	}
}

func (j *job) tell(rank int, order any) {
	_ = j.orders[rank].Encode(order) // fails if the rank has ended, which is reported
}

// follow serves the ranks until all have finished, or one has a finding.
func (j *job) follow(deadline <-chan time.Time) error {
	size := len(j.orders)
	finished, gathered := make([]bool, size), make([][]byte, size)
	var waiting []int
	for running := size; running > 0; {
		var e event
		select {
		case e = <-j.events:
		case <-deadline:
			e = event{slices.Index(finished, false), note{Kind: noteBroken, Breach: Breach{Evidence: "the check does not end"}}}
		}
		switch {
		case finished[e.rank]:
		case e.Kind == noteGather:
			gathered[e.rank], waiting = e.Data, append(waiting, e.rank)
		case e.Kind == noteSkipped:
			return fmt.Errorf("%w: %s", ErrSkipped, e.Breach.Evidence)
		case e.Kind == noteBroken:
			return j.breach(e)
		case e.Kind == notePeerLost:
			return j.breach(j.awaitCause(e))
		default:
			finished[e.rank] = true
			running--
		}
		if len(waiting) == running {
			for _, rank := range waiting {
				j.tell(rank, gathered)
			}
			waiting = nil
		}
	}
	return nil
}

// causeTimeout is how long a rank whose peer has lost it may take to say why.
const causeTimeout = 3 * time.Second

// awaitCause returns the finding that explains the loss of a peer, or else that loss.
func (j *job) awaitCause(loss event) event {
	timeout := time.After(causeTimeout)
	for {
		select {
		case e := <-j.events:
			if e.Kind == noteBroken {
				return e
			}
		case <-timeout:
			return loss
		}
	}
}

func (j *job) breach(e event) *Breach {
	return &Breach{Rule: cmp.Or(e.Breach.Rule, j.rule.Name), Demand: cmp.Or(e.Breach.Demand, j.rule.Demand), Rank: e.rank, Evidence: e.Breach.Evidence}
}

func (j *job) end() {
	close(j.over)
	if j.stopLauncher != nil {
		j.stopLauncher()
	}
	for _, group := range j.groups {
		group.Kill()
	}
	j.listening.Wait()
}
