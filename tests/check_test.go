package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/runtime/check"
	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

// mistakes has what --check must say of each program in testdata/mistakes, beside its marked lines.
var mistakes = map[string]struct {
	ranks int
	kind  check.Kind
	words string
}{
	"types":       {2, check.TypesDiffer, "receives them as float32, from rank 0 with tag 3 on world"},
	"fields":      {2, check.TypesDiffer, "sends 24 bytes of main.sent"},
	"unreceived":  {2, check.NeverReceived, "waits to send 8 bytes to rank 1 with tag 7 on world"},
	"buffered":    {2, check.NeverReceived, "sends 8 bytes to rank 0 with tag 2 on world"},
	"claimed":     {2, check.NeverReceived, "has matched a message from rank 0"},
	"request":     {2, check.NeverCompleted, "rank 0, mpi.Isend"},
	"barrier":     {2, check.NeverCompleted, "rank 1, mpi.Comm.Ibarrier"},
	"changed":     {2, check.BufferChanged, "rank 0, mpi.Isend"},
	"overwritten": {2, check.BufferChanged, "rank 0, mpi.Irecv"},
	"reduced":     {2, check.BufferChanged, "rank 1, mpi.Iallreduce"},
	"shared":      {2, check.BufferShared, "sends from some of the same memory"},
	"columns":     {2, check.BufferShared, "receives into a buffer"},
	"race":        {2, check.CollectiveRace, "begins on world too"},
	"exchange":    {4, check.NeedsBuffering, "rank 0 -> 1 -> 2 -> 3 -> 0"},
	"tags":        {2, check.Deadlock, "waits to receive from rank 0 with tag 2 on world"},
	"crossed":     {2, check.Deadlock, "waits for rank 0 in Bcast on communicator 1"},
	"any":         {3, check.Deadlock, "waits to receive from any rank"},
	"waitany":     {3, check.Deadlock, "waits for rank 0 in Barrier on world"},
	"part":        {3, check.Deadlock, "rank 1 -> 2 -> 1"},
	"goroutines":  {2, check.Deadlock, "(2 goroutines)"},
	"dup":         {2, check.Deadlock, "waits for rank 1 in Dup on world"},
	"persistent":  {2, check.Deadlock, "waits for rank 1 in Allreduce on world"},
}

func checked(t *testing.T, name string, ranks int, env ...string) jobtest.Result {
	t.Helper()
	program := jobtest.Build(t, "./testdata/mistakes")
	return jobtest.Job{Argv: []string{jobtest.Mcarun(t), "--check", "-n", fmt.Sprint(ranks), program, name}, Env: env}.Run(t)
}

func wantMistake(t *testing.T, name string, env ...string) {
	t.Helper()
	m := mistakes[name]
	want := append(jobtest.MarkedLines(t, "testdata/mistakes/main.go", "// "+name), "--check found "+string(m.kind)+":\n", m.words)
	checked(t, name, m.ranks, env...).Failed(t, want...)
}

func TestCheckNamesEachMistake(t *testing.T) {
	t.Parallel()
	for name := range mistakes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantMistake(t, name)
		})
	}
}

func TestCheckIsSilentOnACorrectProgram(t *testing.T) {
	t.Parallel()
	if result := checked(t, "correct", 3); result.Status != 0 || result.Stderr != "" {
		t.Error(result)
	}
}

func TestCheckIsSilentOnTheExamples(t *testing.T) {
	t.Parallel()
	for name, args := range map[string]string{
		"cg": "-size 15", "checkpoint": "-cells 1001 -every 20 -steps 40", "dht": "-keys 100", "farm": "-queens 7", "gups": "-table 8 -updates 1000",
		"heat": "-width 40 -height 8 -steps 50", "hello": "", "histogram": "-samples 1000", "sort": "-keys 1000",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			argv := append([]string{jobtest.Mcarun(t), "--check", "-n", "4", jobtest.Build(t, "examples/"+name)}, strings.Fields(args)...)
			if result := (jobtest.Job{Argv: argv, Dir: t.TempDir()}).Run(t); result.Status != 0 || result.Stderr != "" {
				t.Error(result)
			}
		})
	}
}

func TestCheckOnOtherTransports(t *testing.T) {
	t.Parallel()
	try := func(t *testing.T, env ...string) {
		env = append(env, "OMPI_MCA_coll=^sm")
		checked(t, "correct", 3, env...).Succeeded(t)
		wantMistake(t, "types", env...)
		wantMistake(t, "waitany", env...)
	}
	t.Run("tcp", func(t *testing.T) { try(t, "OMPI_MCA_btl=self,tcp") })
	for _, run := range fabrics.Runs("pml") {
		if !run.Relayed { // the program links no fabric
			continue
		}
		t.Run(run.String(), func(t *testing.T) {
			t.Parallel()
			try(t, run.Env(t)...)
		})
	}
}

func TestCheckRefusesFaultTolerance(t *testing.T) {
	t.Parallel()
	checked(t, "correct", 2, "OMPI_MCA_mpi_ft_enable=1").Failed(t, "leave out --with-ft")
}
