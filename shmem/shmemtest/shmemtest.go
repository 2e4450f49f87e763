// Package shmemtest runs real PEs under plain "go test", as package mpitest runs
// ranks, and by the same rules.
//
//	func TestCount(t *testing.T) {
//		shmemtest.Run(t, 4, func(t *testing.T, w *shmem.World) { ... })
//	}
package shmemtest

import (
	"testing"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
	"github.com/gomca/gomca/shmem"
)

// Run runs f on n PEs, and returns when they have ended.
func Run(t *testing.T, n int, f func(t *testing.T, w *shmem.World)) {
	t.Helper()
	Job{Ranks: n}.Run(t, f)
}

// SharedDir is [mpitest.SharedDir]: a directory that the test and all its PEs share.
func SharedDir(t *testing.T) string {
	t.Helper()
	return mpitest.SharedDir(t)
}

// Job is a [Run] with settings.
type Job mpitest.Job

// Run is like the function [Run].
func (j Job) Run(t *testing.T, f func(t *testing.T, w *shmem.World)) {
	t.Helper()
	mpitest.Job(j).Run(t, func(t *testing.T, _ *mpi.Comm) {
		w, err := shmem.Init()
		if err != nil {
			t.Fatal("shmemtest:", err)
		}
		returned := false
		t.Cleanup(func() {
			// A PE that has failed or panicked must not wait for the others.
			if !t.Failed() && (returned || t.Skipped()) {
				if err := w.Finalize(); err != nil {
					t.Error("shmemtest:", err)
				}
			}
		})
		f(t, w)
		returned = true
	})
}
