package bench

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func options(t *testing.T) Options {
	bin := jobtest.Install(t, "cmd/mcarun", "cmd/mcabench")
	return Options{Bin: bin, Self: filepath.Join(bin, "mcabench"), Rounds: 1, Time: time.Millisecond, Timeout: 5 * time.Minute, Progress: io.Discard}
}

// runEveryKernel runs each kernel once, where it checks its own payloads.
func runEveryKernel(t *testing.T, o Options, c contender) {
	names := []string{"both-70kB-unaligned", "stream-70kB-alloc"}
	for _, name := range slices.Sorted(maps.Keys(kernels)) {
		if kernels[name].micros != nil {
			name += "-50us"
		}
		names = append(names, name)
	}
	rows, err := ParseRows(names, []int{200}, []int{3})
	if err != nil {
		t.Fatal(err)
	}
	var tasks []task
	for _, row := range rows {
		if c.runs(row) {
			tasks = append(tasks, row.task(c))
		}
	}
	o.Progress = t.Output()
	r := newRunner(o, t.TempDir())
	if err := r.runRound(t.Context(), "test", slices.Clone(tasks)); err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		samples := r.samples[task]
		if r.failures[task] != nil || len(samples) != 1 || samples[0].value <= 0 && kernels[task.kernel].unit != cpuShare {
			t.Errorf("%s: %v, %v", task, samples, r.failures[task])
		}
	}
}

func TestEveryGoKernel(t *testing.T) { runEveryKernel(t, options(t), fromGo) }

func TestEveryKernelOfTheTwin(t *testing.T) {
	o := options(t)
	o.PeerDir = os.Getenv("PEERS")
	if o.PeerDir == "" {
		t.Skip("set PEERS to the directory that holds ompi, to run the C twin on Open MPI")
	}
	runEveryKernel(t, o, ompiUCX)
}

func TestAFailedRowIsReported(t *testing.T) {
	o := options(t)
	o.MCA = map[string]string{"btl": "nonesuch"}
	report, err := Run(t.Context(), mustParse(t, "latency-8", "handover-latency-8"), o)
	if err != nil || report.Err() == nil {
		t.Fatalf("got %v, and a report with no failure", err)
	}
	for _, want := range []string{"nonesuch", "mca_btl_sm is not installed"} {
		if !strings.Contains(report.Text(), want) {
			t.Errorf("no %q in\n%s", want, report.Text())
		}
	}
}

func TestASlowRowTimesOutAndTheRestGoOn(t *testing.T) {
	r := newRunner(options(t), t.TempDir())
	r.Time, r.Timeout = time.Minute, 500*time.Millisecond
	rows := mustParse(t, "latency-8", "start")
	slow, next := rows[0].task(fromGo), rows[1].task(fromGo)
	if err := r.runRound(t.Context(), "test", []task{slow, next}); err != nil || !errors.Is(r.failures[slow], errTimeout) || len(r.samples[next]) != 1 {
		t.Errorf("got %v, failures %v, samples %v", err, r.failures, r.samples)
	}
	if left := r.mark.Processes(); len(left) > 0 {
		t.Errorf("processes %v are left", left)
	}
}
