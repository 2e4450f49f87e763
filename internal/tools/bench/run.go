package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/child"
)

// Options says how rows are run.
type Options struct {
	Bin        string            // the directory of mcarun and the plugins
	Self       string            // the executable of the Go ranks
	MCA        map[string]string // parameters for gomca
	Tune       []string          // parameter files for gomca
	HostFlags  []string          // for mcarun, unless the ranks run on this host
	WithC      bool              // gomca's C library and a compiler are there
	CacheDir   string            // keeps the built C programs, if set
	PeerDir    string
	Peers      map[string]bool // from ChoosePeers
	Rounds     int             // jobs for each contender and row
	Time       time.Duration   // spent on a row in one job
	Timeout    time.Duration   // after which a row is given up
	ProfileDir string          // where the Go ranks write CPU profiles, if anywhere
	Progress   io.Writer
	Verbose    bool // show each job's command and standard error
}

// task is one loop in a contender's job. Rows that differ only for gomca share
// a peer's task.
type task struct {
	job
	kernel  string
	bytes   int // or microseconds, if the kernel takes a time
	buffers string
}

// job is what the tasks of one launch have in common.
type job struct {
	contender
	ranks int
	shmem bool
	only  Row // a row that runs alone
}

func (r Row) task(c contender) task {
	if c.chain {
		return task{job: job{contender: c, ranks: 2 * r.Ranks}, kernel: "chain", bytes: r.Bytes}
	}
	t := task{job{contender: c, ranks: r.Ranks, shmem: r.shmem()}, r.Kernel, cmp.Or(r.Micros, r.Bytes), r.Buffers}
	if t.buffers == Alloc && c.peer != "" {
		t.buffers = ""
	}
	if kernels[r.Kernel].kills {
		t.args += " " + withFT
	}
	if kernels[r.Kernel].alone {
		t.only = Row{Kernel: t.kernel, Bytes: t.bytes, Buffers: t.buffers}
	}
	return t
}

// String returns the task as the ranks take it.
func (t task) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%d:%s", t.kernel, t.bytes, t.buffers), ":")
}

type runner struct {
	Options
	scratch    string
	mark       child.Mark // on every process of a job
	samples    map[task][]sample
	failures   map[task]error
	floors     []float64
	contenders []contender // if not nil, they run every row in place of its lineup
}

func newRunner(o Options, scratch string) *runner {
	return &runner{Options: o, scratch: scratch, mark: child.NewMark("MCABENCH_JOB"), samples: map[task][]sample{}, failures: map[task]error{}}
}

// Run measures rows. If ctx ends first, it returns the figures so far, with
// ctx's error.
func Run(ctx context.Context, rows []Row, o Options) (*Report, error) {
	scratch, err := os.MkdirTemp("", "mcabench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	r := newRunner(o, scratch)
	defer r.mark.Guard()()
	err = r.measure(ctx, rows)
	return r.report(rows), err
}

func (r *runner) measure(ctx context.Context, rows []Row) (err error) {
	// The later rounds are only for rows whose contenders share no floor.
	for round := 0; round < 2*r.Rounds+1 && err == nil; round++ {
		label := fmt.Sprintf("round %d/%d", round+1, r.Rounds)
		var due []task
		for _, row := range rows {
			if round < r.Rounds {
				due = append(due, r.tasks(row)...)
			} else {
				due, label = append(due, r.offFloor(row)...), "again, as the floor moved"
			}
		}
		err = r.runRound(ctx, label, due)
	}
	return err
}

// tasks returns a row's task for each contender, the subject first.
func (r *runner) tasks(row Row) []task {
	var tasks []task
	contenders := r.contenders
	if contenders == nil {
		contenders = lineups[row.Lineup].contenders
	}
	for _, c := range contenders {
		if c.second && !r.WithC {
			continue
		}
		if (c.peer == "" || r.Peers[c.name]) && c.runs(row) {
			tasks = append(tasks, row.task(c))
		}
	}
	return tasks
}

// offFloor returns what to run again if a row's contenders share no floor: those
// with no job at the latest floor, which is the likeliest to come next.
func (r *runner) offFloor(row Row) []task {
	if !slices.ContainsFunc(r.result(row).Figures, func(f Figure) bool { return f.OffFloor }) {
		return nil
	}
	return slices.DeleteFunc(r.tasks(row), func(t task) bool { return len(atFloor(r.samples[t], r.floors[len(r.floors)-1])) > 0 })
}

// runRound runs tasks in as few jobs as it can. As they come row by row, the
// contenders take turns.
func (r *runner) runRound(ctx context.Context, label string, due []task) error {
	for {
		due = slices.DeleteFunc(due, func(t task) bool { return r.failures[t] != nil })
		if len(due) == 0 {
			return nil
		}
		var tasks []task
		for _, t := range due {
			if t.job == due[0].job && !slices.Contains(tasks, t) {
				tasks = append(tasks, t)
			}
		}
		done, err := r.runTasks(ctx, label, tasks)
		if err != nil {
			return err
		}
		due = slices.DeleteFunc(due, func(t task) bool { return slices.Contains(done, t) })
	}
}

// runTasks runs one job, and returns the tasks that it measured. If those are
// not all, another has been marked failed.
func (r *runner) runTasks(ctx context.Context, label string, tasks []task) ([]task, error) {
	j := tasks[0].job
	argv, env, err := r.command(ctx, j)
	out := outcome{err: err}
	if err == nil {
		argv = append(argv, fmt.Sprint(r.Time.Seconds()*1e3))
		for _, t := range tasks {
			if t.kernel != startKernel {
				argv = append(argv, t.String())
			}
		}
		if r.Verbose {
			fmt.Fprintln(r.Progress, strings.Join(slices.Concat(env, argv), " "))
		}
		out = r.runJob(ctx, argv, env, tasks)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	done := r.record(tasks, out)
	fmt.Fprintf(r.Progress, "%s: %s on %d ranks, %d of %d rows in %.1f s\n", label, j.name, j.ranks, len(done), len(tasks), out.elapsed.Seconds())
	return done, nil
}

func (r *runner) record(tasks []task, out outcome) (done []task) {
	done = tasks[:len(out.samples)]
	for i, t := range done {
		s := out.samples[i]
		r.samples[t] = append(r.samples[t], s)
		if r.Verbose {
			fmt.Fprintf(r.Progress, "  %s: %s, floor %.0f then %.0f ns\n", t, kernels[t.kernel].unit.format(s.value), s.floors[0], s.floors[1])
		}
	}
	var failed []task
	switch {
	case !out.ready:
		failed = tasks
	case len(done) < len(tasks):
		failed = tasks[len(done):][:1]
	case out.err != nil && tasks[0].peer == "": // a peer's figures stand however it ends
		failed = tasks[len(tasks)-1:]
	}
	for _, t := range failed {
		r.failures[t] = out.err
	}
	return done
}
