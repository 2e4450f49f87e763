package mpitest

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/mpi"
)

// The last words of a rank that has not failed.
const (
	passedMark  = "mpitest: this rank passed"
	skippedMark = "mpitest: this rank skipped"
)

// failureGrace is how long a rank may go on after it has failed. It may have
// left a subtest in which the others still wait for it.
const failureGrace = 2 * time.Second

// beRank runs f and ends the test.
func beRank(t *testing.T, f func(*testing.T, *mpi.Comm)) {
	world, err := mpi.Init()
	if err != nil {
		t.Fatal("mpitest:", err)
	}
	abort := func() { world.Abort(1, "the test failed") }
	over := make(chan struct{})
	go watch(t, over, abort)
	mark := "" // stays so if f panics, which the testing package reports after the cleanups
	t.Cleanup(func() {
		defer close(over)
		if mark == "" && !t.Skipped() {
			return
		}
		if t.Failed() {
			abort()
		}
		if err := mpi.Finalize(); err != nil {
			t.Fatal("mpitest:", err)
		}
		if mark == "" {
			mark = skippedMark
		}
		fmt.Println(mark)
	})
	f(t, world)
	mark = passedMark
	t.SkipNow() // the rest of the test belongs to the process that started the job
}

func watch(t *testing.T, over <-chan struct{}, abort func()) {
	ticker := time.NewTicker(failureGrace)
	defer ticker.Stop()
	for failed := false; ; failed = t.Failed() {
		select {
		case <-over:
			return
		case <-ticker.C:
		}
		if failed {
			abort()
		}
	}
}

var (
	tagged  = regexp.MustCompile(`^\[1,(\d+)\]<std...>: `)
	chatter = regexp.MustCompile(`^(=== [A-Z]+ |\s*--- (PASS|SKIP): |PASS$|coverage: )`)
)

// relay copies the ranks' output to log, without the testing package's account
// of its progress, and counts their last words.
func relay(log io.Writer, output io.Reader) (passed, skipped int) {
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if line == "" && err != nil {
			return passed, skipped
		}
		label := ""
		if tag := tagged.FindStringSubmatch(line); tag != nil {
			label, line = "rank "+tag[1]+": ", line[len(tag[0]):]
		}
		line, hasPassed := strings.CutSuffix(strings.TrimSuffix(line, "\n"), passedMark)
		line, hasSkipped := strings.CutSuffix(line, skippedMark)
		if hasPassed {
			passed++
		} else if hasSkipped {
			skipped++
		}
		if line != "" && !chatter.MatchString(line) {
			fmt.Fprintln(log, label+line)
		}
	}
}
