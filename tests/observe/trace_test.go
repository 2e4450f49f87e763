package observe

import (
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

type event struct {
	Ph, Name, ID string
	Pid, Tid     int
	Ts, Dur      float64
	Args         struct {
		Site       string
		Unfinished bool
	}
}

// traceOf reads the t.json of a job that has ended.
func traceOf(t *testing.T, job jobtest.Job) []event {
	t.Helper()
	return decode[struct{ TraceEvents []event }](t, read(t, job.Dir, "t.json")).TraceEvents
}

// wantArrows holds each arrow of the ring to what a viewer needs: a call round either end.
func wantArrows(t *testing.T, events []event, ranks, count int) {
	t.Helper()
	callAround := func(e event) string {
		const rounding = 1e-4
		i := slices.IndexFunc(events, func(c event) bool {
			return c.Ph == "X" && c.Pid == e.Pid && c.Tid == e.Tid && c.Ts <= e.Ts && e.Ts <= c.Ts+c.Dur+rounding
		})
		if i < 0 {
			return ""
		}
		return events[i].Name + " at " + events[i].Args.Site
	}
	ends := map[string]map[string]event{"s": {}, "f": {}}
	for _, e := range events {
		if ends[e.Ph] != nil {
			ends[e.Ph][e.ID] = e
		}
	}
	if len(ends["s"]) != count || len(ends["f"]) != count {
		t.Fatalf("%d arrows begin and %d end, want %d", len(ends["s"]), len(ends["f"]), count)
	}
	for id, from := range ends["s"] {
		to := ends["f"][id]
		if to.Pid != from.Pid%ranks+1 || callAround(from) != "mpi.Send at "+site(t, "ring") || callAround(to) == "" {
			t.Fatalf("an arrow leads from %+v in %q to %+v in %q", from, callAround(from), to, callAround(to))
		}
	}
}

func TestATraceEndsAtItsLimit(t *testing.T) {
	t.Parallel()
	const limit = 40_000 // more than a rank keeps between reports
	job := scene(t, "chatter", 1, "--trace", "t.json", "--trace-events", "40000")
	if result := job.Run(t); result.Status != 0 || !strings.Contains(result.Stderr, "the timeline of rank 0 ends early") {
		t.Fatal(result)
	}
	if calls := slices.DeleteFunc(traceOf(t, job), func(e event) bool { return e.Ph != "X" }); len(calls) != limit {
		t.Errorf("it has %d calls", len(calls))
	}
}

func TestGoRanksWriteGosOwnFiles(t *testing.T) {
	t.Parallel()
	job := scene(t, "ring", 2, "--pprof", "go", "--go-trace", "go")
	job.Run(t).Succeeded(t)
	for name, want := range map[string]string{"rank-0.cpu.pprof": "nanoseconds", "rank-1.heap.pprof": "inuse_space"} {
		unpacked, err := gzip.NewReader(strings.NewReader(read(t, job.Dir, "go", name)))
		must(t, err)
		if data, err := io.ReadAll(unpacked); err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
	// A function's name in a stack would have the module before it, and not its own length.
	const region = "mpi.WaitAll"
	if trace := read(t, job.Dir, "go", "rank-1.trace"); !strings.HasPrefix(trace, "go 1.") || !strings.Contains(trace, string(rune(len(region)))+region) {
		t.Errorf("the execution trace has no region %s", region)
	}
}
