package tests

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/tests/testdata/files"
)

// startRanks starts each rank of a job by itself, with a directory for their launcher.
func startRanks(t *testing.T, size int, supervised bool, scenario string, env ...string) []*jobtest.Running {
	program, dir := jobtest.Build(t, "./testdata/files/job"), t.TempDir()
	var ranks []*jobtest.Running
	for rank := range size {
		place := fmt.Sprintf("%s=%d %d %t %q", files.PlaceVariable, rank, size, supervised, dir)
		ranks = append(ranks, jobtest.Job{Argv: []string{program, scenario}, Env: append([]string{place}, env...)}.Start(t))
	}
	return ranks
}

func TestSurvivorsGoOnAfterAPeerIsKilled(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		size       int
		supervised bool
		btls       string
	}{
		"sm":                          {3, true, "self,sm"},
		"sm, more than see the death": {11, true, "self,sm"},
		"tcp":                         {4, true, "self,tcp"},
		"tcp, watching each other":    {4, false, "self,tcp"},
	} {
		t.Run(name, func(t *testing.T) {
			ranks := startRanks(t, c.size, c.supervised, "survive", "OMPI_MCA_btl="+c.btls)
			if result := ranks[0].Wait(); result.Status == 0 || result.Stderr != "" {
				t.Errorf("the victim did not get as far as %v: %v", syscall.SIGKILL, result)
			}
			for _, rank := range ranks[1:] {
				rank.Wait().Succeeded(t)
			}
		})
	}
}

func TestByDefaultAPeersDeathEndsTheRank(t *testing.T) {
	ranks := startRanks(t, 2, true, "die")
	ranks[0].Wait().Failed(t)
	ranks[1].Wait().Failed(t, "lost rank 0")
}

func TestAPMLThatCannotSurviveSaysSo(t *testing.T) {
	path := "OMPI_MCA_mca_base_component_path=" + jobtest.Install(t, "plugins/mca_pml_ob1")
	startRanks(t, 1, true, "survive", path, "OMPI_MCA_pml_ob1_placement=plugin")[0].Wait().Failed(t, "cannot outlive a rank")
}

func TestTheTableOfProcessesGrows(t *testing.T) {
	t.Parallel()
	program := jobtest.Build(t, "./testdata/files/job")
	for _, c := range []struct{ btl, placement string }{{"sm", "linked"}, {"tcp", "linked"}, {"sm", "auto"}, {"tcp", "auto"}} {
		t.Run(c.btl+" "+c.placement, func(t *testing.T) {
			meeting := t.TempDir()
			start := func(ranks, first string) *jobtest.Running {
				return jobtest.Job{Argv: []string{
					jobtest.Mcarun(t, allPlugins...), "-n", ranks, "--mca", "btl", "self," + c.btl, "--mca", "mca_base_placement", c.placement,
					program, "grow", meeting, first, "5",
				}}.Start(t)
			}
			two, three := start("2", "0"), start("3", "2")
			if out := two.Wait().Succeeded(t); strings.Count(out, "[0 1 2 3 4] btl/"+c.btl) != 2 {
				t.Errorf("the first job has: %s", out)
			}
			if out := three.Wait().Succeeded(t); strings.Count(out, "[3 4 0 1 2] btl/"+c.btl) != 3 {
				t.Errorf("the second job has: %s", out)
			}
		})
	}
}

func TestABootstrapRunsAsAPlugin(t *testing.T) {
	t.Parallel()
	path := "OMPI_MCA_mca_base_component_path=" + jobtest.Install(t, "tests/testdata/files/mca_bootstrap_files")
	for rank, running := range startRanks(t, 2, false, "greet", path) {
		if out := running.Wait().Succeeded(t); out != fmt.Sprint(rank, " of 2 7 99\ndone\n") {
			t.Errorf("got %q", out)
		}
	}
	alone := jobtest.Job{Argv: []string{jobtest.Build(t, "./testdata/files/job"), "greet"}, Env: []string{path, "OMPI_MCA_mca_base_report=1"}}.Run(t)
	if alone.Status != 0 || alone.Stdout != "0 of 1 0 1\ndone\n" || !strings.Contains(alone.Stderr, "there is no directory") {
		t.Errorf("the plugin has not declined in favour of singleton: %v", alone)
	}
}
