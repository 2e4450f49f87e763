// Package abi runs programs that were built for another MPI on the layer that gomca
// has for that MPI's ABI, and refuses those that would crash or run apart.
package abi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ABI is a value of mcarun --abi.
type ABI string

// The ABIs. None leaves a program to the libraries that it finds itself. So does
// Unset, which also refuses one for Open MPI.
const (
	Unset   ABI = ""
	None    ABI = "none"
	MPICH   ABI = "mpich"
	OpenMPI ABI = "openmpi"
)

// standardLibrary is gomca's own library, and the layers' core.
const standardLibrary = "libmpi_abi.so.1"

// serving gives the ABI that serves each MPI library. abi/layers/refusals.c has the same list.
var serving = map[string]ABI{
	"libmpi.so.12": MPICH, "libmpich.so.12": MPICH, "libmpi.so.40": OpenMPI, standardLibrary: None,
	// A Fortran program may name only these, which lead to the C library where it is installed.
	"libmpifort.so.12": MPICH, "libmpichfort.so.12": MPICH, "libmpi_mpifh.so.40": OpenMPI,
}

// Apply makes the command of a job's ranks use the ABI's layer, from the installation
// that this process belongs to. It fails if the program cannot work as asked.
func (a ABI) Apply(cmd *exec.Cmd, ranks int) error {
	cmd.Env = slices.DeleteFunc(cmd.Env, isGuard) // an outer job's
	switch {
	case a == None || a == Unset && ranks == 1:
		return nil
	case a == Unset:
		cmd.Env = append(cmd.Env, openMPIGuard(ranks))
		return checkAlone(cmd, ranks)
	}
	dir, preloads, err := a.find()
	if err != nil {
		return err
	}
	// The loader takes a preloaded library for any that has its soname, whatever the RPATH.
	cmd.Env = prepend(cmd.Env, "LD_LIBRARY_PATH", dir)
	cmd.Env = extend(cmd.Env, "LD_PRELOAD", strings.Join(preloads, ":"))
	return a.check(cmd)
}

// find returns the layer's directory, and its libraries as LD_PRELOAD must name them.
func (a ABI) find() (dir string, preloads []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	lib := filepath.Join(filepath.Dir(filepath.Dir(self)), "lib")
	for _, dir = range []string{filepath.Join(lib, string(a)), filepath.Join(lib, "gomca", string(a))} {
		entries, _ := os.ReadDir(dir) // at most one of them exists
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !strings.HasPrefix(name, "preload-"):
			case strings.Contains(dir, " "): // LD_PRELOAD cannot hold a space, and LD_LIBRARY_PATH can
				preloads = append(preloads, name)
			default:
				preloads = append(preloads, filepath.Join(dir, name))
			}
		}
		if preloads != nil && strings.ContainsAny(dir, ":;") {
			return "", nil, fmt.Errorf("the loader cannot use %s, since its name has a colon or a semicolon: install gomca elsewhere", dir)
		}
		if preloads != nil {
			return dir, preloads, nil
		}
	}
	return "", nil, fmt.Errorf("%s has no libraries for --abi %s: build gomca with make, on a machine that has a C compiler", lib, a)
}

func prepend(env []string, name, item string) []string {
	return append(env, name+"="+strings.TrimSuffix(item+":"+lookup(env, name), ":"))
}

// extend puts the item last, so that a profiler that the user preloads comes before the layer.
func extend(env []string, name, item string) []string {
	return append(env, name+"="+strings.TrimPrefix(lookup(env, name)+":"+item, ":"))
}

func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
