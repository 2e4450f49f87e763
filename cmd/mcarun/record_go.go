package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/record"
)

// goFiles is a [launch.Recorder] that keeps what Go's profilers write in each rank.
type goFiles struct {
	dirs  map[string]string // by the suffix of a file
	begun map[string]bool   // by path
	err   error
}

func newGoFiles(pprof, trace string) (*goFiles, error) {
	for flag, dir := range map[string]string{"--pprof": pprof, "--go-trace": trace} {
		if dir == "" {
			continue
		}
		if err := cmp.Or(os.MkdirAll(dir, 0o777), unix.Access(dir, unix.W_OK|unix.X_OK)); err != nil {
			return nil, fmt.Errorf("%s %s: %w", flag, dir, err)
		}
	}
	return &goFiles{dirs: map[string]string{record.CPUProfile: pprof, record.HeapProfile: pprof, record.GoTrace: trace}}, nil
}

func (f *goFiles) Start([]launch.Host) { f.begun = map[string]bool{} }

func (f *goFiles) Take(rank int, report *record.Report) {
	for suffix, dir := range f.dirs {
		if data := report.Files[suffix]; dir != "" && data != nil && f.err == nil {
			f.err = f.append(filepath.Join(dir, fmt.Sprint("rank-", rank, suffix)), data)
		}
	}
}

// append keeps no file open, since there may be more ranks than descriptors.
func (f *goFiles) append(path string, data []byte) error {
	flags := os.O_WRONLY | os.O_APPEND
	if !f.begun[path] {
		flags |= os.O_CREATE | os.O_TRUNC
	}
	f.begun[path] = true
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}
