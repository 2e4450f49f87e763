package shmem_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/shmem"
)

// check is a part of the suite. It runs on every PE.
type check func(t *testing.T, w *shmem.World)

var suite []check

// everywhere adds checks to the suite. Call it as "var _ = everywhere(...)".
func everywhere(checks ...check) bool {
	suite = append(suite, checks...)
	return true
}

// sharedVariable, in a PE of the suite, is how many PEs it should have mapped.
const sharedVariable = "GOMCA_TEST_SHARED"

// TestSuite starts one job for each configuration, since that costs more than most
// checks. Its PEs are this test again.
func TestSuite(t *testing.T) {
	if shared := os.Getenv(sharedVariable); shared != "" {
		runChecks(t, shared)
		return
	}
	mcarun := jobtest.Mcarun(t, "mca_spml_direct", "mca_btl_self", "mca_btl_sm", "mca_btl_tcp", "mca_pml_ob1")
	ok(t, os.Link(jobtest.Build(t, "examples/plugins/late"), filepath.Join(filepath.Dir(mcarun), "mca_spml_late")))
	for _, c := range []struct {
		name, options string
		shared        int
		report        string
	}{
		{"alone", "-n 1", 1, "spml/direct  handover"},
		{"linked", "-n 3 --mca mca_base_placement linked", 3, "spml/direct  linked"},
		{"handover", "-n 3", 3, "spml/direct  handover"},
		{"all plugins", "-n 2 --mca mca_base_placement plugin", 2, "spml/direct  handover"},
		{"relay", "-n 3 --mca spml late", 1, "spml/late    relay"},
		{"tcp", "-n 3 --mca btl self,tcp", 1, "rank 0 by mapping, and the others over btls"},
	} {
		t.Run(c.name, func(t *testing.T) {
			runSuite(t, jobtest.Job{Argv: suiteCommand(mcarun, c.options)}, c.shared, c.report)
		})
	}
	for _, run := range fabrics.Runs("spml") {
		t.Run(run.String(), func(t *testing.T) {
			runSuite(t, jobtest.Job{Argv: suiteCommand(mcarun, "-n 3"), Env: run.Env(t)}, 1, "spml/ucx     "+run.Path())
		})
	}
	// Over a btl's ports, and beside a pml for which no btl was selected.
	for framework, shared := range map[string]int{"btl": 1, "pml": 3} {
		for _, run := range fabrics.Runs(framework) {
			t.Run(run.String(), func(t *testing.T) {
				runSuite(t, jobtest.Job{Argv: suiteCommand(mcarun, "-n 3 --mca spml direct"), Env: run.Env(t)}, shared, "spml/direct")
			})
		}
	}
	t.Run("two hosts", func(t *testing.T) {
		c := cluster.New(t, 2)
		c.StartSSH()
		runSuite(t, c.Hosts[0].Job(suiteCommand(mcarun, "--host node1:2,node2:2")...), 2, "ranks 0-1 by mapping")
	})
}

func suiteCommand(mcarun, options string) []string {
	return append(strings.Fields(mcarun+" --mca mca_base_report 1 "+options), must(os.Executable()), "-test.run=^TestSuite$")
}

func runSuite(t *testing.T, job jobtest.Job, shared int, report string) {
	job.Timeout = 2 * time.Minute
	job.Env = append(job.Env, fmt.Sprint(sharedVariable, "=", shared), fmt.Sprint("SHMEM_SYMMETRIC_SIZE=", suiteHeap), "GORACE=atexit_sleep_ms=0")
	if result := job.Run(t); result.Status != 0 || !strings.Contains(result.Stderr, report) {
		t.Fatalf("want a success that reports %q, got %v", report, result)
	}
}

const suiteHeap = 16 << 20

func runChecks(t *testing.T, shared string) {
	w := must(shmem.Init())
	equal(t, fmt.Sprint(w.Shared().NPEs()), shared)
	for _, check := range suite {
		began := time.Now()
		check(t, w)
		if t.Failed() {
			t.FailNow()
		}
		ok(t, w.Barrier())
		if w.PE() == 0 {
			fmt.Println(runtime.FuncForPC(reflect.ValueOf(check).Pointer()).Name(), time.Since(began))
		}
	}
	ok(t, w.Finalize())
}

// alloc returns an array, and the function that frees it.
func alloc[T any](t *testing.T, w *shmem.World, n int) (shmem.Symmetric[T], func()) {
	s := must(shmem.Alloc[T](w, n))
	return s, func() {
		if !t.Failed() { // the others may be anywhere
			ok(t, s.Free())
		}
	}
}

func neighbours(w *shmem.World) (next, previous int) {
	return (w.PE() + 1) % w.NPEs(), (w.PE() + w.NPEs() - 1) % w.NPEs()
}

func noise(seed, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(data)
	return data
}

// must ends the job on an error.
func must[T any](value T, err error) T {
	if err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, debug.Stack())
		os.Exit(1) // a panic would run deferred collectives
	}
	return value
}

func ok(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.300s, want %.300s", fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// refused holds an error to its class, and to naming its cause.
func refused(t *testing.T, err, class error, cause string) {
	t.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want %q that names %q", err, class, cause)
	}
}

func errorOf[T any](_ T, err error) error { return err }
