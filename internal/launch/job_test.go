package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/launch/hosts"
)

func shell(ranks int, script string) []App {
	return []App{{Argv: []string{"sh", "-c", script}, Ranks: ranks}}
}

func TestJobsRunSideBySide(t *testing.T) {
	var jobs sync.WaitGroup
	for i := range 6 {
		jobs.Go(func() {
			var out strings.Builder
			err := Run(t.Context(), Job{
				Apps:    shell(3, "cat; echo $ADDED"),
				Prepare: func([]string) ([]string, error) { return []string{fmt.Sprint("ADDED=job", i)}, nil },
				Stdin:   strings.NewReader("input\n"),
				Output:  console.Options{Stdout: &out},
				Timeout: time.Minute,
			})
			if err != nil || strings.Count(out.String(), fmt.Sprint("job", i)) != 3 || strings.Count(out.String(), "input") != 1 {
				t.Errorf("job %d printed %q: %v", i, &out, err)
			}
		})
	}
	jobs.Wait()
}

func TestFailedPreparationStartsNoRank(t *testing.T) {
	var out strings.Builder
	err := Run(t.Context(), Job{
		Apps:    shell(2, "echo started"),
		Prepare: func([]string) ([]string, error) { return nil, errors.New("bad value") },
		Output:  console.Options{Stdout: &out},
	})
	if err == nil || err.Error() != "bad value" || out.Len() > 0 {
		t.Errorf("printed %q: %v", &out, err)
	}
}

func TestCancel(t *testing.T) {
	for _, delay := range []time.Duration{0, time.Millisecond, 50 * time.Millisecond} { // before, during and after the start
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		if err := Run(ctx, Job{Apps: shell(8, "sleep 600")}); err == nil || !strings.Contains(err.Error(), "deadline") {
			t.Errorf("after %v: %v", delay, err)
		}
		cancel()
	}
}

func TestOtherHostWithNoWayThere(t *testing.T) {
	apps := shell(1, "true")
	apps[0].Hosts = []hosts.Host{{Name: "far.invalid", Slots: 1}}
	if err := Run(t.Context(), Job{Apps: apps}); err == nil || !strings.Contains(err.Error(), "far.invalid") {
		t.Error(err)
	}
}

func TestAgentEndsWithItsHead(t *testing.T) {
	for _, input := range []string{"", "garbage\n"} {
		if err := ServeAgent(strings.NewReader(input), io.Discard, "1.0", nil); err == nil {
			t.Errorf("%q: no error", input)
		}
	}
}

func TestShellLine(t *testing.T) {
	words := []string{"plain", "", "a b", `it's "so"`, "$HOME", "`id`", "*", "~", "a\nb", "#", `\`}
	var out strings.Builder
	err := Run(t.Context(), Job{Apps: shell(1, "printf '%s|' "+shellLine(words)), Output: console.Options{Stdout: &out}})
	if want := strings.Join(words, "|") + "|"; out.String() != want {
		t.Errorf("got %q (%v), want %q", &out, err, want)
	}
}
