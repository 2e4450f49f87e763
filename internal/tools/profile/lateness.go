package profile

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/gomca/gomca/internal/runtime/record"
)

// arrival is a rank's stay in one collective.
type arrival struct {
	rank         int
	site         *site
	began, ended int64
}

// lateness is what late ranks have cost at a collective's site.
type lateness struct {
	last   byRank // how many calls each has been the last at
	caused byRank // the seconds for which others have waited for each
}

func (b *Builder) arrive(instance record.Instance, a arrival) {
	all := append(b.meetings[instance], a)
	if len(all) < instance.Ranks {
		b.meetings[instance] = all
		return
	}
	delete(b.meetings, instance)
	judge(all, float64(instance.Weight()))
}

// judge gives each rank's wait to the last rank that came before it left. So a
// rank that nobody needs, such as a leaf of a broadcast, may be late without blame.
func judge(all []arrival, weight float64) {
	slices.SortFunc(all, func(a, b arrival) int { return cmp.Compare(a.began, b.began) })
	var caused byRank
	for _, a := range all {
		cameBefore := sort.Search(len(all), func(i int) bool { return all[i].began > a.ended })
		if awaited := all[cameBefore-1]; awaited.began > a.began {
			caused.add(awaited.rank, time.Duration(awaited.began-a.began).Seconds())
		}
	}
	last := all[len(all)-1].rank
	if len(caused) > 0 {
		last = caused.falling()[0]
	}
	s := all[0].site // ranks may come from different sites, and the first waits longest
	s.last.add(last, weight)
	for rank, seconds := range caused {
		s.caused.add(rank, weight*seconds)
	}
}
