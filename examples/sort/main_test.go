package main

import (
	"fmt"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestItSortsAndBalances(t *testing.T) {
	mcarun, sort := jobtest.Mcarun(t), jobtest.Build(t, "examples/sort")
	for _, c := range []struct{ ranks, keys, limit int }{{1, 100, 100}, {5, 50_001, 11_000}, {4, 2, 2}} {
		out := jobtest.Run(t, mcarun, "-n", fmt.Sprint(c.ranks), sort, "-keys", fmt.Sprint(c.keys)).Succeeded(t)
		var keys, ranks, fullest int
		_, err := fmt.Sscanf(out, "sorted %d keys in %s on %d ranks; the fullest holds %d", &keys, new(string), &ranks, &fullest)
		if err != nil || keys != c.keys || ranks != c.ranks || fullest > c.limit {
			t.Errorf("%+v: %v: %s", c, err, out)
		}
	}
	jobtest.Run(t, mcarun, "-n", "2", sort, "-keys", "-1").Failed(t, "0 -keys or more")
}
