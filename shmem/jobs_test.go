package shmem_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
	"github.com/gomca/gomca/shmem"
	"github.com/gomca/gomca/shmem/shmemtest"
)

var overTCP = map[string]string{"btl": "self,tcp"}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestASleepingWaitSeesEveryKindOfWrite(t *testing.T) {
	t.Parallel()
	const delay = 400 * time.Millisecond
	check := func(t *testing.T, w *shmem.World) {
		flag := must(shmem.Alloc[int64](w, 2))
		writes := []func(now int64) error{
			func(now int64) error { return flag.PutValue(1, 0, now) },
			func(now int64) error { return shmem.Set(flag, 1, 0, now) },
		}
		if w.Shared().NPEs() == 2 {
			writes = append(writes, func(now int64) error { must(flag.Pointer(1))[0] = now; return nil })
		}
		for i, write := range writes {
			before, cpu := flag.Local()[0], cpuTime()
			ok(t, w.Barrier())
			if w.PE() == 0 {
				time.Sleep(delay)
				ok(t, write(time.Now().UnixNano()))
				must(shmem.WaitUntil(flag, 1, shmem.GT, int64(i))) // a barrier would wake PE 1
				continue
			}
			late := time.Since(time.Unix(0, must(shmem.WaitUntil(flag, 0, shmem.NE, before))))
			ok(t, shmem.Add(flag, 0, 1, 1))
			cpu = cpuTime() - cpu
			if late > time.Second || cpu > delay/4 {
				t.Errorf("write %d was seen after %v, and the wait took %v of CPU", i, late, cpu)
			}
			t.Log("write", i, "was seen after", late, "with", cpu, "of CPU")
		}
	}
	shmemtest.Run(t, 2, check)
	shmemtest.Job{Ranks: 2, Params: overTCP}.Run(t, check)
}

func TestOperationsCompleteWhileTheTargetComputes(t *testing.T) {
	shmemtest.Job{Ranks: 2, Params: overTCP, Env: []string{"GOMAXPROCS=1"}, Timeout: time.Minute}.Run(t, func(t *testing.T, w *shmem.World) {
		s := must(shmem.Alloc[uint64](w, 1<<17))
		if w.PE() == 1 {
			for must(shmem.Fetch(s, 1, 0)) < 2 { // its own memory: this enters no engine
			}
			return
		}
		data := make([]uint64, 1<<16)
		data[len(data)-1] = 7
		ok(t, s.Put(1, 1, data), w.Quiet())
		equal(t, must(s.GetValue(1, len(data))), 7)
		equal(t, must(shmem.FetchAdd(s, 1, 0, 2)), 0)
	})
}

func TestAFullHeapNamesTheSetting(t *testing.T) {
	shmemtest.Job{Ranks: 2, Env: []string{"SHMEM_SYMMETRIC_SIZE=1M"}}.Run(t, func(t *testing.T, w *shmem.World) {
		refused(t, errorOf(shmem.Alloc[byte](w, 2<<20)), shmem.ErrNoMemory,
			"cannot allocate 2097152 bytes from a heap of 1048576, of which 0 are in use: raise SHMEM_SYMMETRIC_SIZE")
		must(shmem.Alloc[byte](w, 1<<20))
	})
}

func TestPagesAreCommittedOnlyWhileInUse(t *testing.T) {
	shmemtest.Job{Ranks: 2, Env: []string{"SHMEM_SYMMETRIC_SIZE=64G"}}.Run(t, func(t *testing.T, w *shmem.World) {
		megabytes := func() int {
			status := must(os.ReadFile("/proc/self/status"))
			return must(strconv.Atoi(string(regexp.MustCompile(`RssShmem:\s*(\d+)`).FindSubmatch(status)[1]))) >> 10
		}
		s := must(shmem.Alloc[byte](w, 60<<30))
		ok(t, s.PutValue(1-w.PE(), 60<<30-1, 9), w.Barrier())
		equal(t, s.Local()[60<<30-1], 9)
		untouched := megabytes()
		clear(s.Local()[:32<<20])
		touched := megabytes()
		ok(t, s.Free())
		if untouched > 16 || touched < 24 || megabytes() > 16 {
			t.Errorf("shared memory took %d MB, then %d with 32 touched, and %d once freed", untouched, touched, megabytes())
		}
	})
}

func TestReusedBuffersCostNoAllocation(t *testing.T) {
	check := func(t *testing.T, w *shmem.World) {
		s, buf, other, round := must(shmem.Alloc[uint64](w, 16)), make([]uint64, 8), 1-w.PE(), uint64(0)
		allocations := testing.AllocsPerRun(200, func() {
			round++
			must(0, s.Put(other, 8, buf))
			must(0, s.GetNBI(other, 8, buf))
			must(0, w.Quiet())
			must(0, s.PutValue(other, 1, must(s.GetValue(other, 1))+must(shmem.FetchAdd(s, other, 2, 1))))
			must(0, s.PutSignal(other, 8, buf, shmem.SignalAdd(s, 0, 1)))
			must(shmem.WaitUntil(s, 0, shmem.GE, round))
			must(0, w.Barrier())
			must(0, shmem.Reduce(w.Team(), buf, buf, shmem.Max))
		})
		equal(t, allocations, 0)
	}
	shmemtest.Run(t, 2, check)
	shmemtest.Job{Ranks: 2, Params: overTCP}.Run(t, check)
}

// The suite and the examples start OpenSHMEM first; here MPI is.
func TestMPIGoesOnAroundOpenSHMEM(t *testing.T) {
	mpitest.Job{Ranks: 2, Params: overTCP}.Run(t, func(t *testing.T, world *mpi.Comm) {
		got, other := []int{0}, 1-world.Rank()
		pending := mpi.Irecv(world, got, other, 0)
		w := must(shmem.Init())
		equal(t, must(shmem.Init()) == w, true)
		ok(t, w.Finalize())
		s := must(shmem.Alloc[int](w, 1))
		ok(t, s.PutNBI(other, 0, []int{10 + w.PE()}), w.Finalize())
		ok(t, mpi.Send(world, []int{20 + w.PE()}, other, 0), mpi.WaitAll(pending), world.Barrier())
		equal(t, got[0], 20+other)
		for _, err := range []error{
			s.PutValue(0, 0, 1), s.Free(), w.Quiet(), w.Barrier(), w.Finalize(), errorOf(shmem.Init()),
			errorOf(shmem.Alloc[int](w, 1)), errorOf(shmem.WaitUntil(s, 0, shmem.EQ, 1)),
		} {
			refused(t, err, shmem.ErrFinalized, "finalized")
		}
	})
}

var _ = everywhere(checkMPIWithin)

func checkMPIWithin(t *testing.T, w *shmem.World) {
	s, free := alloc[int](t, w, 1)
	defer free()
	world := must(mpi.Init())
	next, previous := neighbours(w)
	equal(t, world.Rank(), w.PE())
	ok(t, s.PutValue(next, 0, w.PE()), w.Quiet(), world.Barrier())
	equal(t, s.Local()[0], previous)
	ok(t, mpi.Allreduce(world, s.Local(), s.Local(), mpi.Max), mpi.Finalize())
	equal(t, s.Local()[0], w.NPEs()-1)
}

func TestMPIAloneStartsNoSPML(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\ntouch " + dir + "/started\n"
	ok(t, os.Chmod(dir, 0o700), os.WriteFile(filepath.Join(dir, "mca_spml_direct"), []byte(script), 0o700))
	result := jobtest.Run(t, jobtest.Build(t, "examples/hello"), "--mca", "mca_base_component_path", dir, "--mca", "mca_base_report", "1")
	if _, err := os.Stat(dir + "/started"); result.Status != 0 || strings.Contains(result.Stderr, "spml") || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("want no trace of an spml, got %v, and %v for its plugin's file", result, err)
	}
}

func TestExamples(t *testing.T) {
	mcarun := jobtest.Mcarun(t)
	for _, btls := range []string{"self,sm", "self,tcp"} {
		run := func(example string, args ...string) string {
			return jobtest.Run(t, append([]string{mcarun, "-n", "3", "--mca", "btl", btls, jobtest.Build(t, "examples/"+example)}, args...)...).Succeeded(t)
		}
		equal(t, run("dht", "-keys", "300"), "300 keys, each counted 3 times\n")
		if out := run("gups", "-table", "10", "-updates", "50000"); !strings.HasPrefix(out, "150000 updates on 3 PEs, none lost") {
			t.Error(out)
		}
	}
}

func TestALargeHeapNeedsNoRoomInDevShm(t *testing.T) {
	host := cluster.New(t, 1).Hosts[0]
	host.Shell("mount -n -t tmpfs -o size=1m shm /dev/shm")
	job := host.Job(jobtest.Mcarun(t), "-n", "2", jobtest.Build(t, "examples/gups"), "-table", "24", "-updates", "200000")
	job.Env = append(job.Env, "SHMEM_SYMMETRIC_SIZE=128M") // all of which the table takes
	job.Run(t).Succeeded(t)
}

func TestBadHeapSizesEndTheJob(t *testing.T) {
	mcarun, gups := jobtest.Mcarun(t), jobtest.Build(t, "examples/gups")
	jobtest.Run(t, "env", "SHMEM_SYMMETRIC_SIZE=lots", gups).Failed(t, `SHMEM_SYMMETRIC_SIZE="lots" is not a size`)
	jobtest.Run(t, mcarun, "-n", "1", gups, ":", "-n", "1", "env", "SHMEM_SYMMETRIC_SIZE=1G", gups).
		Failed(t, "SHMEM_SYMMETRIC_SIZE) is 268435456 on one and 1073741824 on another")
	jobtest.Run(t, mcarun, "-n", "2", "--mca", "spml", "^direct", gups).Failed(t, "no usable spml", "excluded by --mca spml ^direct")
}

const victimVariable = "GOMCA_TEST_VICTIM"

// PE 0 waits for a flag, and PE 1 for a lock that PE 2 holds.
func TestWaitsEndWithTheJob(t *testing.T) {
	if os.Getenv(victimVariable) != "" {
		shmem.Main(func(w *shmem.World) error {
			s := must(shmem.Alloc[int64](w, 2))
			if w.PE() == 2 {
				ok(t, shmem.LockAt(s, 0).Lock())
			}
			ok(t, w.Barrier())
			switch w.PE() {
			case 0:
				return errorOf(shmem.WaitUntil(s, 1, shmem.NE, 0))
			case 1:
				return shmem.LockAt(s, 0).Lock()
			}
			os.Stdout.WriteString("holding\n")
			select {}
		})
	}
	mcarun := jobtest.Mcarun(t)
	ok(t, os.Link(jobtest.Build(t, "examples/plugins/late"), filepath.Join(filepath.Dir(mcarun), "mca_spml_late")))
	for _, c := range []struct{ options, victim, cause string }{
		{"btl self,sm", "PMI_RANK=2\x00", "rank 2"},
		{"btl self,tcp", "PMI_RANK=2\x00", "rank 2"},
		{"spml late", "mca_spml_late", "mca_spml_late"},
	} {
		argv := append(strings.Fields(mcarun+" -n 3 --mca "+c.options), must(os.Executable()), "-test.run=^TestWaitsEndWithTheJob$")
		job := jobtest.Job{Argv: argv, Env: []string{victimVariable + "=1"}}.Start(t)
		job.Await("holding", 1)
		for _, pid := range job.Processes() {
			command, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
			environment, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
			if strings.Contains(string(command), c.victim) || strings.HasPrefix(c.victim, "PMI") && strings.Contains(string(environment), c.victim) {
				job.SignalProcess(pid, syscall.SIGKILL)
				break
			}
		}
		job.Wait().Failed(t, c.cause)
	}
}
