package inquiry

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// Stats sums up the traffic and the waiting of the ranks that have answered.
func Stats(ranks []Rank) string {
	var answered []int
	var waited, lived time.Duration
	totals := map[string]Traffic{}
	for rank, r := range ranks {
		if r.Answer == nil {
			continue
		}
		answered, waited, lived = append(answered, rank), waited+r.Answer.Waited, lived+r.Answer.Lived
		for name, t := range r.Answer.Traffic {
			totals[name] = totals[name].Plus(t)
		}
	}
	if answered == nil {
		return "no statistics: no rank that is built with gomca has reached Finalize\n"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "statistics of %d of %d ranks:\n", len(answered), len(ranks))
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "  transport\tmessages\tbytes\n")
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		fmt.Fprintf(table, "  %s\t%d\t%d\n", name, totals[name].Messages, totals[name].Bytes)
	}
	_ = table.Flush() // a Builder never fails
	byWait := func(a, b int) int { return cmp.Compare(ranks[a].Answer.Waited, ranks[b].Answer.Waited) }
	least, most := slices.MinFunc(answered, byWait), slices.MaxFunc(answered, byWait)
	fmt.Fprintf(&text, "  waiting: %.0f%% of the time; a rank waited %v on average, at least %v (rank %d) and at most %v (rank %d)\n",
		100*waited.Seconds()/max(lived, 1).Seconds(), rounded(waited/time.Duration(len(answered))),
		rounded(ranks[least].Answer.Waited), least, rounded(ranks[most].Answer.Waited), most)
	return text.String()
}

// rounded keeps three digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
