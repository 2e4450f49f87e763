package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/internal/tools/jobview"
)

// jobOptions are the flags that look at a running job.
type jobOptions struct {
	wanted, watch bool
	pid           int // 0 for the user's only job
}

func (o *jobOptions) declare(fs *pflag.FlagSet) {
	cli.Optional(fs, "job", "show what each rank of a running job does; `PID` is mcarun's or a rank's, and needed only if you have several", func(pid string) (err error) {
		o.wanted = true
		if pid == "" {
			return nil
		}
		o.pid, err = strconv.Atoi(pid)
		if err != nil || o.pid < 1 {
			return errors.New("want the number of a process")
		}
		return nil
	})
	fs.BoolVar(&o.watch, "watch", false, "with --job, look again every second until the job ends")
}

const watchInterval = time.Second

// show writes at once, and not through a buffer.
func (o *jobOptions) show(out io.Writer, f format) error {
	if f == formatParsable {
		return errors.New("--job has no --parsable form: use --json")
	}
	find := jobview.Only
	if o.pid != 0 {
		find = func() (jobview.Job, error) { return jobview.Of(o.pid) }
	}
	job, err := find()
	if err != nil {
		return err
	}
	var earlier *jobview.View
	for {
		view, err := job.Look()
		if earlier != nil && errors.Is(err, jobview.ErrEnded) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := o.print(out, f, view, earlier); err != nil || !o.watch {
			return err
		}
		earlier = view
		time.Sleep(watchInterval)
	}
}

func (o *jobOptions) print(out io.Writer, f format, view, earlier *jobview.View) error {
	if f == formatJSON {
		encoder := json.NewEncoder(out)
		if !o.watch { // which gives each view one line
			encoder.SetIndent("", "  ")
		}
		return encoder.Encode(view)
	}
	lines := view.Lines(earlier)
	text := strings.Join(lines, "\n") + "\n"
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if o.watch && err == nil && height > 2 {
		text = screenful(lines, width, height)
	} else if earlier != nil {
		text = "\n" + text
	}
	_, err = io.WriteString(out, text)
	return err
}

// screenful overwrites a terminal from its top, which does not flicker as clearing it would.
func screenful(lines []string, width, height int) string {
	const home, clearLine, clearBelow = "\x1b[H", "\x1b[K", "\x1b[J"
	if shown := height - 2; len(lines) > shown+1 {
		lines = append(lines[:shown:shown], fmt.Sprintf("and %d more lines, which mcainfo --job shows", len(lines)-shown))
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%.*s%s\n", max(width-1, 1), line, clearLine)
	}
	return home + text.String() + clearBelow
}
