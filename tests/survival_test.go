package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func survival(t *testing.T, ranks int, flags, scene string, victim int) jobtest.Result {
	t.Helper()
	argv := append([]string{jobtest.Mcarun(t), "-n", fmt.Sprint(ranks)}, strings.Fields(flags)...)
	argv = append(argv, jobtest.Build(t, "./testdata/survival"), scene, fmt.Sprint(victim))
	return jobtest.Job{Argv: argv, Dir: t.TempDir()}.Run(t)
}

const (
	withFT  = "--with-ft ulfm"
	overTCP = " --mca btl self,tcp --mca btl_tcp_if_include lo"
)

func TestSurvivorsGoOn(t *testing.T) {
	t.Parallel()
	for _, scene := range []string{"messages", "collectives", "agree", "intercomm", "window", "file"} {
		for _, c := range []struct {
			flags         string
			ranks, victim int
		}{{withFT, 4, 0}, {withFT, 10, 9}, {withFT + overTCP, 5, 0}, {withFT + overTCP, 4, 2}} {
			t.Run(fmt.Sprint(scene, c), func(t *testing.T) {
				r := survival(t, c.ranks, c.flags, scene, c.victim)
				if r.Status != 0 || r.Stdout != strings.Repeat("ok\n", c.ranks-1) ||
					!strings.HasPrefix(r.Stderr, fmt.Sprint("mcarun: rank ", c.victim)) || strings.Count(r.Stderr, "\n") != 1 {
					t.Errorf("want one death, and a success: %v", r)
				}
			})
		}
	}
}

func TestRevokeEndsEveryOperation(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"", withFT + overTCP} {
		if out := survival(t, 6, flags, "revoke", 3).Succeeded(t); out != strings.Repeat("ok\n", 6) {
			t.Errorf("with %q, got %q", flags, out)
		}
	}
}

func TestABrokenLinkCostsOneRank(t *testing.T) {
	t.Parallel()
	r := survival(t, 4, withFT+overTCP, "cut", 1)
	if r.Status != 0 || r.Stdout != "ok\nok\nok\n" || !strings.Contains(r.Stderr, "another rank could not reach it") || strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("want one rank killed, and a success: %v", r)
	}
}

func TestWhatCannotSurviveSaysSo(t *testing.T) {
	t.Parallel()
	survival(t, 3, "", "agree", 1).Failed(t, "rank 1")
	survival(t, 3, withFT, "all", 0).Failed(t, "no rank survived", "killed by signal 9")
	survival(t, 3, withFT, "shmem", 1).Failed(t, "OpenSHMEM cannot outlive a PE")
	path := jobtest.Install(t, "plugins/mca_pml_ob1")
	survival(t, 2, withFT+" --mca pml_ob1_placement plugin --mca mca_base_component_path "+path, "agree", 0).Failed(t, "--with-ft", "cannot outlive a rank")
	path = jobtest.Install(t, "plugins/mca_btl_ugni")
	survival(t, 2, withFT+" --mca btl self,ugni --mca mca_base_component_path "+path, "agree", 0).Failed(t, "btl/ugni cannot outlive a rank")
}
