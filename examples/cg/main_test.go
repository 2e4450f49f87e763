package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestItFindsTheSolutionOnAnyGrid(t *testing.T) {
	mcarun, cg := jobtest.Mcarun(t), jobtest.Build(t, "examples/cg")
	for _, ranks := range []string{"1", "6"} {
		out := jobtest.Run(t, mcarun, "-n", ranks, cg, "-size", "31").Succeeded(t)
		_, last, _ := strings.Cut(out, "the largest error is ")
		var worst float64
		if _, err := fmt.Sscan(last, &worst); err != nil || !(worst < 1e-8) {
			t.Errorf("%s ranks: %s", ranks, out)
		}
	}
	jobtest.Run(t, mcarun, "-n", "3", cg, "-size", "2").Failed(t, "-size from 3")
}
