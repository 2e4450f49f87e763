package observe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
	"github.com/gomca/gomca/internal/tools/jobview"
)

func mcainfo(t *testing.T) string { return jobtest.Build(t, "cmd/mcainfo") }

// await repeats a look until it is as wanted.
func await(t *testing.T, look jobtest.Job, wanted func(text string) bool) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; {
		text := look.Run(t).Succeeded(t)
		if wanted(text) {
			return text
		}
		if time.Now().After(deadline) {
			t.Fatalf("the job stays at\n%s", text)
		}
	}
}

func awaitView(t *testing.T, pid int, wanted func(text string) bool) string {
	t.Helper()
	return await(t, jobtest.Job{Argv: []string{mcainfo(t), "--job", fmt.Sprint(pid)}}, wanted)
}

// hold starts a job of the scene "held", which release lets go on.
func hold(t *testing.T, job jobtest.Job) (running *jobtest.Running, release func()) {
	t.Helper()
	input, feed, err := os.Pipe()
	must(t, err)
	defer input.Close()
	t.Cleanup(func() { feed.Close() })
	job.Stdin, job.Timeout = input, 3*time.Minute
	running = job.Start(t)
	running.Await("held", 1)
	return running, func() {
		must(t, feed.Close())
		running.Wait().Succeeded(t)
	}
}

const waitsForRank0 = "waits for rank 0 in Barrier on world"

func TestARunningJobIsLookedAt(t *testing.T) {
	t.Parallel()
	running, release := hold(t, scene(t, "held", 2))
	text := awaitView(t, running.Pid, func(text string) bool {
		return strings.Contains(text, waitsForRank0) && strings.Contains(text, "in no call, at main.go")
	})
	if !strings.Contains(text, "in mpi.Comm.Barrier at <img src=x onerror=alert(1)>\uFFFD[2J.go:1") || strings.Contains(text, "\x1b") {
		t.Errorf("the view is %q", text)
	}

	var view jobview.View
	await(t, jobtest.Job{Argv: []string{mcainfo(t), "--job", fmt.Sprint(running.Pid), "--json"}}, func(text string) bool {
		view = decode[jobview.View](t, text)
		return view.Ranks[1].Figures != nil
	})
	const sent = 10 * 100_008
	if r := view.Ranks[1]; view.PID != running.Pid || r.Waiting <= 0 || r.Bytes < sent || r.Bytes > sent+10_000 || !slices.Contains(running.Processes(), r.PID) {
		t.Errorf("rank 1 is %+v with %+v", r, r.Figures)
	}

	watch := jobtest.Job{Argv: []string{mcainfo(t), "--watch", "--job", fmt.Sprint(view.Ranks[1].PID)}, Timeout: 3 * time.Minute}.Start(t)
	watch.Await("SENDING", 1)
	release()
	watch.Wait().Succeeded(t)
	jobtest.Run(t, mcainfo(t), "--job", "x").Failed(t, "want the number of a process")
}

// A cluster's host has sockets of its own, so no other job can be found there.
func TestAJobIsLookedAtOnAllItsHostsByItsUserAlone(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.StartShell()
	here := c.Hosts[0]
	here.Job(mcainfo(t), "--job").Run(t).Failed(t, "you have no running job")

	running, release := hold(t, here.Job(scene(t, "held", 2, "--host", "node1,node2", "--profile", filepath.Join(t.TempDir(), "p.html")).Argv...))
	await(t, here.Job(mcainfo(t), "--json", "--job"), func(text string) bool {
		r := decode[jobview.View](t, text).Ranks[1]
		return r.Host == "node2" && slices.Contains(r.Waits, waitsForRank0) && *r.Messages >= 20
	})
	c.Hosts[1].Job(mcainfo(t), "--job", fmt.Sprint(running.Pid)).Run(t).Failed(t, "is not a running mcarun")

	here.Shell(fmt.Sprintf("install -m 755 '%s' /dev/shm/mcainfo", mcainfo(t)))
	stranger := []string{"env", "-C", "/", "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "/dev/shm/mcainfo", "--job"}
	here.Job(stranger...).Run(t).Failed(t, "you have no running job")
	here.Job(append(stranger, fmt.Sprint(running.Pid))...).Run(t).Failed(t, "another user's job")

	second, releaseSecond := hold(t, here.Job(scene(t, "held", 1).Argv...))
	here.Job(mcainfo(t), "--job").Run(t).Failed(t, "you have 2 jobs", fmt.Sprint(running.Pid), fmt.Sprint(second.Pid))
	releaseSecond()
	release()
}
