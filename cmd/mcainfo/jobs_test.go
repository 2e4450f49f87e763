package main

import (
	"strings"
	"testing"
)

// These tests follow a setting from where a user puts it into a running job.

func TestMistypedNameDrawsOneWarning(t *testing.T) {
	s := newSite(t)
	warnsOnce := func(line, origin string) {
		t.Helper()
		stderr := s.reports(line, "btl_tpc_if_include ("+origin+")", "did you mean btl_tcp_if_include?")
		if strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: want one line, got:\n%s", line, stderr)
		}
	}
	warnsOnce("mcarun -n 3 --mca btl_tpc_if_include lo hello", "command line")
	warnsOnce("OMPI_MCA_btl_tpc_if_include=lo mcarun -n 3 hello", "environment")
	warnsOnce("hello --mca btl_tpc_if_include lo", "command line")
	path := s.write(userFile, "\nbtl_tpc_if_include = lo\n")
	warnsOnce("mcarun -n 3 hello", "file "+path+":2")
	warnsOnce("hello", "file "+path+":2")
	warnsOnce("mcainfo", "file "+path+":2")
	s.run("mcarun -n 2 --mca mca_base_strict on hello").Failed(t, "mca_base_strict", "btl_tpc_if_include")
}

func TestUnusedComponentsAreSilent(t *testing.T) {
	s := newSite(t)
	s.prints("mcarun -n 2 hello", "rank 1") // btl/probe declines
	s.prints("mcarun -n 2 --mca btl ^probe,openib --mca btl_probe_colour blue --mca btl_tcp_if_include lo hello", "rank 1")
	s.prints("mcarun -n 2 --mca btl self,vader --mca btl_vader_exclusivity 65536 --mca btl_probe_colour blue hello", "rank 1")
}

func TestBadSettingStopsTheJobBeforeAnyRank(t *testing.T) {
	s := newSite(t)
	tune := s.write("tune", "btl = self,sm\r\nbtl_sm_eager_limit 4k\r\n")
	for flags, texts := range map[string][]string{
		"--mca btl_sm_eager_limit abc":  {`"abc"`, "btl_sm_eager_limit", "command line", "a size in bytes"},
		"--mca btl_vader_fbox_size 12x": {`"12x"`, "btl_vader_fbox_size"},
		"--mca pml_ob1_priority 101":    {`"101"`, "from 0 to 100"},
		"--mca btl_probe_colour pink":   {`"pink"`, "red, green, blue"},
		"--mca btl sm,^tcp":             {"^ may stand only at the start"},
		"--mca btl self,openib":         {`"openib"`, "self, probe, sm"},
		"--tune tune":                   {tune + ":2", "name = value"},
		"--tune missing":                {"missing", "does not exist"},
	} {
		result := s.run("mcarun -n 2 " + flags + " echo started")
		result.Failed(t, texts...)
		if result.Stdout != "" {
			t.Errorf("%s: a rank started", flags)
		}
		s.run("mcainfo "+flags).Failed(t, texts...)
	}
}

func TestEverySourceReachesRanksAndPlugins(t *testing.T) {
	s := newSite(t)
	const quiet = "--mca mca_base_report 1 --mca mca_base_suppress_override_warning 1 "
	env, flags := "", ""
	expect := func(colour, origin string) {
		t.Helper()
		s.reports(env+"mcarun -n 2 "+quiet+flags+"hello", "the plugin has "+colour+" from "+origin)
		s.reports(env+"mcarun -n 2 --mca mca_base_placement linked "+quiet+flags+"mca_btl_probe rank", "the rank has "+colour+" from "+origin)
		if !strings.Contains(flags, "--tune") {
			s.reports(env+"hello --mca btl_self_priority 1 "+quiet+flags, "the plugin has "+colour+" from "+origin)
		}
	}
	// Each step adds a stronger source.
	expect("red", "default")
	expect("green", "file "+s.write(siteFile, "btl_probe_colour = green")+":1")
	expect("blue", "file "+s.write(userFile, "\ufeff# mine\r\nOMPI_MCA_btl_probe_colour = \"blue\" # really\r\nbtl_sm_eager_limit=4k")+":2")
	flags = "--tune tune "
	expect("green", "tune file "+s.write("tune", "-mca btl_probe_colour green\n")+":1")
	env = "OMPI_MCA_btl_probe_colour=Blue "
	expect("blue", "environment")
	flags += "--mca btl_probe_colour green "
	expect("green", "command line")
	s.prints(env+"mcainfo --changed "+flags,
		`parameter "btl_probe_colour" (current value: "green", data source: command line`,
		`Overrides: btl_probe_colour = "Blue" (environment)`, `"green" (tune file `, userFile+":2)", siteFile+":1)", userFile+" (read)", overrideFile+" (absent)")
	expect("red", "override file "+s.write(overrideFile, "btl_probe_colour = red")+":1")
	s.reports("mcarun -n 2 "+flags+"hello", "is ignored: the site fixes")

	s.remove(overrideFile)
	env, flags = "OMPI_MCA_mca_base_param_files=other ", ""
	expect("green", "file "+s.write("other", "export OMPI_MCA_btl_probe_colour=green")+":1")
}

func TestFlagBeatsABadEnvironment(t *testing.T) {
	newSite(t).prints("OMPI_MCA_btl=bogus mcarun -n 2 --mca btl self,sm hello", "rank 1")
}

func TestSiteCanLockThePluginPath(t *testing.T) {
	s := newSite(t)
	s.write(overrideFile, "mca_base_component_path = "+s.prefix+"/etc\n")
	s.run("mcarun -n 2 --mca mca_base_component_path "+s.bin+" --mca btl self,sm,probe hello").Failed(t, `no btl component "probe"`, "the site fixes")
}

func TestReportSaysWhatCarriesTheTraffic(t *testing.T) {
	s := newSite(t)
	for list, lines := range map[string][]string{
		"^probe":   {"btl/sm linked serves rank 1", "btl/tcp lost: not opened", "btl/probe lost: excluded by --mca btl ^probe"},
		"self,tcp": {"btl/tcp linked serves rank 1, over lo", "btl/sm lost: excluded by --mca btl self,tcp", "pml/ob1 linked"},
	} {
		line := "mcarun -n 2 --mca mca_base_report 1 --mca btl_tcp_if_include lo --mca btl " + list + " hello"
		report := strings.Join(strings.Fields(s.reports(line)), " ")
		s.holds(line, report, lines...)
		if strings.Count(report, "pml/ob1") != 1 {
			t.Errorf("want one report, got %s", report)
		}
	}
}

func TestForcedComponentFailsWithItsCause(t *testing.T) {
	newSite(t).run("mcarun -n 2 --mca btl self,sm,probe hello").Failed(t, "btl/probe", "the plugin has red from default")
}

func TestRanksWithNoBTLInCommon(t *testing.T) {
	newSite(t).run("mcarun -n 1 env OMPI_MCA_btl=self,sm hello : -n 1 env OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo hello").
		Failed(t, "rank 0", "rank 1", "cannot reach", "sm", "tcp")
}

func TestRanksWithDifferentPMLs(t *testing.T) {
	newSite(t).run("mcarun -n 1 hello : -n 1 env OMPI_MCA_pml=twin mca_btl_probe rank").Failed(t, "rank 0", "ob1", "rank 1", "twin")
}
