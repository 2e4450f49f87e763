package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/launch/mapping"
	"github.com/gomca/gomca/internal/tools/cli"
)

// declareOutput declares the flags that say what is shown, and where output goes.
func (o *options) declareOutput(fs *pflag.FlagSet) {
	out := &o.output
	fs.BoolVar(&out.Tag, "tag-output", out.Tag, "start each line with its rank")
	fs.BoolVar(&out.Timestamp, "timestamp-output", out.Timestamp, "start each line with the time")
	fs.BoolVar(&out.Merge, "merge-stderr-to-stdout", out.Merge, "send the ranks' standard error to standard output")
	fs.Func("output-filename", "also keep each rank's output under `DIR` (only there, with DIR:nocopy)", func(operand string) error {
		dir, only := strings.CutSuffix(operand, ":nocopy")
		if dir != "" {
			out.Files, out.OnlyFiles = console.InDir(dir), out.OnlyFiles || only
		}
		return nil
	})
	cli.Alias(fs, "output-filename", "output-directory")
	fs.Func("output", "Open MPI 5's spelling of the output flags: a `LIST` of tag, tag-detailed, rank, timestamp, merge, dir=DIR, file=NAME and nocopy", each(o.setOutput))
	fs.Func("display", "Open MPI 5's spelling of --display-map and its like: a `LIST` of allocation, map and bindings", each(o.setDisplay))
	fs.BoolVar(&o.displayHosts, "display-allocation", o.displayHosts, "print each host's slots")
	fs.StringVar(&o.pidFile, "report-pid", o.pidFile, "write mcarun's process id to `FILE`, or to standard output (-) or error (+)")

	// Hydra's
	fs.BoolFunc("prepend-rank", "", func(string) error { return setPattern(&out.Label, "[%r] ") })
	cli.Alias(fs, "prepend-rank", "l")
	fs.Func("prepend-pattern", "", func(pattern string) error { return setPattern(&out.Label, pattern) })
	for stream, name := range []string{console.Stdout: "outfile", console.Stderr: "errfile"} {
		fs.Func(name+"-pattern", "", func(pattern string) error {
			out.OnlyFiles = true
			return setPattern(&out.Files[stream], pattern)
		})
		cli.Alias(fs, name+"-pattern", name)
	}
	cli.Hide(fs, "prepend-rank", "prepend-pattern", "outfile-pattern", "errfile-pattern")
}

// each parses a list with commas, an item at a time.
func each(set func(item string) error) func(string) error {
	return func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			if err := set(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// setPattern takes one of Hydra's patterns, whose %g is the console's %j.
func setPattern(target *string, pattern string) error {
	if strings.Contains(strings.NewReplacer("%%", "", "%r", "", "%g", "", "%h", "").Replace(pattern), "%") {
		return errors.New("a pattern may hold %r for the rank, %h for the host, %g for the job and %%")
	}
	*target = strings.NewReplacer("%%", "%%", "%g", "%j").Replace(pattern)
	return nil
}

func (o *options) setOutput(item string) error {
	out := &o.output
	if i := strings.LastIndex(item, ":"); i >= 0 && mapping.Expand(item[i+1:], "nocopy", "copy", "raw") != "" {
		return errors.Join(o.setOutput(item[:i]), o.setOutput(item[i+1:]))
	}
	key, value, _ := strings.Cut(item, "=")
	word := mapping.Expand(key, "tag", "tag-detailed", "tag-fullname", "rank", "timestamp", "merge-stderr-to-stdout", "directory", "filename", "nocopy", "copy", "raw")
	switch {
	case word == "tag" || word == "tag-fullname":
		out.Tag = true
	case word == "tag-detailed":
		out.Label = "[%j,%r][%h]<%s>: "
	case word == "rank":
		out.Label = "[%r]<%s>: "
	case word == "timestamp":
		out.Timestamp = true
	case word == "merge-stderr-to-stdout":
		out.Merge = true
	case word == "directory" && value != "":
		out.Files = console.InDir(value)
	case word == "filename" && value != "":
		out.Files = [2]string{console.Literal(value) + ".%j.%r.out", console.Literal(value) + ".%j.%r.err"}
	case word == "nocopy" || word == "copy":
		out.OnlyFiles = word == "nocopy"
	case word == "raw": // a line with no end is shown soon anyway
	default:
		return fmt.Errorf("%q is not one of tag, tag-detailed, rank, timestamp, merge, dir=DIR, file=NAME and nocopy", item)
	}
	return nil
}

func (o *options) setDisplay(item string) error {
	switch mapping.Expand(item, "allocation", "map", "map-devel", "bindings") {
	case "allocation":
		o.displayHosts = true
	case "map", "map-devel":
		o.displayMap = true
	case "bindings":
		o.reportBindings = true
	default:
		return fmt.Errorf("%q is not one of allocation, map and bindings; hwloc's lstopo shows a host's topology", item)
	}
	return nil
}

func (o *options) reportPid() (err error) {
	line := fmt.Appendln(nil, os.Getpid())
	switch o.pidFile {
	case "":
	case "-":
		_, err = os.Stdout.Write(line)
	case "+":
		_, err = os.Stderr.Write(line)
	default:
		err = os.WriteFile(o.pidFile, line, 0o666)
	}
	if err != nil {
		return fmt.Errorf("--report-pid: %w", err)
	}
	return nil
}
