package fabrics_test

import (
	"flag"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

var huge = flag.Bool("huge", false, "also send messages of over 4 GiB")

// compileC builds a program with the C library, which has the fabrics' components in it.
func compileC(t *testing.T, source string) string {
	fabrics.Named(t, "pml-ucx-sm")
	fabrics.Named(t, "pml-ofi-tcp")
	prefix, err := jobtest.CLibrary()
	check(t, err)
	program := filepath.Join(t.TempDir(), "program")
	jobtest.Run(t, "cc", "-I"+prefix+"/include", "-o", program, source, "-L"+prefix+"/lib", "-Wl,-rpath,"+prefix+"/lib", "-lmpi_abi").Succeeded(t)
	return program
}

// polling has ranks poll as if they had CPUs of their own, or no direct call would wait.
const polling = "-n 2 --mca mpi_yield_when_idle 0 --mca coll ^sm "

func TestCPrograms(t *testing.T) {
	buffers, short := compileC(t, "testdata/buffers.c"), compileC(t, "../../abi/libmpi/testdata/short.c")
	for _, run := range fabrics.Runs("pml") {
		if run.Relayed {
			continue
		}
		t.Run(run.Name, func(t *testing.T) {
			t.Parallel()
			says(t, job(t, run, polling+"--mca mca_base_report 1 "+buffers+" all").Run(t), `pml/\w+ +linked`)
			if run.Name == "pml-ucx-sm" || run.Name == "pml-ofi-psm3" {
				job(t, run, polling+short+" threads", "GOGC=1", "GODEBUG=clobberfree=1").Run(t).Succeeded(t)
			}
		})
	}
}

func TestAMessageOfOver4GiBGoesInPieces(t *testing.T) {
	if !*huge {
		t.Skip("needs -huge")
	}
	job(t, linked(t, "pml-ofi-psm3"), "-n 2 "+compileC(t, "testdata/buffers.c")+" huge").Run(t).Succeeded(t)
}

func TestABufferIsRegisteredOnce(t *testing.T) {
	const userModeOnly = 1
	fd, _, errno := unix.Syscall(unix.SYS_USERFAULTFD, unix.O_CLOEXEC|userModeOnly, 0, 0)
	if errno != 0 {
		t.Skip("this host allows no userfaultfd:", errno)
	}
	unix.Close(int(fd))
	program := compileC(t, "testdata/buffers.c")
	count := func(limit string) (total int) {
		result := job(t, linked(t, "pml-ofi-efa"), "-n 2 --mca pml_ofi_cache_limit "+limit+" "+program+" reused", "STRICT_COUNT=1").Run(t)
		says(t, result, "strict: ")
		for _, line := range regexp.MustCompile(`strict: (\d+)`).FindAllStringSubmatch(result.Stderr, -1) {
			n, _ := strconv.Atoi(line[1])
			total += n
		}
		return total
	}
	if cached, copied := count("1g"), count("0"); cached != copied+2 {
		t.Errorf("two ranks made %d registrations with a cache, and %d without", cached, copied)
	}
}

func TestDevicesCanBeNamed(t *testing.T) {
	result := job(t, linked(t, "pml-ofi-efa"), "-n 2 --mca mca_base_report 1 --mca pml_ofi_devices efa1 -- exchange").Run(t)
	says(t, result, "provider efa, device efa1")
	result = job(t, linked(t, "pml-ofi-efa"), "-n 1 --mca pml_ofi_devices mlx5_0 -- exchange").Run(t)
	result.Failed(t, "ofi_getinfo", "offers the devices efa0, efa1")
}
