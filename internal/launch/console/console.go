// Package console merges the output of a job's ranks without mixing their lines.
package console

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Stream is one of a rank's two outputs.
type Stream int

// The streams.
const (
	Stdout Stream = iota
	Stderr
)

func (s Stream) String() string { return [...]string{"stdout", "stderr"}[s] }

// Launcher as a Source's Rank marks the launcher's own lines, which get no label.
const Launcher = -1

// Source is where output comes from.
type Source struct {
	Rank   int
	Stream Stream
	// Spawned is 0 for the first job, and counts the jobs that are spawned from 1.
	Spawned int
	Host    string
}

const tagPattern = "[%j,%r]<%s>: "

// InDir returns the Files that put each rank's output in dir/JOB/rank.N/.
func InDir(dir string) [2]string {
	path := filepath.Join(Literal(dir), "%j", "rank.%r", "%s")
	return [2]string{path, path}
}

// Literal returns the pattern that stands for text.
func Literal(text string) string { return strings.ReplaceAll(text, "%", "%%") }

// expand fills in a pattern: %r is the rank, %j the job's number, %h the host, %s the
// stream's name, and %% a percent sign.
func (s Source) expand(pattern string) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(pattern, "%")
		text.WriteString(before)
		if !found || after == "" {
			return text.String()
		}
		switch after[0] {
		case 'r':
			text.WriteString(strconv.Itoa(s.Rank))
		case 'j':
			text.WriteString(strconv.Itoa(1 + s.Spawned))
		case 'h':
			text.WriteString(s.Host)
		case 's':
			text.WriteString(s.Stream.String())
		default:
			text.WriteByte(after[0])
		}
		pattern = after[1:]
	}
}

// Options says where output goes and how it is labelled.
type Options struct {
	Stdout, Stderr io.Writer // nil discards
	Tag            bool      // start each line with its rank and stream
	Label          string    // or with this pattern
	Timestamp      bool      // start each line with the time
	Merge          bool      // send standard error to Stdout
	Files          [2]string // by Stream, a pattern for the path of a file that also keeps each rank's output
	OnlyFiles      bool      // show nothing that goes to a file
	Append         bool      // keep what those files hold
}

// Console takes output from one goroutine.
type Console struct {
	options Options
	sinks   [2]*sink        // by Stream; one and the same if both lead to one file
	created map[string]bool // by path
}

// New returns a console.
func New(options Options) *Console {
	if options.Tag && options.Label == "" {
		options.Label = tagPattern
	}
	c := &Console{options: options, created: map[string]bool{}}
	c.sinks[Stdout] = &sink{w: options.Stdout, label: c.label}
	c.sinks[Stderr] = &sink{w: options.Stderr, label: c.label}
	if sameFile(options.Stdout, options.Stderr) {
		c.sinks[Stderr] = c.sinks[Stdout]
	}
	return c
}

func sameFile(a, b io.Writer) bool {
	stat := func(w io.Writer) os.FileInfo {
		file, _ := w.(*os.File)
		info, _ := file.Stat()
		return info
	}
	return os.SameFile(stat(a), stat(b))
}

// Write shows data, which is whole lines except perhaps for its end. last says
// that the source has ended. The console may keep data.
func (c *Console) Write(from Source, data []byte, last bool) error {
	if from.Rank == Launcher {
		return c.sinks[from.Stream].write(piece{from, data, last})
	}
	to := from
	if c.options.Merge {
		to.Stream = Stdout
	}
	if pattern := c.options.Files[to.Stream]; pattern != "" {
		if err := c.save(to.expand(pattern), data); err != nil || c.options.OnlyFiles {
			return err
		}
	}
	return c.sinks[to.Stream].write(piece{from, data, last})
}

// save appends to a rank's file. It keeps none open, since a job may have more
// ranks than a process has descriptors.
func (c *Console) save(path string, data []byte) error {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if !c.created[path] {
		c.created[path] = true
		if !c.options.Append {
			flags |= os.O_TRUNC
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (c *Console) label(from Source) []byte {
	if from.Rank == Launcher || c.options.Label == "" && !c.options.Timestamp {
		return nil
	}
	var label bytes.Buffer
	if c.options.Timestamp {
		label.WriteString(time.Now().Format("[" + time.ANSIC + "]"))
	}
	label.WriteString(from.expand(cmp.Or(c.options.Label, "<%s>: ")))
	return label.Bytes()
}

// Holding reports whether output waits for a line to be finished. While it
// does, call Tick every so often.
func (c *Console) Holding() bool { return len(c.sinks[Stdout].held)+len(c.sinks[Stderr].held) > 0 }

// Tick shows the output that has waited long enough.
func (c *Console) Tick() error { return errors.Join(c.sinks[Stdout].tick(), c.sinks[Stderr].tick()) }

// Close shows all that is held. If a message is to follow on standard error, it
// also ends the last line there.
func (c *Console) Close(messageFollows bool) error {
	err := errors.Join(c.sinks[Stdout].flush(), c.sinks[Stderr].flush())
	if s := c.sinks[Stderr]; messageFollows && s.open {
		err = errors.Join(err, s.put([]byte("\n")))
	}
	return err
}
