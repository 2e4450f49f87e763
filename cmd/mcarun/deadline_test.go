package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func fifo(t *testing.T, path string) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFIFOInPlaceOfTheCacheIsReplaced(t *testing.T) {
	dir := t.TempDir()
	cache := fifo(t, dir+"/gomca/plugins-v1")
	with(probes(t, "-n 1", "Init", "Finalize"), "XDG_CACHE_HOME="+dir, pluginPath(t, "mca_btl_sm")).Run(t).Succeeded(t)
	if info, err := os.Stat(cache); err != nil || !info.Mode().IsRegular() {
		t.Errorf("the cache is %v, %v", info, err)
	}
}

func TestAFIFOInPlaceOfTheUsersParametersIsRefused(t *testing.T) {
	dir := t.TempDir()
	path := fifo(t, dir+"/gomca/mca-params.conf")
	wantFault(t, with(probes(t, "-n 1"), "XDG_CONFIG_HOME="+dir).Run(t), 1, path, "FIFO")
	with(under(t, "", "Init"), "XDG_CONFIG_HOME="+dir).Run(t).Failed(t, path, "FIFO")
}

func TestANamedFileMayBeAPipe(t *testing.T) {
	job := mcarun(t, "--hostfile /dev/stdin --stdin none echo here")
	reader, writer := pipe(t)
	if _, err := writer.WriteString("localhost:2\n"); err != nil {
		t.Fatal(err)
	}
	writer.Close()
	job.Stdin = reader
	wantLines(t, job, "here", "here")
}

func TestTheTimeLimitCoversEveryWait(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--hostfile", "--tune"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			unfed := fifo(t, t.TempDir()+"/unfed")
			wantFault(t, mcarun(t, "--timeout 0.1", flag, unfed, "true").Run(t), 110, "time limit")
		})
	}
	t.Run("nobody reads the last message", func(t *testing.T) {
		t.Parallel()
		unread := fifo(t, t.TempDir()+"/unread")
		if r := piped(mcarun(t, "-n 1 --timeout 0.5 yes"), "1<>"+unread+" 2>&1").Run(t); r.Status != 110 {
			t.Error(r)
		}
	})
}
