package tests

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// public returns a directory that every user can read, with mcarun, the plugins
// and the scenarios.
func public(t *testing.T) string {
	dir, err := os.MkdirTemp("", "public")
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(dir) })
		err = os.Chmod(dir, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Dir(jobtest.Mcarun(t, allPlugins...)) + "/*")
	jobtest.Run(t, slices.Concat([]string{"cp", jobtest.Build(t, "./testdata/scenario")}, files, []string{dir})...).Succeeded(t)
	return dir
}

// asNobody is the start of a command for a user who has no other process, no
// name and no home.
func asNobody(t *testing.T) []string {
	if os.Getuid() != 0 {
		jobtest.Skip(t, "needs root, to become another user")
	}
	id := fmt.Sprint(40_000 + rand.IntN(20_000))
	return []string{"setpriv", "--reuid", id, "--regid", id, "--clear-groups"}
}

func TestAJobNeedsNoRightsAndNoHome(t *testing.T) {
	t.Parallel()
	dir, closed := public(t), t.TempDir()
	if err := os.Chmod(closed, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, home := range []string{"-u HOME", "HOME=" + closed} {
		argv := strings.Fields("env -u XDG_CONFIG_HOME -u XDG_DATA_HOME -u XDG_CACHE_HOME " + home + " ./mcarun -n 3 --mca mca_base_placement plugin ./scenario exchange")
		if os.Getuid() == 0 {
			argv = append(asNobody(t), argv...)
		}
		if out := (jobtest.Job{Argv: argv, Dir: dir}).Run(t).Succeeded(t); out != sumOfRanks(3) {
			t.Errorf("got %q", out)
		}
	}
}

func TestTightLimitsAreNamed(t *testing.T) {
	t.Parallel()
	dir := public(t)
	for _, c := range []struct{ limit, job, names string }{
		{"--nofile=20", "-n 4 ./scenario exchange", "ulimit -n"},
		{"--nofile=32", "-n 4 ./scenario exchange", "ulimit -n"},
		{"--nofile=30", "-n 2 --mca mca_base_placement plugin ./scenario puts 1", "ulimit -n"},
		{"--nofile=4096", "-n 1000000 ./scenario exchange", "ulimit -n"},
		{"--nproc=40", "-n 16 ./scenario exchange", "ulimit -u"},
		{"--nproc=24", "-n 2 --mca mca_base_placement plugin ./scenario exchange", "ulimit -u"},
		{"--as=4000000000", "-n 2 -x SHMEM_SYMMETRIC_SIZE=4G ./scenario puts 1", "ulimit -v"},
		{"--as=4000000000", "-n 2 ./scenario huge", "ulimit -v"},
		{"--data=1000000000", "-n 2 ./scenario huge", "ulimit -d"},
		{"--fsize=100000", "-n 2 ./scenario exchange", "ulimit -f"},
	} {
		t.Run(c.limit+" "+c.job, func(t *testing.T) {
			argv := slices.Concat([]string{"prlimit", c.limit, "./mcarun"}, strings.Fields(c.job))
			if c.names == "ulimit -u" { // which counts all of a user's threads, and none of root's
				argv = append(asNobody(t), argv...)
			}
			jobtest.Job{Argv: argv, Dir: dir}.Run(t).Failed(t, c.names)
		})
	}
}

func TestAMessageTooLongToCopyIsRefused(t *testing.T) {
	scenario(t, 1, "--", "uncopiable").Run(t).Succeeded(t)
}

func TestTooManyRanksAreRefused(t *testing.T) {
	scenario(t, 1<<20+1, "--", "exchange").Run(t).Failed(t, "from 0 to 1048576")
}

func TestAHugeHostfileIsRefused(t *testing.T) {
	hostfile := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(hostfile, []byte(strings.Repeat("#\n", 8<<20+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario(t, 1, "--hostfile", hostfile, "--", "exchange").Run(t).Failed(t, hostfile, "16 MiB")
}

func TestAFullDiskUnderTheOutputFiles(t *testing.T) {
	t.Parallel()
	h := cluster.New(t, 1).Hosts[0]
	h.Shell("mkdir /run/small; mount -n -t tmpfs -o size=64k small /run/small")
	h.Job(scenario(t, 2, "--output-filename", "/run/small:nocopy", "yes").Argv...).Run(t).Failed(t, "/run/small/1/rank.", "no space left")
}

// The job is held inside Init, where the most sockets listen. Its host has a
// network namespace of its own, so every socket there is the job's.
func TestAnotherUserCannotAttach(t *testing.T) {
	t.Parallel()
	h, dir := cluster.New(t, 1).Hosts[0], public(t)
	const late = `until [ -e "$0/go" ]; do sleep 0.02; done; exec "$0/scenario" exchange`
	running := h.Job(dir+"/mcarun", "--mca", "mca_base_placement", "plugin", "-n", "1", dir+"/scenario", "exchange", ":", "-n", "1", "sh", "-c", late, dir).Start(t)
	var targets []string
	for limit := time.Now().Add(20 * time.Second); !strings.Contains(fmt.Sprint(targets), "unixpacket:"); time.Sleep(20 * time.Millisecond) {
		targets = nil
		if time.Now().After(limit) {
			t.Fatal("btl/sm does not listen")
		}
		for line := range strings.Lines(h.Shell("ss -Hlx")) {
			fields := strings.Fields(line)
			targets = append(targets, map[string]string{"u_str": "unix:", "u_seq": "unixpacket:"}[fields[0]]+fields[4])
		}
	}
	// The sm socket is not served until every rank has come, so its visit spans that.
	var early, spanning []string
	for _, target := range targets {
		if strings.HasPrefix(target, "unix:") {
			early = append(early, target)
		} else {
			spanning = append(spanning, target)
		}
	}
	for _, pid := range running.Processes() {
		if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); strings.HasPrefix(program, dir) {
			early = append(early, fmt.Sprint("pid:", pid))
		}
	}
	visit := func(user, targets []string) *jobtest.Running {
		return h.Job(slices.Concat(user, []string{dir + "/scenario", "visit"}, targets)...).Start(t)
	}
	if out := visit(nil, early).Wait().Succeeded(t); strings.Count(out, "open") != len(early) || len(early) < 4 {
		t.Fatalf("the job's owner should get in everywhere:\n%s", out)
	}
	stranger := visit(asNobody(t), append(early, spanning...))
	stranger.Await("\n", len(early))
	time.Sleep(50 * time.Millisecond)
	jobtest.Run(t, "touch", dir+"/go").Succeeded(t)
	if out := stranger.Wait().Succeeded(t); strings.Count(out, "shut") != len(early)+len(spanning) {
		t.Errorf("another user got in:\n%s", out)
	}
	if out := running.Wait().Succeeded(t); out != sumOfRanks(2) {
		t.Errorf("got %q", out)
	}
}

func TestAnotherUserCannotOpenARunningJobsMemory(t *testing.T) {
	t.Parallel()
	dir := public(t)
	running := jobtest.Job{Argv: []string{dir + "/mcarun", "-n", "2", dir + "/scenario", "flag"}}.Start(t)
	running.Await("ready", 2)
	argv := append(asNobody(t), dir+"/scenario", "visit")
	for _, pid := range running.Processes() {
		argv = append(argv, fmt.Sprint("pid:", pid))
	}
	if out := jobtest.Run(t, argv...).Succeeded(t); strings.Count(out, "shut") < 3 || strings.Contains(out, "open") {
		t.Errorf("got\n%s", out)
	}
	running.Signal(syscall.SIGTERM)
	running.Wait()
}
