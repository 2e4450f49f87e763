package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// checkFlood checks the tagged output of probes that took the step flood=lines.
func checkFlood(t *testing.T, out string, ranks, lines int) {
	t.Helper()
	next := make([]int, ranks)
	for line := range strings.Lines(out) {
		var rank int
		if _, err := fmt.Sscanf(line, "[1,%d]", &rank); err != nil {
			t.Fatalf("no tag on %.80q", line)
		}
		want := fmt.Sprintf("rank %d line %d", rank, next[rank])
		switch next[rank] {
		case lines:
			want = strings.Repeat(fmt.Sprint(rank), 1<<20)
		case lines + 1:
			want = fmt.Sprint("last of ", rank)
		}
		next[rank]++
		if line != fmt.Sprintf("[1,%d]<stdout>: %s\n", rank, want) {
			t.Fatalf("got %.80q (%d bytes), want %.80q", line, len(line), want)
		}
	}
	for rank, n := range next {
		if n != lines+2 {
			t.Errorf("rank %d has %d lines, want %d", rank, n, lines+2)
		}
	}
}

// piped runs job as the start of a shell pipeline.
func piped(job jobtest.Job, rest string) jobtest.Job {
	job.Argv = append([]string{"bash", "-o", "pipefail", "-c", `"$@" ` + rest, "bash"}, job.Argv...)
	return job
}

func TestLinesArriveWhole(t *testing.T) {
	job := probes(t, "-n 4 --tag-output", "flood=10000")
	checkFlood(t, job.Run(t).Succeeded(t), 4, 10000)
	checkFlood(t, piped(job, "| (sleep 0.5; cat)").Run(t).Succeeded(t), 4, 10000)
}

func TestPromptShowsAndKeepsItsLine(t *testing.T) {
	reader, writer := pipe(t)
	job := script(t, "-n 1 --tag-output", `printf 'name? '; read name; echo "hello $name"`)
	job.Stdin = reader
	running := job.Start(t)
	running.Await("name? ", 1)
	fmt.Fprintln(writer, "you")
	writer.Close()
	if out := running.Wait().Succeeded(t); out != "[1,0]<stdout>: name? hello you\n" {
		t.Errorf("got %q", out)
	}
}

func TestTypingAtATerminal(t *testing.T) {
	job := jobtest.Job{Argv: []string{"script", "-qec", jobtest.Mcarun(t) + ` -n 2 sh -c 'read x && echo "got $x"; true'`, "/dev/null"}}
	job.Stdin = strings.NewReader("typed\n")
	if out := job.Run(t).Succeeded(t); strings.Count(out, "got typed") != 1 {
		t.Errorf("got %q", out)
	}
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data) // never fails
	return data
}

// checkEcho checks that bytes of every kind pass through a job of cats.
func checkEcho(t *testing.T, job jobtest.Job) {
	t.Helper()
	data := noise(3 << 20)
	job.Stdin = bytes.NewReader(data)
	if out := job.Run(t).Succeeded(t); out != string(data) {
		t.Errorf("%d bytes came back, unlike the %d that went in", len(out), len(data))
	}
}

func TestInput(t *testing.T) {
	checkEcho(t, mcarun(t, "-n 3 cat"))
	for flags, want := range map[string][]string{"--stdin 1": {"0:", "1:x"}, "--stdin none": {"0:", "1:"}} {
		job := script(t, "-n 2 "+flags, "echo $PMI_RANK:$(cat)")
		job.Stdin = strings.NewReader("x")
		wantLines(t, job, want...)
	}
}

func TestOutputFlags(t *testing.T) {
	const both = "echo out$PMI_RANK; echo err$PMI_RANK >&2"
	r := script(t, "-n 1 --timestamp-output --tag-output", both).Run(t)
	if !regexp.MustCompile(`^\[\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\]\[1,0\]<stdout>: out0\n$`).MatchString(r.Stdout) ||
		!strings.HasSuffix(r.Stderr, "[1,0]<stderr>: err0\n") {
		t.Error(r)
	}
	wantLines(t, script(t, "-n 1 --merge-stderr-to-stdout", both), "out0", "err0")
	wantLines(t, script(t, "-n 1 --output TAG,merge", both), "[1,0]<stdout>: out0", "[1,0]<stderr>: err0")

	dir := t.TempDir()
	if r := script(t, "-n 2 --output-filename "+dir, "echo older output").Run(t); strings.Count(r.Stdout, "older") != 2 {
		t.Error(r)
	}
	wantLines(t, script(t, "-n 2 --output-filename "+dir+":nocopy", both), "")
	for name, want := range map[string]string{"rank.0/stdout": "out0\n", "rank.1/stderr": "err1\n"} {
		if got, err := os.ReadFile(filepath.Join(dir, "1", name)); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	wantFault(t, piped(mcarun(t, "-n 2 echo x"), ">/dev/full").Run(t), 1, "no space left")
	if r := piped(mcarun(t, "-n 2 yes"), "| head -n 1").Run(t); r.Stdout != "y\n" || r.Stderr != "" {
		t.Error(r)
	}
}

func TestTimeoutWhileNobodyReads(t *testing.T) {
	t.Parallel()
	fifo := filepath.Join(t.TempDir(), "fifo")
	jobtest.Run(t, "mkfifo", fifo).Succeeded(t)
	wantFault(t, piped(mcarun(t, "-n 2 --timeout 0.2 yes"), "1<>"+fifo).Run(t), 110, "time limit")
}
