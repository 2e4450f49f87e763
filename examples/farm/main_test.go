package main

import (
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestItCountsTheSolutions(t *testing.T) {
	mcarun, farm := jobtest.Mcarun(t), jobtest.Build(t, "examples/farm")
	for _, c := range [][3]string{{"1", "8", "92"}, {"4", "10", "724"}, {"3", "2", "0"}} {
		out := jobtest.Run(t, mcarun, "-n", c[0], farm, "-queens", c[1]).Succeeded(t)
		if !strings.HasPrefix(out, c[1]+" queens have "+c[2]+" solutions") {
			t.Errorf("%s ranks: %s", c[0], out)
		}
	}
	jobtest.Run(t, mcarun, "-n", "2", farm, "-queens", "27", "-timeout", "20ms").Failed(t, "gave up after 20ms")
}
