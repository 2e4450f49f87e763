package registry_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestEveryDataPathCarriesTraffic(t *testing.T) {
	const bin = ` .*\(/.*/bin/`
	for name, c := range map[string]struct {
		args, env string
		want      []string
	}{
		"auto":                 {"btl=^packets", "", []string{`ob1 +linked`, `self +linked`, `sm +handover +serves ranks 1-2` + bin + `mca_btl_sm\)`, `tcp +lost: not opened`}},
		"linked":               {"mca_base_placement=linked", "", []string{`ob1 +linked`, `sm +linked`, `packets +lost: its placement is linked`}},
		"plugin":               {"mca_base_placement=plugin btl=^packets", "", []string{`ob1 +relay` + bin + `mca_pml_ob1\)`, `self +handover`, `sm +handover`}},
		"one component":        {"pml_ob1_placement=plugin btl_vader_placement=linked btl=sm", "", []string{`ob1 +relay`, `self +linked`, `sm +linked`}},
		"streams":              {"btl=tcp", "", []string{`ob1 +linked`, `tcp +handover +serves ranks 1-2, over lo `, `sm +lost: excluded by --mca btl tcp`}},
		"forwarded streams":    {"mca_base_placement=plugin btl=tcp", "", []string{`ob1 +relay`, `tcp +handover`}},
		"ports":                {"", "", []string{`ob1 +linked`, `packets +relay +serves ranks 1-2, over a packet socket` + bin, `sm +lost: not opened`}},
		"forwarded ports":      {"mca_base_placement=plugin", "", []string{`ob1 +relay`, `packets +relay`}},
		"linked ports":         {"", "LINK_PACKETS=1", []string{`ob1 +linked`, `packets +linked`}},
		"ports to a pml relay": {"pml_ob1_placement=plugin", "LINK_PACKETS=1", []string{`ob1 +relay`, `packets +linked`}},
	} {
		t.Run(name, func(t *testing.T) {
			s := install(t, ours...).add("mca_btl_packets")
			s.env = append(s.env, strings.Fields(c.env)...)
			s.report("-n 3 pml_ob1_unexpected_limit=0 "+c.args, []string{"traffic", "flood"}, c.want...)
		})
	}
}

func TestRelaysAllocateNothingInTheRank(t *testing.T) {
	s := install(t, ours...).add("mca_btl_packets")
	s.run("pml_ob1_placement=plugin btl=sm", "reuse").Succeeded(t)
	s.run("btl=packets", "reuse").Succeeded(t)
}

func TestAJobOfOneFindsPluginsWithoutALauncher(t *testing.T) {
	s := install(t, ours...)
	job := jobtest.Job{Argv: []string{s.fixture, "traffic", "--mca", "mca_base_placement", "plugin", "--mca", "mca_base_report", "1"}}
	job.Env = append(s.env, "OMPI_MCA_mca_base_component_path="+s.bin)
	said(t, job.Run(t), `ob1 +relay`, `self +handover`)
}

func TestOnlyNeededPluginsRun(t *testing.T) {
	s := install(t, ours...)
	for args, want := range map[string]string{"": "0 0 0", "btl=tcp": "0 2 0", "mca_base_placement=plugin": "0 0 2"} {
		job, release := s.idle(args)
		got := fmt.Sprint(len(plugins(job, "mca_btl_s")), len(plugins(job, "mca_btl_tcp")), len(plugins(job, "mca_pml_ob1")))
		release()
		if got != want {
			t.Errorf("after Init with %q, the processes of self and sm, tcp, and ob1 are %s, want %s", args, got, want)
		}
		job.Wait().Succeeded(t)
	}
}

func TestPluginsThatCannotWinAreNeverStarted(t *testing.T) {
	s := install(t)
	started := filepath.Join(t.TempDir(), "started")
	for _, name := range []string{"mca_btl_excluded", "mca_btl_self", "mca_pml_ob1", "mca_vprotocol_pessimist", "mca_btl_openib.so", "mca_btl_x.la"} {
		s.script(name, "echo $0 >> "+started)
	}
	s.run("btl=^excluded btl_excluded_knob=1", "barrier").Succeeded(t)
	s.run("btl=sm,self", "barrier").Succeeded(t)
	s.run("mca_base_placement=linked", "barrier").Succeeded(t)
	if names, err := os.ReadFile(started); err == nil {
		t.Errorf("started:\n%s", names)
	}
}

func TestAPluginIsDescribedOnceUntilItChanges(t *testing.T) {
	s := install(t)
	starts, cache := filepath.Join(t.TempDir(), "starts"), t.TempDir()
	s.env = append(s.env, "STARTS="+starts, "XDG_CACHE_HOME="+cache)
	program, err := os.ReadFile(s.fixture)
	s.check(err)
	s.check(os.WriteFile(s.path("mca_btl_fabric"), program, 0o755))
	expect := func(total int, after string) {
		t.Helper()
		s.run("-n 3", "barrier").Succeeded(t)
		if log, _ := os.ReadFile(starts); bytes.Count(log, []byte("\n")) != total {
			t.Fatalf("after %s, want %d starts, got:\n%s", after, total, log)
		}
	}
	expect(1, "the first job")
	expect(1, "a second job")
	s.check(os.Chtimes(s.path("mca_btl_fabric"), time.Time{}, time.Now().Add(time.Hour)))
	expect(2, "a change")
	s.check(os.Truncate(filepath.Join(cache, "gomca", "plugins-v1"), 60))
	expect(3, "damage to the cache")
	s.env = append(s.env, "XDG_CACHE_HOME=/proc/nowhere")
	expect(4, "a job with no cache")
}

func TestTheSearchPath(t *testing.T) {
	s := install(t, "mca_btl_sm")
	sm := s.path("mca_btl_sm")
	user := s.script("data/gomca/plugins/mca_btl_sm", "exec "+sm)
	local := s.script("work/mca_btl_sm", "exec "+sm)
	for _, c := range []struct{ args, env, want string }{
		{"", "XDG_DATA_HOME=" + s.path("data"), user},
		{"", "PATH=:.:" + os.Getenv("PATH"), sm},
		{"mca_base_component_path=:/nowhere::SYSTEM_DEFAULT", "A=", sm},
		{"--wdir / mca_base_component_path=.:SYSTEM_DEFAULT", "A=", local},
	} {
		job := s.job("mca_base_report=1 "+c.args, "barrier")
		job.Env, job.Dir = append(job.Env, c.env), s.path("work")
		said(t, job.Run(t), `sm +handover.*\(`+c.want)
	}
	s.report("mca_base_component_path=/nowhere", barrier, `sm +linked`)
	s.run("mca_base_component_path=/nowhere mca_base_placement=plugin").Failed(t, "there is no mca_pml_ob1 in mca_base_component_path (/nowhere)")
	s.run("btl_tcp_placement=plugin").Failed(t, "btl_tcp_placement asks for btl/tcp", "no mca_btl_tcp")
}

func TestAnyTemporaryDirectoryWillDo(t *testing.T) {
	s := install(t, "mca_btl_sm").add("mca_btl_stock")
	long, spaced := filepath.Join(t.TempDir(), strings.Repeat("x", 200)), filepath.Join(t.TempDir(), "a b")
	s.check(os.Mkdir(long, 0o700))
	s.check(os.Mkdir(spaced, 0o700))
	for _, dir := range []string{long, spaced, "/nowhere", "/proc/sys"} {
		s.env = append(s.env, "TMPDIR="+dir)
		s.report("", barrier, `sm +handover`, `stock +lost: not available`)
	}
	if left, _ := filepath.Glob(filepath.Dir(filepath.Dir(long)) + "/*/[xa]*/*"); len(left) > 0 {
		t.Error("left behind:", left)
	}
}

func TestIdleRelaysUseNoCPU(t *testing.T) {
	s := install(t, ours...).add("mca_btl_packets")
	job, release := s.idle("mca_base_placement=plugin", "traffic")
	used := func() (total time.Duration) {
		for _, pid := range job.Processes() {
			threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
			for _, thread := range threads {
				var ran time.Duration
				stat, _ := os.ReadFile(thread)
				_, _ = fmt.Sscan(string(stat), &ran)
				total += ran
			}
		}
		return total
	}
	time.Sleep(200 * time.Millisecond)
	const limit = 20 * time.Millisecond
	least := time.Second
	// On a busy machine each wake-up costs more, so there are several tries.
	for try := 0; try < 20 && least > limit; try++ {
		before := used()
		time.Sleep(time.Second)
		least = min(least, used()-before)
	}
	if least > limit {
		t.Errorf("two idle ranks and their relays used %v of CPU or more in each second", least)
	}
	release()
	job.Wait().Succeeded(t)
}

func TestAPluginMayUseGoPluginsOwnServe(t *testing.T) {
	s := install(t).add("mca_btl_served")
	sockets, err := os.MkdirTemp("", "tmp") // short enough for a socket
	s.check(err)
	defer os.RemoveAll(sockets)
	s.env = append(s.env, "TMPDIR="+sockets)
	s.report("-n 3 btl=served", []string{"traffic"}, `served +handover +serves ranks 1-2`, "served opens on rank 2")

	job, _ := s.idle("btl=served")
	job.SignalProcess(plugins(job, "mca_btl_served")[0], syscall.SIGKILL)
	job.Wait().Failed(t, "mca_btl_served was killed by signal 9")
	if left, _ := os.ReadDir(sockets); len(left) > 0 {
		t.Error("left behind:", left)
	}
}

func TestAPluginOfAnUnknownFrameworkIsReported(t *testing.T) {
	s := install(t)
	path := s.script("mca_blt_sm", "exit")
	s.check(os.WriteFile(s.path("mca_notes_old"), nil, 0o644))
	want := "plugin " + path + ` is refused: gomca .* has no framework "blt"; there are: .*btl, `
	s.report("", barrier, "blt/sm +lost: "+want)
	s.run("", "barrier").Succeeded(t)

	mcainfo := jobtest.Build(t, "cmd/mcainfo")
	failed := jobtest.Run(t, mcainfo, "--show-failed", "--mca", "mca_base_component_path", s.bin).Succeeded(t)
	if !regexp.MustCompile(`\A *Failed plugin: blt/sm: ` + want + `.*\n\z`).MatchString(failed) {
		t.Errorf("mcainfo --show-failed printed:\n%s", failed)
	}
}
