package bench

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed twin
var twinSource embed.FS

// CanCompile reports whether the mcacc in bin has gomca's C library and a compiler.
func CanCompile(bin string) bool {
	return exec.Command(filepath.Join(bin, inC), "-E", "-x", "c", os.DevNull).Run() == nil
}

func (r *runner) buildTwinOnGomca(ctx context.Context, shmem bool) (string, error) {
	mcacc := filepath.Join(r.Bin, inC)
	include, err := exec.CommandContext(ctx, mcacc, "--showme:incdirs").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, firstLines(string(include)))
	}
	// The old tags outrank LD_LIBRARY_PATH, which in a fabric's lineup leads to MPICH's libmpi_abi too.
	return r.buildTwin(ctx, strings.Trim(string(include), "\"\n"), shmem, mcacc, "-Wl,--disable-new-dtags")
}

// buildTwin returns the executable of the C twin for the library whose headers
// are in include. It compiles only what the cache lacks.
func (r *runner) buildTwin(ctx context.Context, include string, shmem bool, compiler string, flags ...string) (string, error) {
	args := []string{"-O2", "-pthread", "main.c", "pair.c", "file.c", "window.c", "collective.c", "programs.c", "waits.c", "shrink.c", "partitioned.c", "spawn.c"}
	if shmem {
		args = append(args, "-DWITH_SHMEM", "shmem.c")
	}
	args = slices.Concat(args, flags, []string{"-lm", "-o", "mcabench-twin"})
	cache := r.CacheDir
	if os.MkdirAll(cache, 0o700) != nil {
		cache = r.scratch
	}
	twin := filepath.Join(cache, "twin-"+twinKey(include, compiler, args))
	if _, err := os.Stat(twin); err == nil {
		return twin, nil
	}
	dir, err := os.MkdirTemp(cache, "build")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, twinSource); err != nil {
		return "", err
	}
	cc := exec.CommandContext(ctx, compiler, args...)
	cc.Dir = filepath.Join(dir, "twin")
	if out, err := cc.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot compile the C twin: %w: %s", err, firstLines(string(out)))
	}
	return twin, os.Rename(filepath.Join(cc.Dir, "mcabench-twin"), twin)
}

// twinKey is a digest of what a build depends on. A file that cannot be read
// counts as empty, and the compiler complains if it needs it.
func twinKey(include, compiler string, args []string) string {
	digest := sha256.New()
	fmt.Fprintln(digest, compiler, args, os.Getenv("MCACC_CC"))
	for _, files := range []struct {
		fs.FS
		pattern string
	}{{twinSource, "twin/*"}, {os.DirFS(include), "mpi.h"}, {os.DirFS(include), "shmem*.h"}} {
		names, _ := fs.Glob(files.FS, files.pattern)
		for _, name := range names {
			text, _ := fs.ReadFile(files.FS, name)
			digest.Write(text)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}
