package observe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/internal/tools/profile"
)

// fault is a finding that a scene must draw. A rank of -1 is none.
type fault struct {
	kind profile.Kind
	rank int
	mark string
}

func (want fault) check(t *testing.T, p *profile.Profile) {
	t.Helper()
	place := ""
	if want.mark != "" {
		place = site(t, want.mark)
	}
	if !slices.ContainsFunc(p.Findings, func(f profile.Finding) bool {
		return f.Kind == want.kind && f.Site == place && strings.Contains(f.Text, place) && (want.rank < 0 || slices.Contains(f.Ranks, want.rank))
	}) {
		t.Errorf("want %+v among %+v", want, p.Findings)
	}
}

func TestPlantedImbalancesAreNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scene  string
		ranks  int
		faults []fault
	}{
		{"late", 4, []fault{{profile.LateArrival, 3, "late"}, {profile.UnevenWork, 3, ""}}},
		{"sender", 2, []fault{{profile.LateSender, 1, "sender"}}},
		{"receiver", 2, []fault{{profile.LateReceiver, 1, "receiver"}}},
		{"funnel", 4, []fault{{profile.HotSpot, 0, ""}}},
		{"chatter", 1, []fault{{profile.ShortCalls, -1, "chatter"}}},
	} {
		t.Run(c.scene, func(t *testing.T) {
			t.Parallel()
			job := scene(t, c.scene, c.ranks, "--profile", "p.json")
			job.Run(t).Succeeded(t)
			for _, f := range c.faults {
				f.check(t, profileOf(t, job))
			}
		})
	}
}

func TestALateRankOnAnotherHostIsNamed(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.StartShell()
	path := filepath.Join(t.TempDir(), "p.json")
	c.Hosts[0].Job(scene(t, "late", 4, "--host", "node1:3,node2:1", "--profile", path).Argv...).Run(t).Succeeded(t)
	p := decode[*profile.Profile](t, read(t, path))
	fault{profile.LateArrival, 3, "late"}.check(t, p)
	if p.Ranks[3].Host != "node2" || !p.Ranks[3].Finalized {
		t.Errorf("rank 3 is %+v", p.Ranks[3])
	}
}

func TestEveryTransportIsCountedAlike(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, job jobtest.Job) {
		job.Run(t).Succeeded(t)
		p, bytes := profileOf(t, job), int64(10*100_008)
		wantCalls(t, p, "mpi.Send", "ring", 3*20, 3*bytes)
		if want := []profile.Link{{From: 0, To: 1, Messages: 20, Bytes: bytes}, {From: 1, To: 2, Messages: 20, Bytes: bytes},
			{From: 2, To: 0, Messages: 20, Bytes: bytes}}; !slices.Equal(p.Traffic, want) {
			t.Errorf("the traffic is %+v", p.Traffic)
		}
		if want := []profile.Size{{From: 8, Below: 16, Messages: 30}, {From: 1 << 16, Below: 1 << 17, Messages: 30}}; !slices.Equal(p.Sizes, want) {
			t.Errorf("the sizes are %+v", p.Sizes)
		}
		wantArrows(t, traceOf(t, job), 3, 3*20)
	}
	outputs := []string{"--profile", "p.json", "--trace", "t.json"}
	for _, btl := range []string{"sm", "tcp"} {
		t.Run(btl, func(t *testing.T) {
			t.Parallel()
			check(t, scene(t, "ring", 3, append(outputs, "--mca", "btl", "self,"+btl, "--mca", "btl_tcp_if_include", "lo")...))
		})
	}
	for _, run := range fabrics.Runs("pml") {
		if !run.Relayed { // the program links no fabric
			continue
		}
		t.Run(run.String(), func(t *testing.T) {
			t.Parallel()
			job := scene(t, "ring", 3, outputs...)
			job.Env = run.Env(t)
			check(t, job)
		})
	}
}

func TestWindowsFilesAndOpenSHMEMAreProfiled(t *testing.T) {
	t.Parallel()
	for _, btl := range []string{"sm", "tcp"} {
		job := scene(t, "objects", 2, "--profile", "p.json", "--mca", "btl", "self,"+btl, "--mca", "btl_tcp_if_include", "lo")
		job.Run(t).Succeeded(t)
		p := profileOf(t, job)
		wantCalls(t, p, "mpi.Comm.Split", "split", 2, -1)
		wantCalls(t, p, "mpi.Win.Put", "window", 2, 2*24)
		wantCalls(t, p, "mpi.Win.Fence", "window", 4, -1)
		wantCalls(t, p, "mpi.FileWriteAll", "file", 2, 2*40)
		wantCalls(t, p, "shmem.Symmetric.PutValue", "heap", 2, 2*8)
		wantCalls(t, p, "shmem.World.Barrier", "heap", 2, -1)
	}
}

func TestAFailedJobGivesItsProfile(t *testing.T) {
	t.Parallel()
	for name, cause := range map[string]string{"abort": "<b>no good</b>", "killed": "killed by signal 9"} {
		job := scene(t, name, 2, "--profile", "p.json", "--profile", "p.html")
		job.Run(t).Failed(t, cause)
		p := profileOf(t, job)
		if !strings.Contains(p.Failure, cause) || p.Ranks[0].Finalized {
			t.Errorf("%s: %+v", name, p)
		}
		if page := read(t, job.Dir, "p.html"); !strings.Contains(page, "The job failed") || strings.Contains(page, "<b>no good") {
			t.Errorf("%s: the page is %s", name, page)
		}
		if name == "abort" { // a killed rank's peer may see the loss, and end before it is asked
			wantCalls(t, p, "mpi.Send", "last words", 1, 8)
		}
	}
}

func TestAnEndedJobGivesItsProfileAndTrace(t *testing.T) {
	t.Parallel()
	job := scene(t, "stuck", 2, "--profile", "p.json", "--trace", "t.json")
	running := job.Start(t)
	running.Await("stuck", 2)
	awaitView(t, running.Pid, func(text string) bool { return strings.Contains(text, "A cycle of waits: rank 0 -> 1 -> 0.") })
	running.Signal(syscall.SIGINT)
	running.Wait().Failed(t, "SIGINT")
	wantCalls(t, profileOf(t, job), "mpi.Recv", "stuck", 2, 0)
	if open := slices.DeleteFunc(traceOf(t, job), func(e event) bool { return !e.Args.Unfinished }); len(open) != 2 {
		t.Errorf("the unfinished calls are %+v", open)
	}

	job = scene(t, "stuck", 2, "--profile", "p.json", "--timeout", "3")
	job.Run(t).Failed(t, "time limit")
	if !strings.Contains(profileOf(t, job).Failure, "time limit") {
		t.Errorf("the profile is %+v", profileOf(t, job))
	}
}

func TestABadOutputFailsBeforeTheJobStarts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "solver"), []byte("precious"), 0o700))
	for flags, want := range map[string]string{
		"--profile missing/p.html":          "--profile: open missing/p.html: no such file",
		"--trace .":                         "--trace: open .: is a directory",
		"--pprof solver/ranks":              "--pprof solver/ranks:",
		"--go-trace solver":                 "--go-trace solver:",
		"--profile solver":                  "solver is a program",
		"--profile a.json --trace ./a.json": "named twice",
		"--trace=":                          "want a path",
	} {
		result := jobtest.Job{Argv: slices.Concat([]string{jobtest.Mcarun(t), "-n", "1"}, strings.Fields(flags), []string{"echo", "started"}), Dir: dir}.Run(t)
		result.Failed(t, want)
		if result.Stdout != "" {
			t.Errorf("%s: %v", flags, result)
		}
	}
	if read(t, dir, "solver") != "precious" {
		t.Error("the program has been overwritten")
	}
	scene(t, "ring", 1, "--profile", "/dev/full").Run(t).Failed(t, "no space left")
}
