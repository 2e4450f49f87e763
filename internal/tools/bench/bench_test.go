package bench

import (
	"encoding/xml"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestStatistics(t *testing.T) {
	for name, c := range map[string]struct{ got, want float64 }{
		"median of three": {Median([]float64{9, 1, 2}), 2},
		"median of four":  {Median([]float64{9, 1, 2, 4}), 3},
		"median of none":  {Median(nil), 0},
		"spread":          {spread([]float64{90, 100, 130}), 0.2},
		"geometric mean":  {geometricMean([]float64{0.5, 2, 8}), 2},
	} {
		if math.Abs(c.got-c.want) > 1e-12 {
			t.Errorf("%s is %v, want %v", name, c.got, c.want)
		}
	}
}

func mustParse(t *testing.T, names ...string) []Row {
	t.Helper()
	rows, err := ParseRows(names, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestEveryRowReadsBackFromItsName(t *testing.T) {
	unseen := maps.Clone(targets)
	for _, row := range mustParse(t, slices.Collect(maps.Keys(suites))...) {
		if again := mustParse(t, row.String()); !slices.Equal(again, []Row{row}) {
			t.Errorf("%s reads back as %v", row, again)
		}
		delete(unseen, row.String())
	}
	if len(unseen) > 0 {
		t.Errorf("no suite has the rows of these targets: %v", unseen)
	}
}

func TestNamesWinOverFlags(t *testing.T) {
	rows, err := ParseRows([]string{" TCP-Bcast-N3", "bcast-1kB-alloc", "idle", "idle"}, []int{8, 1 << 20}, []int{5})
	var names []string
	for _, row := range rows {
		names = append(names, row.String())
	}
	if want := []string{"tcp-bcast-8-n3", "tcp-bcast-1MiB-n3", "bcast-1kB-alloc-n5", "idle"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q, %v, want %q", names, err, want)
	}
}

func TestBadRowsAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"latncy-8": "Kernels:", "udp-latency-8": "Lineups:", "latency-8-n3": "no number of ranks", "idle-8": "no size",
		"latency-2GB": "bad size", "match-1MB": "at most", "barrier-n0": "1 to 1024", "chain-rate-8": "only", "": RowSyntax,
		"ofi-shmem-put": "no OpenSHMEM", "wait-8": "bad time", "lost-1h": "bad time",
	} {
		if _, err := ParseRows([]string{name}, nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}

// runnerWith returns a runner that has samples, given for each row as gomca's, Open MPI's and MPICH's.
func runnerWith(t *testing.T, samples map[string][3][]sample) (*runner, []Row) {
	r := newRunner(Options{Peers: map[string]bool{"ompi-ob1": true, "mpich": true}}, "")
	rows := mustParse(t, slices.Sorted(maps.Keys(samples))...)
	for _, row := range rows {
		for i, task := range r.tasks(row) {
			r.samples[task] = samples[row.String()][i]
		}
	}
	return r, rows
}

func at(floor float64, values ...float64) (samples []sample) {
	for _, value := range values {
		samples = append(samples, sample{value, [2]float64{floor, floor}})
	}
	return samples
}

func TestRatiosAreToTheBestPeerAtTheSameFloor(t *testing.T) {
	moved := sample{1, [2]float64{60, 280}}
	r, rows := runnerWith(t, map[string][3][]sample{
		"latency-8":         {append(at(60, 90, 100, 110), moved), append(at(280, 700, 710, 720), at(70, 200)...), at(55, 400)},
		"rate-8":            {at(60, 10), at(60, 20), at(60, 5)},
		"stream-96kB-alloc": {at(60, 90), at(60, 10), nil},
		"stream-12MB":       {at(60, 9), at(60, 3), at(280, 4)}, // the best is off the floor
		"start-n2":          {at(60, 10), at(280, 80), nil},     // for which no floor matters
	})
	report := r.report(rows)
	table := report.Tables[0]
	want := map[string]float64{"latency-8": 2, "rate-8": 0.5, "stream-96kB-alloc": 9, "stream-12MB": 0, "start-n2": 8}
	for _, result := range slices.Concat(table.Results, report.Tables[1].Results) {
		if math.Abs(result.Ratio-want[result.Name]) > 1e-9 {
			t.Errorf("%s: ratio %v, want %v", result.Name, result.Ratio, want[result.Name])
		}
	}
	if math.Abs(table.Mean-1) > 1e-9 || table.MeanRows != 2 {
		t.Errorf("the mean is %v of %d rows, want 1 of 2, with start-up apart", table.Mean, table.MeanRows)
	}
	for latest, want := range map[float64]int{60: 1, 280: 2} {
		r.floors = []float64{latest}
		if len(r.offFloor(mustParse(t, "stream-12MB")[0])) != want || r.offFloor(rows[0]) != nil {
			t.Errorf("at a floor of %v, want %d contenders of one row to run again", latest, want)
		}
	}
	for _, line := range []string{
		"| latency-8 | 60 ns | 100 ns ±10% | 200 ns | 400 ns | 2.00x | 1.3x |",
		"| rate-8 | 60 ns | 10 M/s | 20 M/s | 5 M/s | 0.50x | 2.5x, short |",
		"| 4 GB/s (?) | - |",
	} {
		if !strings.Contains(report.Markdown(), line) {
			t.Errorf("no %q in\n%s", line, report.Markdown())
		}
	}
}

func TestGoAndCEachHaveARatioAndAMean(t *testing.T) {
	r, _ := runnerWith(t, nil)
	r.WithC = true
	rows := mustParse(t, "latency-8", "match-8", "lost-500us")
	for _, row := range rows {
		for i, task := range r.tasks(row) {
			r.samples[task] = at(60, []float64{1, 2, 4, 8}[i])
		}
	}
	text := r.report(rows).Markdown()
	for _, want := range []string{"| 8 ns | 4.00x | 2.00x | 2.5x, short |", "ordinary buffers: 4.00x\nFrom C, of 2 ratios: 2.00x", "| 8.00% lost | 4.00x | 2.00x | 1x |"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestOnlyGomcasFailureFailsTheRun(t *testing.T) {
	r, rows := runnerWith(t, map[string][3][]sample{"latency-8": {at(60, 100), at(60, 200), nil}})
	tasks := r.tasks(rows[0])
	r.failures[tasks[2]] = errTimeout
	if report := r.report(rows); report.Err() != nil || !strings.Contains(report.Text(), "timed out") {
		t.Errorf("a peer timed out: %v\n%s", report.Err(), report.Text())
	}
	r.failures[tasks[0]] = errors.New("wrong payload")
	if report := r.report(rows); report.Err() == nil || report.Tables[0].Results[0].Ratio != 0 || !strings.Contains(report.Text(), "wrong payload") {
		t.Errorf("gomca failed: %v\n%s", report.Err(), report.Text())
	}
}

func TestPlotsHoldEveryFigure(t *testing.T) {
	r, rows := runnerWith(t, map[string][3][]sample{
		"latency-0":   {at(60, 100), at(60, 200), nil},
		"latency-10":  {at(60, 100), at(60, 200), nil},
		"latency-100": {at(60, 1000), at(60, 2000), nil},
		"latency-1kB": {at(60, 10000), nil, nil},
		"rate-8":      {at(60, 10), at(60, 20), nil},
	})
	plots := r.report(rows).Plots()
	var svg struct {
		Lines []struct {
			Points string `xml:"points,attr"`
		} `xml:"polyline"`
	}
	if err := xml.Unmarshal([]byte(plots["latency.svg"]), &svg); err != nil || len(plots) != 1 || len(svg.Lines) != 3 {
		t.Fatalf("%v: %v", err, plots)
	}
	if got, want := svg.Lines[2].Points, "80.0,350.0 340.0,195.0 600.0,40.0"; got != want {
		t.Errorf("gomca's line is %s, want the frame's diagonal, %s", got, want)
	}
}
