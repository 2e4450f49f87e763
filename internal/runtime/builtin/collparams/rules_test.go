package collparams

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/params"
)

func TestRulesAreRead(t *testing.T) {
	tuning := Read(params.Of("coll_allgather_rules", " Ring : Bytes = 4k-1MiB :ranks=8, bruck:hosts=2-,auto"))
	var got []string
	for _, rule := range tuning.Rules[coll.Allgather] {
		got = append(got, rule.String())
	}
	if want := []string{"ring:ranks=8:bytes=4096-1048576", "bruck:hosts=2-", "auto"}; !slices.Equal(got, want) || tuning.Err != nil {
		t.Errorf("got %q, %v", got, tuning.Err)
	}
	if tuning.Rules[coll.Allgatherv] != nil {
		t.Error("a v form has rules, though its ranks know no common size")
	}
	if named := Read(params.Of("coll_scan_rules", "linear", "coll_scan_algorithm", "recursive_doubling")); named.Rules[coll.Scan] != nil {
		t.Error("rules stand beside a named algorithm")
	}
	for text, want := range map[string]string{
		"ring": "binomial", "ranks=2": "must begin with an algorithm", "binomial:size=4": "no condition", "binomial:ranks=2:ranks=3": "repeated",
		"binomial:bytes=9-1": "rising range", "binomial:bytes=": "rising range", "binomial:hosts=-2": "rising range",
	} {
		err := Read(params.Of("coll_bcast_rules", text)).Err
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "coll_bcast_rules") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestTheFirstRuleHoldsOverTheRangeThatIsGiven(t *testing.T) {
	const sizes = 20
	r, shape := rand.New(rand.NewPCG(3, 4)), coll.Shape{Kind: coll.Bcast, Ranks: 3, Hosts: []int{0, 1, 1}}
	within := func(n int) Range {
		a, b := r.IntN(n), r.IntN(n)
		return Range{min(a, b), max(a, b)}
	}
	for range 2000 {
		var tuning Tuning
		for i := range r.IntN(6) {
			tuning.Rules[coll.Bcast] = append(tuning.Rules[coll.Bcast], Rule{string(rune('a' + i)), within(6), within(5), within(sizes)})
		}
		oracle := func(size int) string {
			for _, rule := range tuning.Rules[coll.Bcast] {
				if rule.Ranks.holds(3) && rule.Hosts.holds(2) && rule.Bytes.holds(size) {
					return rule.Algorithm
				}
			}
			return ""
		}
		size := r.IntN(sizes)
		got, same := tuning.Ruled(shape, size)
		for other := same.Least; other <= min(same.Most, sizes); other++ {
			if got != oracle(other) || !same.holds(size) {
				t.Fatalf("%v: size %d gives %q over %v, and %d should give %q", tuning.Rules[coll.Bcast], size, got, same, other, oracle(other))
			}
		}
	}
}
