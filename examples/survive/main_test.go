package main

import (
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestTheAnswerIsTheSameWhenEveryRankIsReplaced(t *testing.T) {
	mcarun, survive := jobtest.Mcarun(t), jobtest.Build(t, "examples/survive")
	problem := []string{survive, "-size", "20", "-steps", "200", "-every", "15"}
	_, want, _ := strings.Cut(jobtest.Run(t, problem...).Succeeded(t), "the mean")
	r := jobtest.Run(t, append([]string{mcarun, "-n", "3", "--with-ft", "ulfm"}, append(problem, "-kill", "3")...)...)
	if want == "" || r.Status != 0 || !strings.Contains(r.Stdout, want) || strings.Count(r.Stderr, "killed by signal 9") != 3 {
		t.Errorf("want three deaths, and the mean%s: %v", want, r)
	}
	if strings.Count(r.Stdout, "start at step 0") != 1 {
		t.Errorf("want every later start to be from a checkpoint: %v", r)
	}
}
