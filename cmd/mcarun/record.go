package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/internal/runtime/record"
	"github.com/gomca/gomca/internal/tools/profile"
	"github.com/gomca/gomca/internal/tools/timeline"
)

// recordOptions are the flags that say where a job's time goes.
type recordOptions struct {
	profiles              []string
	trace, pprof, goTrace string
	events                uint
}

// defaultEvents make a file of about 200 MB, which Perfetto still opens in a browser.
const defaultEvents = 2_000_000

func (o *recordOptions) declare(fs *pflag.FlagSet) {
	path := func(name, usage string, set func(string)) {
		fs.Func(name, usage, func(path string) error {
			if path == "" {
				return errors.New("want a path")
			}
			set(path)
			return nil
		})
	}
	path("profile", "write where the time went to `FILE`: a page, or JSON if its name ends in .json (give the flag twice for both)",
		func(path string) { o.profiles = append(o.profiles, path) })
	path("trace", "write a timeline of the calls and messages to `FILE`, for Perfetto", func(path string) { o.trace = path })
	fs.UintVar(&o.events, "trace-events", o.events, fmt.Sprintf("end the timeline after `N` events (default %d)", defaultEvents))
	path("pprof", "write each Go rank's CPU and heap profiles into `DIR`, for go tool pprof", func(path string) { o.pprof = path })
	path("go-trace", "write each Go rank's execution trace into `DIR`, for go tool trace", func(path string) { o.goTrace = path })
}

// outputs is the [launch.Recorder] that serves those flags.
type outputs struct {
	recorders []launch.Recorder
	files     []*os.File

	builder  profile.Builder
	profiles []*os.File
	timeline *timeline.Writer
	goFiles  *goFiles
	heard    bool // from some rank
}

// run runs a job, and then writes what the flags ask for, however the job has ended.
func (o *recordOptions) run(job launch.Job, run func(launch.Job) error) error {
	job.Record = record.Options{Calls: o.profiles != nil || o.trace != "", Pprof: o.pprof != "", GoTrace: o.goTrace != ""}
	if o.trace != "" {
		job.Record.Events = int(min(cmp.Or(o.events, defaultEvents), 1<<62))
	}
	if job.Record == (record.Options{}) {
		return run(job)
	}
	out := new(outputs)
	if err := out.open(o); err != nil {
		return err
	}
	job.Recorder = out
	failure := run(job)
	if failure == nil && !out.heard {
		say(os.Stderr, "warning: nothing was recorded, since no rank called the Init of this release of gomca")
	}
	return errors.Join(failure, out.close(job.Command(), failure))
}

func (out *outputs) open(o *recordOptions) error {
	for _, path := range o.profiles {
		file, err := out.create(path)
		if err != nil {
			return fmt.Errorf("--profile: %w", err)
		}
		out.profiles = append(out.profiles, file)
	}
	if o.profiles != nil {
		out.recorders = append(out.recorders, &out.builder)
	}
	if o.trace != "" {
		file, err := out.create(o.trace)
		if err != nil {
			return fmt.Errorf("--trace: %w", err)
		}
		out.timeline = timeline.New(file)
		out.recorders = append(out.recorders, out.timeline)
	}
	var err error
	out.goFiles, err = newGoFiles(o.pprof, o.goTrace)
	out.recorders = append(out.recorders, out.goFiles)
	return err
}

func (out *outputs) create(path string) (*os.File, error) {
	if old, err := os.Stat(path); err == nil && old.Mode().IsRegular() {
		if isProgram(path, old) {
			return nil, fmt.Errorf("%s is a program, and would be overwritten. Name a file to write, and then the program", path)
		}
		for _, file := range out.files {
			if other, err := file.Stat(); err == nil && os.SameFile(old, other) {
				return nil, fmt.Errorf("%s is named twice. Give each output a file of its own", path)
			}
		}
	}
	file, err := os.Create(path)
	out.files = append(out.files, file)
	return file, err
}

// isProgram allows for file systems on which every file is executable.
func isProgram(path string, info os.FileInfo) bool {
	return info.Mode()&0o111 != 0 && !hasExtension(path, ".html") && !hasExtension(path, ".json")
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

func (out *outputs) Start(hosts []launch.Host) {
	for _, r := range out.recorders {
		r.Start(hosts)
	}
}

func (out *outputs) Take(rank int, report *record.Report) {
	out.heard = true
	for _, r := range out.recorders {
		r.Take(rank, report)
	}
}

func (out *outputs) close(command string, failure error) error {
	errs := []error{out.goFiles.err}
	p := out.builder.Profile(command, failure)
	for _, file := range out.profiles {
		write := p.WritePage
		if hasExtension(file.Name(), ".json") {
			write = p.WriteJSON
		}
		errs = append(errs, buffered(file, write))
	}
	if out.timeline != nil {
		errs = append(errs, out.timeline.Close())
		if ranks := out.timeline.Truncated(); ranks != nil {
			say(os.Stderr, fmt.Sprintf("warning: the timeline of %.200s ends early. Raise --trace-events, or trace a shorter run.", ranges.Ranks(ranks)))
		}
	}
	for _, file := range out.files {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}

func buffered(file *os.File, write func(io.Writer) error) error {
	w := bufio.NewWriter(file)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}
