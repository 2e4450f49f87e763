// Package console merges the output of a job's ranks without mixing their lines.
package console

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
}

// Options says where output goes and how it is labelled.
type Options struct {
	Stdout, Stderr io.Writer // nil discards
	Tag            bool      // start each line with its rank and stream
	Timestamp      bool      // start each line with the time
	Merge          bool      // send standard error to Stdout
	Dir            string    // also keep each rank's output in Dir/1/rank.N/
	OnlyFiles      bool      // with Dir: show nothing
}

// Console takes output from one goroutine.
type Console struct {
	options Options
	sinks   [2]*sink // by Stream; one and the same if both lead to one file
	created map[Source]bool
}

// New returns a console.
func New(options Options) *Console {
	c := &Console{options: options, created: map[Source]bool{}}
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
	if c.options.Dir != "" {
		if err := c.save(to, data); err != nil || c.options.OnlyFiles {
			return err
		}
	}
	return c.sinks[to.Stream].write(piece{from, data, last})
}

// save appends to a rank's file. It keeps none open, since a job may have more
// ranks than a process has descriptors.
func (c *Console) save(from Source, data []byte) error {
	dir := filepath.Join(c.options.Dir, fmt.Sprint(1+from.Spawned), fmt.Sprintf("rank.%d", from.Rank))
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if !c.created[from] {
		c.created[from] = true
		flags |= os.O_TRUNC
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(filepath.Join(dir, from.Stream.String()), flags, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (c *Console) label(from Source) []byte {
	if from.Rank == Launcher || !c.options.Tag && !c.options.Timestamp {
		return nil
	}
	var label bytes.Buffer
	if c.options.Timestamp {
		label.WriteString(time.Now().Format("[" + time.ANSIC + "]"))
	}
	if c.options.Tag {
		fmt.Fprintf(&label, "[%d,%d]", 1+from.Spawned, from.Rank)
	}
	fmt.Fprintf(&label, "<%v>: ", from.Stream)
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
