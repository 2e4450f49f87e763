package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestEverySampleIsCountedOnce(t *testing.T) {
	mcarun, histogram := jobtest.Mcarun(t), jobtest.Build(t, "examples/histogram")
	alone := jobtest.Run(t, mcarun, "-n", "1", histogram, "-samples", "1234567").Succeeded(t)
	total := 0
	for line := range strings.Lines(alone) {
		var n int
		if _, err := fmt.Sscanf(line, "%d heads: %d", new(int), &n); err != nil {
			t.Fatal(err)
		}
		total += n
	}
	together := jobtest.Run(t, mcarun, "-n", "3", histogram, "-samples", "1234567").Succeeded(t)
	if total != 1234567 || together != alone {
		t.Errorf("one rank counted %d:\n%sand three:\n%s", total, alone, together)
	}
}
