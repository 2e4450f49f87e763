package profile

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/record"
)

// simulate profiles 100 collectives of 8 ranks on 2 hosts. Stay gives the
// milliseconds at which a rank comes and goes, in a step of 20.
func simulate(stay func(step, rank int) (comes, goes int64)) *Profile {
	const ranks, steps, ms = 8, 100, int64(time.Millisecond)
	var b Builder
	b.Start(slices.Concat(slices.Repeat([]launch.Host{{Name: "a", CPUs: 4}}, 4), slices.Repeat([]launch.Host{{Name: "b", CPUs: 4}}, 4)))
	for rank := range ranks {
		r := &record.Report{To: steps * 20 * ms, Last: true, Sites: []record.Site{{ID: rank, Call: "Allreduce", Place: "solver.go:81"}}}
		for step := range steps {
			comes, goes := stay(step, rank)
			start := int64(step) * 20 * ms
			instance := record.Instance{Series: 9, Number: uint64(step), Ranks: ranks}
			r.Arrivals = append(r.Arrivals, record.Arrival{Instance: instance, Site: rank, Began: start + comes*ms, Ended: start + goes*ms})
			r.InCalls += time.Duration((goes - comes) * ms)
		}
		r.Usage = []record.Usage{{Site: rank, Calls: steps, Time: r.InCalls}}
		b.Take(rank, r)
	}
	return b.Profile("solver", nil)
}

// lateIf is a collective that all leave once the late ranks have come.
func lateIf(late func(step, rank int) bool) *Profile {
	return simulate(func(step, rank int) (comes, goes int64) {
		if late(step, rank) {
			return 19, 20
		}
		return 9, 20
	})
}

func TestFindingsNameTheCause(t *testing.T) {
	for want, p := range map[string]*Profile{
		"Rank 3 arrives last at 92% of the Allreduce at solver.go:81.": lateIf(func(step, rank int) bool {
			return step < 92 && rank == 3 || step >= 92 && rank == 5
		}),
		"Ranks 4-7 (on b) compute for 1.90 s, against 900 ms for the rest.": lateIf(func(_, rank int) bool { return rank >= 4 }),
		"Ranks wait for each other at the Allreduce at solver.go:81, and take turns to arrive last.": lateIf(func(step, rank int) bool {
			return step%8 == rank
		}),
		// The others need rank 0, and have left when rank 7 comes.
		"Rank 0 arrives last at 100% of the Allreduce at solver.go:81.": simulate(func(_, rank int) (comes, goes int64) {
			switch rank {
			case 0:
				return 10, 11
			case 7:
				return 15, 16
			}
			return 1, 11
		}),
	} {
		if !slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Text == want }) {
			t.Errorf("want %q among %+v", want, p.Findings)
		}
	}
}

func TestAnEvenJobHasNoFinding(t *testing.T) {
	p := simulate(func(int, int) (comes, goes int64) { return 20, 20 })
	var page strings.Builder
	if err := p.WritePage(&page); err != nil || len(p.Findings) > 0 || !strings.Contains(page.String(), "Nothing stands out") {
		t.Errorf("%+v, %v", p.Findings, err)
	}
}

func TestAJobThatNeverStartedHasAPage(t *testing.T) {
	var page strings.Builder
	err := new(Builder).Profile("</title><script>", &launch.Failure{Message: "no <such> host"}).WritePage(&page)
	if text := page.String(); err != nil || !strings.Contains(text, "no &lt;such&gt; host") || strings.Contains(text, "</title><script>") {
		t.Errorf("%s, %v", text, err)
	}
}

func TestALargeHeatMapKeepsAllTraffic(t *testing.T) {
	p := &Profile{Ranks: make([]Rank, 1000), Traffic: []Link{{0, 1, 1, 10}, {3, 2, 1, 5}, {999, 0, 1, 7}}}
	if m := p.heatMap(); m.Block != 4 || m.Side != 250 || m.Bytes[0] != 15 || m.Bytes[249*250] != 7 {
		t.Errorf("blocks of %d, and a side of %d", m.Block, m.Side)
	}
}
