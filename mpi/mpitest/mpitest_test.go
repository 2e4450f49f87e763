package mpitest_test

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

var fault = flag.String("fault", "", "what rank 1 of TestFault does")

func TestEachJobRunsOnceOnEachRank(t *testing.T) {
	dir := mpitest.SharedDir(t)
	job := func(t *testing.T, name string, ranks int) {
		mpitest.Job{Ranks: ranks}.Run(t, func(t *testing.T, w *mpi.Comm) {
			if err := os.Mkdir(filepath.Join(mpitest.SharedDir(t), name+strconv.Itoa(w.Rank())), 0o777); err != nil || w.Size() != ranks {
				t.Errorf("%v, in a job of %d", err, w.Size())
			}
		})
	}
	job(t, "a", 2)
	job(t, "b", 1)
	t.Run("odd (name) [x/y", func(t *testing.T) { job(t, "c", 3) })
	t.Run("same", func(t *testing.T) { job(t, "d", 1) })
	t.Run("same", func(t *testing.T) { job(t, "e", 1) })
	mpitest.Job{Ranks: 1}.Run(t, func(t *testing.T, _ *mpi.Comm) {
		if marks, err := os.ReadDir(dir); len(marks) != 8 {
			t.Errorf("the jobs left %v, %v", marks, err)
		}
	})
	t.Run("in no rank", func(t *testing.T) {
		if marks, err := os.ReadDir(dir); len(marks) != 8 {
			t.Errorf("the test sees %v, %v", marks, err)
		}
	})
}

func TestParameters(t *testing.T) {
	if os.Getenv("OMPI_MCA_mpi_spin_time") != "1ms" { // ranks come this way too
		t.Setenv("OMPI_MCA_mpi_spin_time", "1ms")
		t.Setenv("OMPI_MCA_mpi_yield_when_idle", "0")
	}
	mpitest.Job{Ranks: 1, Params: map[string]string{"mpi_yield_when_idle": "1"}}.Run(t, func(t *testing.T, _ *mpi.Comm) {
		if got := os.Getenv("OMPI_MCA_mpi_spin_time") + os.Getenv("OMPI_MCA_mpi_yield_when_idle"); got != "1ms1" {
			t.Error(got)
		}
	})
}

// TestFault is the subject of TestOutcomes.
func TestFault(t *testing.T) {
	if *fault == "" {
		t.Skip("it needs -fault")
	}
	job := mpitest.Job{Ranks: 2}
	switch *fault {
	case "hang":
		job.Timeout = time.Second
	case "stray":
		t.Run(strconv.Itoa(os.Getpid()), func(t *testing.T) { job.Run(t, func(*testing.T, *mpi.Comm) {}) })
		return
	}
	job.Run(t, func(t *testing.T, w *mpi.Comm) {
		t.Log("here is", w.Rank())
		switch {
		case *fault == "skip":
			t.Skip("no use")
		case w.Rank() == 0, *fault == "hang":
			_, _ = mpi.Recv[int](w, nil, mpi.AnySource, 0)
		case *fault == "error":
			t.Error("wrong answer")
		case *fault == "fatal":
			t.Fatal("no answer")
		case *fault == "panic":
			panic("out of range")
		case *fault == "subtest":
			t.Run("inner", func(t *testing.T) { t.Fatal("left early") })
			_, _ = mpi.Recv[int](w, nil, mpi.AnySource, 0)
		}
	})
}

func TestOutcomes(t *testing.T) {
	for fault, want := range map[string]string{
		"error": "wrong answer", "fatal": "no answer", "panic": "rank 1: panic: out of range", "subtest": "left early",
		"hang": "Raise Job.Timeout", "stray": "only 0 of 2 ranks", "skip": "--- SKIP: TestFault",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			got := jobtest.Run(t, os.Args[0], "-test.run=TestFault", "-test.v", "-fault="+fault)
			if (got.Status == 0) != (fault == "skip") || !strings.Contains(got.Stdout, want) {
				t.Errorf("status %d, and no %q in:\n%s", got.Status, want, got.Stdout)
			}
		})
	}
}
