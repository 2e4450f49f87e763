package main

import (
	"strconv"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestLifetimes(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/lifetimes.c")
	expect(t, in.run(t, 1, program, "0", ":", "-n", "2", program, "1"), "ok\n")
	expect(t, jobtest.Run(t, program, "0"), "ok\n")
}

func TestTimeGrowsWithTheCountOfObjects(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/growth.c")
	for kind, ranks := range map[string]int{"blocks": 1, "memory": 1, "attributes": 1, "hints": 1, "teams": 1, "idups": 2, "scattered": 2} {
		t.Run(kind, func(t *testing.T) {
			argv := []string{in.path("bin/mcarun"), "-n", strconv.Itoa(ranks), program, kind}
			// Beside other work, each of 64,000 collectives can take a time slice.
			expect(t, jobtest.Job{Argv: argv, Timeout: 10 * time.Minute}.Run(t), "ok\n")
		})
	}
}
