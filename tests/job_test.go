package tests

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

var allPlugins = []string{"mca_btl_self", "mca_btl_sm", "mca_btl_tcp", "mca_pml_ob1", "mca_spml_direct"}

// scenario is a job of that many ranks, with every plugin installed. Args begin
// with mcarun's flags, and "--" stands for the program.
func scenario(t *testing.T, ranks int, args ...string) jobtest.Job {
	argv := []string{jobtest.Mcarun(t, allPlugins...), "-n", strconv.Itoa(ranks)}
	for _, arg := range args {
		if arg == "--" {
			arg = jobtest.Build(t, "./testdata/scenario")
		}
		argv = append(argv, arg)
	}
	return jobtest.Job{Argv: argv, Dir: t.TempDir()}
}

func sumOfRanks(n int) string { return fmt.Sprintln("sum", n*(n-1)/2, "of", n) }

func TestJobSizes(t *testing.T) {
	for _, ranks := range []int{1, 2, 3, 9, 64} {
		for _, procs := range []string{"GOMAXPROCS=1", "GOMAXPROCS=4"} {
			t.Run(fmt.Sprint(ranks, " ranks ", procs), func(t *testing.T) {
				job := scenario(t, ranks, "--", "exchange")
				job.Env = []string{procs}
				if out := job.Run(t).Succeeded(t); out != sumOfRanks(ranks) {
					t.Errorf("got %q", out)
				}
			})
		}
	}
}

func TestAProgramAloneIsAJobOfOne(t *testing.T) {
	if out := jobtest.Run(t, jobtest.Build(t, "./testdata/scenario"), "exchange").Succeeded(t); out != sumOfRanks(1) {
		t.Errorf("got %q", out)
	}
}

func reportLine(t *testing.T, result jobtest.Result, component string) string {
	t.Helper()
	lines := regexp.MustCompile(`(?m)^.*`+component+`\b.*(handover|relay|linked).*$`).FindAllString(result.Stderr, -1)
	if result.Status != 0 || len(lines) != 1 {
		t.Fatalf("want one line for %s: %v", component, result)
	}
	return lines[0]
}

func TestTheDemosRingsComeFromThePlugin(t *testing.T) {
	result := jobtest.Job{
		Argv: []string{jobtest.Mcarun(t, allPlugins...), "-n", "4", "--mca", "mca_base_report", "1", jobtest.Build(t, "examples/heat")},
		Dir:  t.TempDir(),
	}.Run(t)
	if line := reportLine(t, result, "btl/sm"); !strings.Contains(line, "handover") || !strings.Contains(line, "mca_btl_sm") {
		t.Errorf("got %q", line)
	}
}

func TestAStaticProgramRunsWithNoPlugin(t *testing.T) {
	result := jobtest.Job{
		Argv: []string{jobtest.Mcarun(t), "-n", "4", "--mca", "mca_base_report", "1", jobtest.Toolchain{NoCgo: true}.Build(t, "examples/heat")},
		Dir:  t.TempDir(),
	}.Run(t)
	if line := reportLine(t, result, "btl/sm"); !strings.Contains(line, "linked") {
		t.Errorf("got %q", line)
	}
}
