package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestAFailedJobIsRestarted(t *testing.T) {
	t.Parallel()
	const failsTwice = `[ $PMI_RANK = 1 ] && echo attempt $GOMCA_ATTEMPT && [ $GOMCA_ATTEMPT -lt 3 ] && exit 4; true`
	dir := t.TempDir()
	r := script(t, "-n 2 --restarts 5 --output-filename "+dir, failsTwice).Run(t)
	saved, _ := os.ReadFile(filepath.Join(dir, "1/rank.1/stdout"))
	if r.Status != 0 || r.Stdout != "attempt 1\nattempt 2\nattempt 3\n" || string(saved) != r.Stdout || !strings.Contains(r.Stderr, "attempt 3 of 6") {
		t.Errorf("want three attempts, got the file %q and %v", saved, r)
	}
	if r := script(t, "-n 2 --restarts 1", failsTwice).Run(t); r.Status != 4 || r.Stdout != "attempt 1\nattempt 2\n" {
		t.Errorf("want two attempts that fail: %v", r)
	}
}

func TestWhatARestartCannotMend(t *testing.T) {
	t.Parallel()
	wantFault(t, mcarun(t, "-n 1 --restarts 2 ./missing").Run(t), 127, "missing")
	wantFault(t, probes(t, "-n 1 --restarts 2 --timeout 100ms", forever).Run(t), 110, "time limit")
	wantFault(t, probes(t, "--restarts -1").Run(t), 1, "--restarts", "0 or more")
	running := probes(t, "-n 1 --restarts 2", "say=ready", forever).Start(t)
	running.Await("ready", 1)
	running.Signal(syscall.SIGTERM)
	wantFault(t, running.Wait(), 143, "SIGTERM")
}

func TestAProgramHasTimeToSave(t *testing.T) {
	t.Parallel()
	// It takes longer than a wrapper's leftovers are otherwise given.
	program := file(t, "save", "#!/bin/sh\ntrap 'sleep 2.5; echo saved; exit' TERM\necho ready\nwhile :; do sleep 0.05; done\n")
	running := script(t, "-n 2", program+" 2>/dev/null; true").Start(t)
	running.Await("ready", 2)
	running.Signal(syscall.SIGTERM)
	if r := running.Wait(); r.Status != 143 || strings.Count(r.Stdout, "saved") != 2 {
		t.Errorf("want both ranks to have saved: %v", r)
	}

	running = script(t, "-n 1 --mca plm_term_grace 50ms", `trap "" TERM; echo ready; sleep 20; echo late`).Start(t)
	running.Await("ready", 1)
	running.Signal(syscall.SIGTERM)
	if r := running.Wait(); r.Status != 143 || strings.Contains(r.Stdout, "late") {
		t.Errorf("want the rank killed after its grace: %v", r)
	}
}

func TestARankSavesOnAfterItsPeerHasLeft(t *testing.T) {
	t.Parallel()
	running := mcarun(t, "-n 2", jobtest.Build(t, "tests/testdata/survival"), "save", "0").Start(t)
	running.Await("ready", 2)
	running.Signal(syscall.SIGTERM)
	if r := running.Wait(); r.Status != 143 || !strings.Contains(r.Stdout, "saved") {
		t.Errorf("want rank 1 to have saved: %v", r)
	}
}
