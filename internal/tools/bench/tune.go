package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
)

// Tuning has two stages. The search times each choice beside the defaults, and proposes those that
// win clearly. The best of many noisy figures flatters itself, so the proposals are then timed
// again, all together and in new jobs, and any that does not hold up is dropped.

const (
	// clearGain is the least speed, as a multiple of the defaults', for which a choice is proposed.
	clearGain = 1.10
	// keptGain is the least for which it is kept.
	keptGain = 1.05
	// noLoss is the least that a threshold may leave to any row. Two runs of one job differ by as much.
	noLoss = 0.97
)

// TuneOptions says what to tune.
type TuneOptions struct {
	Names []string // from ChooseTunables
	Ranks []int    // by default, from 2 up to the hosts' slots
	Sizes []int    // of the collectives' blocks
}

// choice is a threshold's value, or one rule.
type choice struct {
	parameter, value string
	isRule           bool
	rows             []Row     // in which it counts
	gains            []float64 // in each of those, when it was last timed
}

type tuner struct {
	*runner
	TuneOptions
	hosts map[int]int // that a job of so many ranks spans
}

var defaults = contender{name: "defaults"}

// Tune returns a parameter file for the hosts.
func Tune(ctx context.Context, what TuneOptions, o Options) (file string, err error) {
	scratch, err := os.MkdirTemp("", "mcabench")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	t := &tuner{runner: newRunner(o, scratch), TuneOptions: what, hosts: map[int]int{}}
	defer t.mark.Guard()()
	if err := t.survey(ctx); err != nil {
		return "", err
	}
	var proposed []choice
	for _, name := range t.Names {
		search := t.searchRules
		if _, isThreshold := thresholds[name]; isThreshold {
			search = t.searchThreshold
		}
		found, err := search(ctx, name)
		if err != nil {
			return "", err
		}
		proposed = append(proposed, found...)
	}
	kept, err := confirm(proposed, func(rows []Row, all contender) (gains, error) { return t.compare(ctx, rows, all) })
	if err != nil {
		return "", err
	}
	return t.file(kept), nil
}

// survey fills in the options, and finds how many hosts each job spans.
func (t *tuner) survey(ctx context.Context) error {
	if len(t.Sizes) == 0 {
		t.Sizes = tunedSizes
	}
	if len(t.Ranks) == 0 {
		slots, err := t.slots(ctx)
		if err != nil {
			return err
		}
		t.Ranks = rankCounts(slots)
	}
	t.Ranks = slices.Compact(slices.Sorted(slices.Values(t.Ranks)))
	if t.Ranks[0] < 2 || slices.Max(t.Ranks) > maxRanks {
		return fmt.Errorf("--ranks: want numbers from 2 to %d", maxRanks)
	}
	for _, ranks := range slices.Compact(slices.Concat([]int{2}, t.Ranks)) {
		count := Row{Kernel: HostsKernel, Ranks: ranks}.task(defaults)
		if err := errors.Join(t.runRound(ctx, "hosts", []task{count}), t.failures[count]); err != nil {
			return err
		}
		t.hosts[ranks] = int(t.samples[count][0].value)
	}
	return nil
}

// slots is the number of ranks that mcarun starts when it is given none.
func (t *tuner) slots(ctx context.Context) (int, error) {
	argv := slices.Concat(t.placement(0), t.parameterFlags(), []string{"printenv", "OMPI_COMM_WORLD_SIZE"})
	var stderr strings.Builder
	mcarun := exec.CommandContext(ctx, filepath.Join(t.Bin, "mcarun"), argv...)
	mcarun.Env, mcarun.Stderr = append(os.Environ(), t.mark.Entry()), &stderr
	out, err := mcarun.Output()
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, firstLines(stderr.String()))
	}
	first, _, _ := strings.Cut(string(out), "\n")
	return strconv.Atoi(first)
}

func rankCounts(slots int) []int {
	slots = min(max(slots, 2), maxRanks)
	counts := []int{2, slots}
	for ranks := 4; ranks < slots; ranks *= 4 {
		counts = append(counts, ranks)
	}
	return counts
}

// gains holds, for each row, each rival's speed as a multiple of the defaults'.
type gains map[Row][]gain

type gain struct {
	median float64 // 0 if the two had no jobs at one floor
	worst  float64 // of the rival's slowest job, against the defaults' fastest
}

func (g gain) isClear() bool { return g.median >= clearGain && g.worst > 1 }

// compare times rivals beside the defaults, in new jobs.
func (t *tuner) compare(ctx context.Context, rows []Row, rivals ...contender) (gains, error) {
	clear(t.samples)
	t.contenders = append([]contender{defaults}, rivals...)
	if err := t.measure(ctx, rows); err != nil {
		return nil, err
	}
	found := gains{}
	for _, row := range rows {
		result := t.result(row)
		for i, f := range result.Figures {
			if f.Error != "" {
				return nil, fmt.Errorf("%v with %s: %s", row, f.Contender, f.Error)
			}
			if i > 0 {
				found[row] = append(found[row], gainOf(result.Unit, result.Figures[0], f))
			}
		}
	}
	return found, nil
}

func gainOf(u unit, base, rival Figure) gain {
	if base.OffFloor || rival.OffFloor {
		return gain{}
	}
	extremes := func(f Figure) (least, most float64) {
		a, b := u.merit(slices.Min(f.Values)), u.merit(slices.Max(f.Values))
		return min(a, b), max(a, b)
	}
	_, fastest := extremes(base)
	slowest, _ := extremes(rival)
	return gain{median: u.merit(rival.Median) / u.merit(base.Median), worst: slowest / fastest}
}

// of returns the median gains of one rival in some rows.
func (g gains) of(rival int, rows []Row) (medians []float64) {
	for _, row := range rows {
		medians = append(medians, g[row][rival].median)
	}
	return medians
}

func trying(parameter string, values []string) (rivals []contender) {
	for _, value := range values {
		rivals = append(rivals, contender{name: parameter + "=" + value, args: "--mca " + parameter + " " + value})
	}
	return rivals
}

func (t *tuner) searchThreshold(ctx context.Context, name string) ([]choice, error) {
	th := thresholds[name]
	rows, err := ParseRows(th.rows, nil, t.Ranks)
	if err != nil {
		return nil, err
	}
	// Where each rank has a host to itself nothing is shared, and on one host nothing is sent by TCP.
	rows = slices.DeleteFunc(rows, func(r Row) bool {
		return th.spans && t.hosts[r.Ranks] == 1 || !th.spans && t.hosts[r.Ranks] == r.Ranks
	})
	g, err := t.compare(ctx, rows, trying(name, th.values)...)
	if err != nil {
		return nil, err
	}
	if best := bestValue(g, rows, len(th.values)); best >= 0 {
		return []choice{{parameter: name, value: th.values[best], rows: rows}}, nil
	}
	return nil, nil
}

// bestValue returns the rival that is fastest on the whole, of those that win some row and lose none, or -1.
func bestValue(g gains, rows []Row, rivals int) (best int) {
	best, bestMean := -1, 1.0
	for rival := range rivals {
		medians := g.of(rival, rows)
		wins := slices.ContainsFunc(rows, func(r Row) bool { return g[r][rival].isClear() })
		if mean := geometricMean(medians); wins && slices.Min(medians) >= noLoss && mean > bestMean {
			best, bestMean = rival, mean
		}
	}
	return best
}

func (t *tuner) searchRules(ctx context.Context, collective string) (found []choice, err error) {
	algorithms := collparams.Algorithms(collective)
	for _, ranks := range t.Ranks {
		points := families[collective].points(ranks, t.Sizes)
		g, err := t.compare(ctx, rowsOf(points), trying("coll_"+collective+"_algorithm", algorithms)...)
		if err != nil {
			return nil, err
		}
		for _, run := range winningRuns(g, points) {
			rule := collparams.Rule{Algorithm: algorithms[run.rival], Ranks: only(ranks), Hosts: only(t.hosts[ranks]), Bytes: run.bytes}
			found = append(found, choice{parameter: rulesParameter(collective), value: rule.String(), isRule: true, rows: run.rows})
		}
	}
	return found, nil
}

func only(n int) collparams.Range { return collparams.Range{Least: n, Most: n} }

func rowsOf(points []point) (rows []Row) {
	for _, p := range points {
		rows = append(rows, p.rows...)
	}
	return rows
}

// run is a range of sizes over which one rival wins.
type run struct {
	rival int
	bytes collparams.Range
	rows  []Row
}

// winningRuns gives the sizes between two neighbouring points to the rival that wins at both by
// most. Beyond a run nothing is known, so the defaults keep those sizes.
func winningRuns(g gains, points []point) (runs []run) {
	if len(points) == 1 { // a barrier, or the one size that was asked for
		points = []point{points[0], points[0]}
	}
	for i := 1; i < len(points); i++ {
		low, high := points[i-1], points[i]
		rival := bestAtAll(g, rowsOf(points[i-1:i+1]))
		last := len(runs) - 1
		switch {
		case rival < 0:
		case last >= 0 && runs[last].rival == rival && runs[last].bytes.Most == low.bytes:
			runs[last].bytes.Most = high.bytes
			runs[last].rows = slices.Concat(runs[last].rows, high.rows)
		default:
			rows := slices.Compact(slices.Concat(low.rows, high.rows))
			runs = append(runs, run{rival, collparams.Range{Least: low.bytes, Most: high.bytes}, rows})
		}
	}
	return runs
}

// bestAtAll returns the fastest of the rivals that win every row clearly, or -1.
func bestAtAll(g gains, rows []Row) (best int) {
	best, bestMean := -1, 1.0
	for rival := range g[rows[0]] {
		loses := slices.ContainsFunc(rows, func(r Row) bool { return !g[r][rival].isClear() })
		if mean := geometricMean(g.of(rival, rows)); !loses && mean > bestMean {
			best, bestMean = rival, mean
		}
	}
	return best
}

// confirm times the choices together, until all that are left have held up in one run.
func confirm(choices []choice, compare func(rows []Row, all contender) (gains, error)) ([]choice, error) {
	for len(choices) > 0 {
		var rows []Row
		for _, c := range choices {
			rows = append(rows, slices.DeleteFunc(slices.Clone(c.rows), func(r Row) bool { return slices.Contains(rows, r) })...)
		}
		all := contender{name: "tuned"}
		for _, s := range settingsOf(choices) {
			all.args += fmt.Sprintf(" --mca %s %s", s.parameter, s.value(","))
		}
		g, err := compare(rows, all)
		if err != nil {
			return nil, err
		}
		var kept []choice
		for _, c := range choices {
			c.gains = g.of(0, c.rows)
			if c.holdsUp() {
				kept = append(kept, c)
			}
		}
		if len(kept) == len(choices) {
			return kept, nil
		}
		choices = kept
	}
	return nil, nil
}

func (c choice) holdsUp() bool {
	if c.isRule {
		return slices.Min(c.gains) >= keptGain
	}
	return slices.Min(c.gains) >= noLoss && slices.Max(c.gains) >= keptGain
}
