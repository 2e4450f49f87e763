package bench

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/params"
)

func TestEveryTunableHasRows(t *testing.T) {
	if got, want := slices.Sorted(maps.Keys(families)), slices.Sorted(slices.Values(collparams.Collectives())); !slices.Equal(got, want) {
		t.Errorf("%v are measured, and %v have rules", got, want)
	}
	for _, th := range thresholds {
		mustParse(t, th.rows...)
	}
	for name, want := range map[string]string{
		"bcast": "[{8 [bcast-8-n4]} {1000 [bcast-1kB-n4]}]", "gather": "[{8 [gather-32-n4]} {1000 [gather-4kB-n4]}]", "barrier": "[{0 [barrier-n4]}]",
		"reduce_scatter": "[{32 [reducescatter-32-n4 reducescatterblock-32-n4]} {4000 [reducescatter-4kB-n4 reducescatterblock-4kB-n4]}]",
	} {
		var got []string
		for _, p := range families[name].points(4, []int{1001, 0, 8, 1 << 30}) {
			got = append(got, fmt.Sprintf("{%d %v}", p.bytes, p.rows))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s is measured at %v", name, got)
		}
	}
}

// steady gives each row the gains of some rivals, as if every job had given the same.
func steady(rows []Row, byRival ...[]float64) gains {
	g := gains{}
	for i, row := range rows {
		for _, medians := range byRival {
			g[row] = append(g[row], gain{medians[i], medians[i]})
		}
	}
	return g
}

func TestRulesCoverOnlySizesBetweenClearWins(t *testing.T) {
	points := families["bcast"].points(4, []int{8, 16, 24, 32, 40, 48, 56, 64})
	g := steady(rowsOf(points), []float64{1.5, 1.5, 1.2, 1.2, 1.05, 2, 0, 2}, []float64{1.2, 1.2, 1.4, 1.4, 0.5, 0.5, 1, 1})
	var got []string
	for _, run := range winningRuns(g, points) {
		got = append(got, fmt.Sprint(run.rival, " ", run.bytes, " ", len(run.rows)))
	}
	if want := []string{"0 8-24 3", "1 24-32 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAThresholdMustWinARowAndLoseNone(t *testing.T) {
	rows := mustParse(t, "latency-8", "stream-96kB")
	if got := bestValue(steady(rows, []float64{3, 0.9}, []float64{1.05, 1.05}, []float64{1, 1.2}, []float64{1, 1.1}), rows, 4); got != 2 {
		t.Errorf("value %d was chosen", got)
	}
	noisy := gainOf(duration, figureOf([]float64{100, 140, 150}), figureOf([]float64{90, 95, 110}))
	if noisy.median < clearGain || noisy.isClear() {
		t.Errorf("jobs that overlap give %+v", noisy)
	}
}

func TestTheFileHoldsWhatHeldUpTogether(t *testing.T) {
	rows := mustParse(t, "latency-12kB", "stream-12kB", "bcast-8-n4", "bcast-1kB-n4")
	const first, second = "binomial:ranks=4:hosts=2:bytes=8", "scatter_allgather:ranks=4:hosts=2:bytes=1000"
	proposed := []choice{
		{parameter: "btl_sm_eager_limit", value: "8k", rows: rows[:2]},
		{parameter: "coll_bcast_rules", value: first, isRule: true, rows: rows[2:3]},
		{parameter: "coll_bcast_rules", value: second, isRule: true, rows: rows[3:]},
	}
	// The threshold loses a row, and the second rule wins only beside the threshold.
	kept, err := confirm(proposed, func(due []Row, all contender) (gains, error) {
		if strings.Contains(all.args, "eager_limit") {
			return steady(rows, []float64{1.5, 0.9, 1.3, 1.3}), nil
		}
		return steady(rows, []float64{1, 1, 1.25, 1}), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	tuned := &tuner{runner: &runner{Options: Options{HostFlags: []string{"--host", "a\nbtl = self"}}}, TuneOptions: TuneOptions{Names: []string{"btl_sm_eager_limit", "bcast"}}}
	file, path := tuned.file(kept), filepath.Join(t.TempDir(), "tuned.conf")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := params.Load(params.Sources{Tune: []string{path}, Environ: []string{"OMPI_MCA_mca_base_param_files=none"}})
	rules := collparams.Read(settings).Rules[coll.Bcast]
	if err != nil || len(rules) != 1 || rules[0].String() != first || strings.Contains(file, "\nbtl") ||
		!strings.Contains(file, " 1.25\n") || !strings.Contains(file, "default for: btl_sm_eager_limit.") {
		t.Errorf("%v, and the rules %v, from\n%s", err, rules, file)
	}
}
