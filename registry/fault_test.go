package registry_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	_ "github.com/gomca/gomca/internal/runtime/frameworks" // for Load
	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// hasty spares the tests most of the wait for a plugin that hangs.
const hasty = "mca_base_plugin_timeout=250ms "

func TestABadPluginIsSkippedUnlessAskedFor(t *testing.T) {
	script := func(body string) func(*site, string) { return func(s *site, file string) { s.script(file, body) } }
	withMode := func(mode os.FileMode) func(*site, string) {
		return func(s *site, file string) { s.check(os.Chmod(s.script(file, "exit"), mode)) }
	}
	fixture := func(s *site, file string) { s.add(file) }
	for name, c := range map[string]struct {
		install func(s *site, file string)
		want    string
	}{
		"plain":    {withMode(0o644), "it is not executable; run chmod +x"},
		"writable": {withMode(0o757), "is world-writable"},
		"opendir":  {func(s *site, file string) { s.add(file).check(os.Chmod(s.bin, 0o777|os.ModeSticky)) }, "/bin is world-writable"},
		"dangling": {func(s *site, file string) { s.check(os.Symlink("nowhere", s.path(file))) }, "no such file"},
		"foreign":  {func(s *site, file string) { s.check(os.WriteFile(s.path(file), []byte("\x7fELF?"), 0o755)) }, "exec format error"},
		"exits":    {script("echo libfoo.so: not found >&2; exit 127"), "libfoo.so: not found"},
		"silent":   {script("sleep 100"), "did not finish its handshake within 250ms (see mca_base_plugin_timeout)"},
		"spins":    {script("while :; do :; done"), "did not finish its handshake"},
		"babbles":  {script("while :; do echo chatter; sleep 0.01; done"), "chatter"},
		"forks":    {script("sleep 100 & exit 3"), "exited with status 3"},
		"deaf":     {script("echo '1|1|unix|/nowhere|grpc'; sleep 100"), "plugin "},
		"netrpc":   {script("echo '1|1|unix|/nowhere|netrpc'; sleep 100"), "gave the handshake 1|1|unix|/nowhere|netrpc, and not 1|1|unix|SOCKET|grpc"},
		"stale":    {fixture, "speaks version 99 of the protocol, and gomca " + mca.Version + " speaks version 1"},
		"oldring":  {fixture, "version 99 of the ring layout"},
		"misnamed": {fixture, "its file must be called mca_btl_packets"},
	} {
		t.Run(name, func(t *testing.T) {
			s := install(t)
			path := s.path("mca_btl_" + name)
			c.install(s, "mca_btl_"+name)
			r := s.run(hasty+"mca_base_report=1", "barrier")
			said(t, r, `btl/`+name+` +lost: plugin `+path, `sm +linked`)
			if !strings.Contains(r.Stderr, c.want) {
				t.Errorf("the report does not say %q: %v", c.want, r)
			}
			s.run(hasty+"btl=sm,"+name).Failed(t, "asks for btl/"+name, path, c.want)
		})
	}
}

func TestASilentPluginCostsAJobOneTimeout(t *testing.T) {
	s := install(t)
	starts := s.path("starts")
	s.script("mca_btl_silent", "echo >> "+starts+"; sleep 100")
	r := s.run("-n 3", "barrier")
	if log, _ := os.ReadFile(starts); r.Succeeded(t) != "" || len(log) != 1 || r.Elapsed > 10*time.Second {
		t.Errorf("started %d times: %v", len(log), r)
	}
}

func TestNoiseBeforeTheHandshakeIsTolerated(t *testing.T) {
	s := install(t)
	s.script("mca_btl_sm", "echo 'UCX WARN a|b'; echo oh >&2; printf 'no newline'; exec "+jobtest.Build(t, "plugins/mca_btl_sm"))
	s.report("btl=sm", barrier, `\Agomca: components`, `sm +handover`)
}

func TestALinkedCopyStandsInForAPluginThatDiesAsItOpens(t *testing.T) {
	s := install(t).add("mca_btl_sm")
	s.report("", barrier, `sm +linked .*skipped: plugin .*mca_btl_sm exited with status 7`)
	s.run("btl=sm").Failed(t, "--mca btl sm asks for btl/sm", "exited with status 7")
	s.run("btl_sm_placement=plugin").Failed(t, "exited with status 7")
}

func TestAPluginThatFailsInUseEndsTheJob(t *testing.T) {
	s := install(t, ours...).add("mca_btl_packets")
	jobs := map[*jobtest.Running][]string{} // all at once, since most only sleep
	for args, want := range map[string][]string{
		"open_hang":                      {"did not finish Open", "about to hang"},
		"start_hang":                     {"did not finish Start"},
		"dial_hang":                      {"did not finish Dial"},
		"hang":                           {"mca_btl_packets failed: it hangs", "plugin_hung"},
		"panic":                          {"mca_btl_packets exited with status 2; its last output:\n    panic: the tenth frame"},
		"panic pml_ob1_placement=plugin": {"mca_btl_packets exited with status 2"},
	} {
		jobs[s.job(hasty+"btl=packets btl_packets_fault="+args, "answer", "forever").Start(t)] = want
	}
	for job, want := range jobs {
		job.Wait().Failed(t, append(want, "mcarun: rank 1 ", s.path("mca_btl_packets"))...)
	}
}

func TestNonsenseInARingIsCaught(t *testing.T) {
	s := install(t).add("mca_pml_babble")
	r := s.run("pml=babble", "forever")
	r.Failed(t, s.path("mca_pml_babble"), "protocol violation")
	if strings.Contains(r.Stderr, "panic") {
		t.Error(r)
	}
}

func TestAKilledPluginEndsTheJob(t *testing.T) {
	for name, args := range map[string]string{
		"mca_pml_ob1": "mca_base_placement=plugin btl=sm", "mca_btl_tcp": "btl=tcp", "mca_btl_packets": "btl=packets",
	} {
		for _, step := range []string{"forever", "input"} {
			t.Run(name+"/"+step, func(t *testing.T) {
				s := install(t, ours...).add("mca_btl_packets")
				job, release := s.idle(args, step)
				if step == "forever" {
					release()
					time.Sleep(50 * time.Millisecond)
				}
				job.SignalProcess(plugins(job, name)[0], syscall.SIGKILL)
				job.Wait().Failed(t, "aborted the job", "plugin "+s.path(name)+" was killed by signal 9")
			})
		}
	}
}

func TestPluginsDieWithTheirRank(t *testing.T) {
	s := install(t, ours...)
	// The wrapper's child ignores its lifeline, and holds the plugin's output open.
	s.script("wrapped/mca_pml_ob1", "sleep 100 & "+s.path("mca_pml_ob1"))
	job := jobtest.Job{Argv: []string{s.fixture, "ready", "forever"}}
	job.Env = append(s.env, "OMPI_MCA_pml_ob1_placement=plugin", "OMPI_MCA_mca_base_component_path="+s.path("wrapped"))
	running := job.Start(t)
	running.Await("ready", 1)
	if n := len(running.Processes()); n != 4 {
		t.Errorf("the job has %d processes, want the rank, the wrapper and its two", n)
	}
	running.Signal(syscall.SIGKILL)
	running.Wait() // checks what is left
}

func TestAStoppedOrInterruptedPluginIsNotDead(t *testing.T) {
	s := install(t, ours...)
	job, release := s.idle(hasty+"mca_base_placement=plugin", "traffic")
	pid := plugins(job, "mca_pml_ob1")[0]
	job.SignalProcess(pid, syscall.SIGINT)
	job.SignalProcess(pid, syscall.SIGSTOP)
	release()
	time.Sleep(3 * time.Second) // longer than a hang may last
	job.SignalProcess(pid, syscall.SIGCONT)
	job.Wait().Succeeded(t)
}

func TestAPluginGetsNoInputAndNoLauncher(t *testing.T) {
	s := install(t).add("mca_btl_packets")
	job := s.job("btl_packets_tell=x", "launcher")
	job.Stdin = strings.NewReader("for rank 0")
	r := job.Run(t)
	said(t, r, `(?s)(input /dev/null, PMI_RANK=\n.*){2}`, `has socket:`)
	sockets := strings.Fields(r.Stdout)
	if len(sockets) != 2 || strings.Contains(r.Stderr, sockets[0]) || strings.Contains(r.Stderr, sockets[1]) {
		t.Errorf("want the launcher's sockets in no plugin, got %v", r)
	}
}

// Whenever a job is killed, it can leave behind only what it has made.
func TestStartingPluginsMakesNoFile(t *testing.T) {
	s := install(t, ours...)
	dir, err := os.MkdirTemp("", "tmp") // short enough for a socket
	s.check(err)
	defer os.RemoveAll(dir)
	untouched := time.Unix(1e9, 0)
	s.check(os.Chtimes(dir, untouched, untouched))
	s.env = append(s.env, "TMPDIR="+dir)
	s.run("mca_base_placement=plugin", "barrier").Succeeded(t)
	if info, err := os.Stat(dir); err != nil || !info.ModTime().Equal(untouched) {
		t.Errorf("the temporary directory was changed: %v", err)
	}
}

func TestAPluginRunByHandSaysWhatItIs(t *testing.T) {
	jobtest.Run(t, jobtest.Build(t, "plugins/mca_btl_sm")).Failed(t, "the gomca plugin btl/sm", "mca_base_component_path")
}

func TestErrorsCrossWholeAndNothingLeaks(t *testing.T) {
	path := t.TempDir() + "/mca_btl_packets"
	if err := os.Symlink(jobtest.Build(t, "./testdata/fixture"), path); err != nil {
		t.Fatal(err)
	}
	loaded, err := registry.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	open := func(fault string) (btl.Module, error) {
		values := params.Of("btl_packets_fault", fault).Scope("btl_packets")
		return loaded.(btl.Component).Open(btl.Env{Rank: 1, Size: 2, Params: values, Log: hclog.NewNullLogger()})
	}
	descriptors := func() int { all, _ := os.ReadDir("/proc/self/fd"); return len(all) }
	before := descriptors()
	for range 3 {
		if _, err := open("open_error"); !errors.Is(err, errkey.PluginStart) || !errors.Is(err, syscall.EBUSY) {
			t.Fatalf("got %+v", err)
		}
		m, err := open("none")
		if err != nil || fmt.Sprint(m) != "a packet socket" || m.Close() != nil {
			t.Fatalf("got %v, %v", m, err)
		}
	}
	for deadline := time.Now().Add(10 * time.Second); descriptors() > before; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d descriptors have become %d", before, descriptors())
		}
	}
}
