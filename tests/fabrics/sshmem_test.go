package fabrics_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

func TestSymmetricMemory(t *testing.T) {
	t.Parallel()
	program := compileC(t, "testdata/hints.c")
	plugins := jobtest.Toolchain{Tags: fabrics.Tags()}.Install(t, "plugins/mca_sshmem_mmap", "plugins/mca_sshmem_ucx", "plugins/mca_spml_ucx")
	run := func(flags string) jobtest.Result {
		env := append([]string{"SHMEM_SYMMETRIC_SIZE=1M", "UCX_TLS=sm,self,tcp", "OMPI_MCA_mca_base_component_path=" + plugins}, fabrics.Loopback...)
		return jobtest.Job{Argv: command(t, "-n 3 --mca mca_base_report 1 "+flags+" "+program), Env: env}.Run(t)
	}
	t.Run("a plugin hands over the file", func(t *testing.T) {
		says(t, run("--mca sshmem_mmap_placement plugin"), `sshmem/mmap +handover`, `sshmem/ucx +lost: .*by name`)
	})
	t.Run("UCX allocates the heap", func(t *testing.T) {
		says(t, run("--mca sshmem ucx --mca spml ucx"), `sshmem/ucx +linked`)
	})
	t.Run("no other spml reaches that", func(t *testing.T) {
		run("--mca sshmem ucx --mca spml direct").Failed(t, "the heap of sshmem/ucx needs spml/ucx")
		run("--mca sshmem ucx --mca sshmem_ucx_placement plugin").Failed(t, "the program must link it")
	})
	t.Run("a card takes what has the hint", func(t *testing.T) {
		newer := filepath.Join(fabrics.Peer(t, "ompi"), "libucp.so.0")
		card := saboteur(t, "card", newer, t.TempDir())
		result := run("--mca sshmem ucx --mca spml ucx --mca sshmem_ucx_library " + card)
		says(t, result, "advised of 12345 bytes", "fenced", "card memory at")
		for _, found := range regexp.MustCompile(`card memory (at \S+)`).FindAllStringSubmatch(result.Stderr, -1) {
			if !strings.Contains(result.Stderr, "counter "+found[1]) {
				t.Errorf("no counter is %s: %v", found[1], result)
			}
		}
	})
}
