package main

import (
	"testing"

	"github.com/gomca/gomca/internal/runtime/check"
	"github.com/gomca/gomca/internal/testing/jobtest"
)

// wantMistakes runs a program once for each mistake, and once without any.
func wantMistakes(t *testing.T, in installation, program, source, comment string, mistakes map[string]check.Kind) {
	t.Helper()
	expect(t, in.run(t, 2, "--check", program, "correct"), "")
	for name, kind := range mistakes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := append(jobtest.MarkedLines(t, source, comment+" "+name), "--check found "+string(kind))
			in.run(t, 2, "--check", program, name).Failed(t, want...)
		})
	}
}

func TestCheckInC(t *testing.T) {
	t.Parallel()
	in, source := install(t), "testdata/mistakes.c"
	wantMistakes(t, in, in.compile(t, source, "-g"), source, "//", map[string]check.Kind{
		"types": check.TypesDiffer, "unreceived": check.NeverReceived, "detach": check.NeverReceived, "forgotten": check.NeverCompleted,
		"changed": check.BufferChanged, "shared": check.BufferShared, "race": check.CollectiveRace, "exchange": check.NeedsBuffering,
		"any": check.Deadlock, "fence": check.Deadlock,
	})
}

func TestCheckInFortran(t *testing.T) {
	t.Parallel()
	in := installFortran(t)
	wantMistakes(t, in, buildFortran(t, in.path("bin/mcacc"), "mistakes.f90", "-g"), "testdata/fortran/mistakes.f90", "!", map[string]check.Kind{
		"types": check.TypesDiffer, "changed": check.BufferChanged, "exchange": check.NeedsBuffering,
	})
}
