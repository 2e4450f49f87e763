package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// mpich returns a file of the installed MPICH, whose standard ABI is the reference.
func mpich(t *testing.T, name string) string {
	t.Helper()
	return peerFile(t, "mpich", name)
}

func matches(t *testing.T, text []byte, pattern string, atLeast int) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllSubmatch(text, -1) {
		if !strings.Contains(string(match[0]), "MPIX_") {
			found = append(found, string(match[1]))
		}
	}
	if len(found) < atLeast {
		t.Fatalf("%s matches only %d times", pattern, len(found))
	}
	return found
}

// withErrata applies the corrections that the MPI Forum made after MPICH's header was written.
func withErrata(header []byte) []byte {
	header = regexp.MustCompile(`struct MPI_(T_\w+)_t\*`).ReplaceAll(header, []byte("struct MPI_ABI_$1*"))
	partitioned := regexp.MustCompile(`(?m)^(int P?MPI_P(?:send|recv)_init)(\(.*)MPI_Count( count.*)$`)
	return partitioned.ReplaceAll(header, []byte("${1}${2}int${3}\n${1}_c${2}MPI_Count${3}"))
}

func TestHeaderIsTheStandardABI(t *testing.T) {
	t.Parallel()
	in, reference := install(t), mpich(t, "include/mpi_abi.h")
	header, err := os.ReadFile(reference)
	must(t, err)
	header = withErrata(header)

	// C refuses a second declaration that differs from the first.
	source := "#include <stddef.h>\n#include <stdio.h>\n#include HEADER\n" +
		strings.Join(matches(t, header, `^(typedef (?:struct \w+\* |void \(|int \(|MPI_\w+_function ).*;)`, 40), "\n") +
		strings.Join(matches(t, header, `^(\w+ P?MPI_\w+\(.*\);)`, 1324), "\n") +
		"\nvoid *linked[] = {" + strings.Join(matches(t, header, `^\w+ (P?MPI_\w+)\(`, 1324), ", ") + "};\nint main(void) {\n"
	facts := append(matches(t, header, `^#define (MPI_\w+) +[(\dM]`, 150), matches(t, header, `^\s+(MPI_\w+)\s+=`, 200)...)
	for _, fact := range append(facts, "offsetof(MPI_Status, MPI_SOURCE)", "offsetof(MPI_Status, MPI_TAG)", "offsetof(MPI_Status, MPI_ERROR)",
		"sizeof(MPI_Status)", "_Alignof(MPI_Status)", "sizeof(MPI_Aint)", "sizeof(MPI_Count)", "sizeof(MPI_Offset)") {
		if fact != "MPI_ABI_Count" {
			source += fmt.Sprintf("printf(\"%s = %%ld, of %%zu bytes\\n\", (long)%[1]s, sizeof(%[1]s));\n", fact)
		}
	}
	path := filepath.Join(t.TempDir(), "facts.c")
	must(t, os.WriteFile(path, []byte(source+"}\n"), 0o644))
	var outputs [2][]string
	corrected := filepath.Join(t.TempDir(), "reference.h")
	must(t, os.WriteFile(corrected, header, 0o644))
	for i, header := range []string{"mpi.h", corrected} {
		outputs[i] = strings.Split(jobtest.Run(t, in.compile(t, path, `-DHEADER="`+header+`"`, "-w")).Succeeded(t), "\n")
	}
	for i, ours := range outputs[0] {
		if ours != outputs[1][i] {
			t.Errorf("we have %s, and MPICH has %s", ours, outputs[1][i])
		}
	}
}

func TestProgramBuiltByMPICH(t *testing.T) {
	t.Parallel()
	in, program := install(t), filepath.Join(t.TempDir(), "hello")
	jobtest.Job{Argv: []string{mpich(t, "bin/mpicc_abi"), "-o", program, "testdata/hello.c"}, Env: []string{"MPICH_CC=cc"}}.Run(t).Succeeded(t)
	expect(t, in.run(t, 3, "-x", "LD_PRELOAD="+in.path("lib/libmpi_abi.so.1"), program), "gomca: 3\n")
}
