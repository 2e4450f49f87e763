package tests

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// The distribution runs on this glibc and on every later one.
const (
	oldGlibc      = "2.28"
	oldGlibcMinor = 28
)

// oldSysroot returns the directory with that glibc's headers and libraries.
func oldSysroot(t *testing.T) string {
	sysroot := command(t, jobtest.Root(), []string{"MAKEFLAGS="}, "make", "-s", "--no-print-directory", "sysroot")
	if sysroot == "" {
		jobtest.Skip(t, "needs micromamba, to fetch glibc %s", oldGlibc)
	}
	return sysroot
}

func (in installation) needsOnlyOldGlibc(t *testing.T) {
	lib := filepath.Join(oldSysroot(t), "lib64")
	loader := filesLike(t, lib, "ld-"+oldGlibc+".so")[0]
	var checked []string
	for path := range strings.Lines(in.output(t, `find "$PREFIX" -type f`)) {
		path = strings.TrimSpace(path)
		versions := neededVersions(t, path)
		if len(versions) == 0 {
			continue
		}
		checked = append(checked, filepath.Base(path))
		for _, version := range versions {
			minor, _, _ := strings.Cut(strings.TrimPrefix(version, "GLIBC_2."), ".")
			number, err := strconv.Atoi(minor)
			if err != nil || number > oldGlibcMinor {
				t.Errorf("%s needs %s", path, version)
			}
		}
		// This is ldd -r, which also finds a missing symbol that has no version.
		out := in.output(t, `LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 "$1" --library-path "$2" "$3"`, loader, lib, path)
		if strings.Contains(out, "not found") || !strings.Contains(out, lib+"/libc.so.6") {
			t.Errorf("%s does not load:\n%s", path, out)
		}
	}
	for _, name := range []string{"libmpi_abi.so.1", "libgomca_fortran.so.1", "libmpi.so.12", "libmpi.so.40", "mca-plugins-fabric", "mcabench-fabric"} {
		if !slices.Contains(checked, name) {
			t.Errorf("%s is not among the files that use glibc: %q", name, checked)
		}
	}
	// gfortran 10 to 14 write and read this version.
	wantTexts(t, in.output(t, `gzip -dc "$PREFIX/include/gomca/mpi_f08.mod" | sed -n 1p`), "GFORTRAN module version '15'")
}

// neededVersions returns the symbol versions that a file asks of its libraries, if it is a dynamic ELF file.
func neededVersions(t *testing.T, path string) []string {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if file.SectionByType(elf.SHT_GNU_VERNEED) == nil {
		return nil
	}
	needs, err := file.DynamicVersionNeeds()
	if err != nil {
		t.Fatal(path, err)
	}
	var versions []string
	for _, library := range needs {
		for _, need := range library.Needs {
			versions = append(versions, need.Dep)
		}
	}
	return versions
}

// The programs are built against the old glibc, and started by its loader.
func (in installation) runsOnOldGlibc(t *testing.T) {
	needPrograms(t, "cc", "gfortran")
	sysroot := oldSysroot(t)
	const prelude = `export MCACC_CC="cc --sysroot=$1 -B$1/usr/lib64"
		old=("$1/lib64/ld-` + oldGlibc + `.so" --library-path "$1/lib64")
		`
	source := filepath.Join(jobtest.Root(), "tests/testdata/glibc.c")
	for _, btl := range []string{"sm", "tcp"} {
		const script = `mcacc "$2" -o job; mcarun -n 3 --mca btl self,$3 --mca btl_tcp_if_include lo "${old[@]}" ./job`
		wantTexts(t, in.output(t, prelude+script, sysroot, source, btl), "glibc "+oldGlibc+": MPI sums to 3, and OpenSHMEM to 3\n")
	}
	// This machine's libgfortran needs this machine's glibc, so the Fortran job runs on that.
	wantTexts(t, in.output(t, `mcacc "$DATA/fortran/hello.f90" -o job; mcarun -n 3 ./job`), "3\n")
}
