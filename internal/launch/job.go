// Package launch starts the ranks of a job and sees them to their end.
//
// The head, which is the caller of [Run], maps ranks to hosts, joins the hosts'
// barriers, shows output and decides why a job failed. One agent on each host
// starts that host's ranks, serves them PMI and reports to the head. The agent
// of the head's own host runs in the same process; the others run [ServeAgent]
// at the far end of ssh or srun. Both kinds exchange the same messages.
package launch

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/gomca/gomca/internal/launch/abi"
	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/launch/mapping"
	"github.com/gomca/gomca/internal/runtime/record"
)

// Exit statuses that are the launcher's own.
const (
	StatusFailed    = 1
	StatusTimeout   = 110 // ETIMEDOUT, as mpirun has it
	StatusCannotRun = 126
	StatusNotFound  = 127
)

// EndingTime is how long after its Timeout a job may take to end in good order.
const EndingTime = answerTimeout + 2*signalGrace + drainTimeout + time.Second

// AllRanks, as [Job.StdinRank], gives every rank a copy of the input.
const AllRanks = -2

// App is one program of a job.
type App struct {
	Argv  []string
	Ranks int          // 0 fills the free slots
	Env   []string     // NAME=value, added to its ranks' environment on every host
	Dir   string       // empty for the caller's working directory
	Hosts []hosts.Host // nil for this host
	Path  []string     // where to look for the program, before PATH
}

// Prepare is called once on each host before its ranks start, with their
// environment. It returns entries to add to that, or an error that stops the job.
type Prepare func(env []string) ([]string, error)

// Job is what to run, and how. Only Apps is required.
type Job struct {
	Apps []App

	// Env is the environment of the ranks on this host; nil means the caller's.
	// Ranks on other hosts get its OMPI_, GOMCA_, SHMEM_, SMA_, UCX_ and FI_ variables, GOMAXPROCS and OMP_NUM_THREADS.
	Env     []string
	Exports []string // NAME=value, added to that on every host
	Prepare Prepare  // for this host
	ABI     abi.ABI  // the MPI that the programs were built for, if gomca is to stand in for it

	Mapping        mapping.Policy
	ReportBindings bool
	DisplayMap     bool
	DisplayHosts   bool
	Stats          bool // end with the ranks' traffic and waiting

	Record   record.Options
	Recorder Recorder    // takes what Record asks for, or is nil
	Looks    <-chan Look // or nil

	Stdin     io.Reader // nil for none
	StdinRank int       // or AllRanks
	Output    console.Options

	Timeout time.Duration    // 0 for none
	Began   time.Time        // from when Timeout counts; zero for the call of Run
	Signals <-chan os.Signal // from [NotifySignals], or nil
	Remote  Remote

	TimeoutSetting string // what a user raises Timeout by, if not --timeout

	Grace    time.Duration // for the ranks to exit, after Signals has given SIGTERM
	Restarts int           // how many more times to run the job, while it fails
}

// Failure is the first cause of a job's failure.
type Failure struct {
	Status  int // what the launcher should exit with
	Message string
}

func (f *Failure) Error() string { return f.Message }

// Run runs a job. It returns when the job's processes are gone and all their
// output is written: nil if every rank succeeded, or else a [*Failure].
// Cancelling ctx ends the job. Several jobs may run at once.
func Run(ctx context.Context, job Job) error {
	if failure := runAttempts(ctx, job); failure != nil {
		return failure
	}
	return nil
}
