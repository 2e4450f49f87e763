package registry_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func (s *site) file(content string) string {
	path := filepath.Join(s.t.TempDir(), "params.conf")
	s.check(os.WriteFile(path, []byte(content), 0o644))
	return path
}

func TestAMistypedNameDrawsOneWarningAJob(t *testing.T) {
	s := install(t, ours...)
	const typo = "btl_tpc_if_include"
	file := s.file(typo + " = lo\n")
	byEnvironment, alone := s.job(""), jobtest.Job{Argv: []string{s.fixture}}
	byEnvironment.Env, alone.Env = append(s.env, "OMPI_MCA_"+typo+"=lo"), []string{"OMPI_MCA_" + typo + "=lo"}
	for _, c := range []struct {
		job    jobtest.Job
		origin string
	}{
		{s.job(typo + "=lo btl=^tcp btl_tcp_sndbuf=1k"), "command line"},
		{s.job("", "--mca", typo, "lo"), "command line"},
		{s.job("mca_base_param_files=" + file), "file " + file + ":1"},
		{byEnvironment, "environment"},
		{alone, "environment"},
	} {
		r := c.job.Run(t)
		said(t, r, `\A[^\n]*`+typo+` \(`+c.origin+`\); did you mean btl_tcp_if_include\?\n\z`)
	}
}

func TestBadSettingsStartNoRank(t *testing.T) {
	s := install(t, ours...).add("mca_btl_packets")
	for args, want := range map[string]string{
		"btl=self,openib":                         `no btl component "openib"; there are: `,
		"btl=a,^b":                                `bad value "a,^b" for btl`,
		"btl_sm_eager_limit=12x":                  `bad value "12x" for btl_sm_eager_limit (command line)`,
		"btl_packets_fault=abc":                   "expected one of none, open_error",
		"btl_packets_falt=none mca_base_strict=1": "did you mean btl_packets_fault?",
	} {
		r := s.run(args, "launcher")
		r.Failed(t, want)
		if r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 {
			t.Errorf("%s: want one line from mcarun, and no rank, got %v", args, r)
		}
	}
	s.env = append(s.env, "OMPI_MCA_btl=bogus")
	s.run("btl=^openib", "barrier").Succeeded(t)
}

func TestAComponentThatOnlyTheProgramHas(t *testing.T) {
	s := install(t)
	s.env = append(s.env, "LINK_PACKETS=1")
	s.run("btl=packets").Failed(t, "add --mca btl_packets_placement linked")
	s.report("btl=packets btl_packets_placement=linked btl_packets_fault=none", barrier, `\Agomca: components`, `packets +linked`)
}

func TestAPluginSeesValuesWithTheirOrigins(t *testing.T) {
	s := install(t).add("mca_btl_packets", "mca_btl_stock")
	file := s.file("# mine\r\nbtl_packets_tell = \"a b\"\r\n")
	said(t, s.run("mca_base_param_files="+file), `told "a b" by file `+file+":2")
	said(t, s.run("--tune "+file), `told "a b" by tune file `+file+":2")
	s.env = append(s.env, "OMPI_MCA_btl_packets_tell=e")
	said(t, s.run("--tune "+file), `told "e" by environment`)
	s.report("btl_packets_tell=f btl_base_verbose=1 btl_stock_window=4k", nil,
		`told "f" by command line`, `btl/packets: a log line: rank=1`, `stock +lost: not available: no device has a window of 4096`)
}

func TestAnAliasSelectsAPlugin(t *testing.T) {
	s := install(t).add("mca_pml_other")
	s.report("", barrier, `other +lost: its priority, 10, does not beat the 20 of ob1`)
	s.report("pml=alias", barrier, `other +relay`)
	s.report("pml_alias_priority=30", barrier, `other +relay`)
}

func TestRanksThatDisagreeFailAtOnce(t *testing.T) {
	s := install(t, ours...).add("mca_pml_other")
	mixed := func(first, second string) jobtest.Result {
		job := s.job("-n 1", strings.Fields(first)...)
		job.Argv = slices.Concat(job.Argv, []string{":", "-n", "1", s.fixture}, strings.Fields(second))
		return job.Run(t)
	}
	mixed("", "--mca pml other").Failed(t, "rank 0 selected the pml [ob1], and rank 1 [other]")
	mixed("--mca btl sm", "--mca btl tcp").Failed(t, "cannot reach rank", "does not have it", "excluded by --mca btl")
	mixed("traffic --mca mca_base_placement linked", "traffic --mca mca_base_placement plugin").Succeeded(t)
}

func TestAFabricWithoutHardware(t *testing.T) {
	s := install(t).add("mca_btl_fabric")
	s.run("", "barrier").Succeeded(t)
	s.report("", nil, `fabric +lost: this host has no device`)
	s.run("btl=fabric,sm").Failed(t, "cannot use btl/fabric", "the library says no")
}
