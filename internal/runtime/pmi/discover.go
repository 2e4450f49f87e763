package pmi

import (
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"
)

// takenVar is set by a rank that has taken its launcher's connection, so that
// its children know that the launcher's other variables are not about them.
const takenVar = "GOMCA_PMI_TAKEN"

// Variables lists the environment variables that tie a process to a PMI
// server. A launcher must not let its ranks inherit them.
var Variables = []string{"PMI_FD", "PMI_PORT", "PMI_ID", "PMI_RANK", "PMI_SIZE", SpawnedVar, "PMI_JOBID", takenVar}

const needPMIx = "install the plugin mca_bootstrap_pmix beside an mcainfo that is on PATH, or "

// foreignLaunchers gives the signs of being one of several processes that a
// launcher started without PMI-1: a variable that is above a limit.
var foreignLaunchers = []struct {
	variable  string
	limit     int
	name, fix string
}{
	{"OMPI_COMM_WORLD_SIZE", 1, "Open MPI's mpirun", needPMIx + "start it with mcarun"},
	{"PMIX_RANK", 0, "a PMIx launcher", needPMIx + "start it with mcarun, or with srun --mpi=pmi2"},
	{"SLURM_STEP_NUM_TASKS", 1, "srun", "start it with srun --mpi=pmi2, or with mcarun"},
	{"PMI_SIZE", 1, "a launcher", "start it with mcarun, srun --mpi=pmi2 or MPICH's mpiexec"},
	{"MV2_COMM_WORLD_SIZE", 1, "MVAPICH's mpirun_rsh", "start it with mcarun"},
	{"PALS_RANKID", 0, "HPE's PALS", "start it with mcarun"},
}

// Connect joins the job that this process was started in. With no launcher,
// and in a child of a rank, that is a job of one. Under mcarun, it may be called again
// after Finalize.
func Connect() (*Client, error) {
	var (
		c   *Client
		err error
	)
	switch {
	case spareDescriptor != "":
		c, err = connectDescriptor(spareDescriptor)
	case os.Getenv("PMI_FD") != "":
		c, err = connectDescriptor(os.Getenv("PMI_FD"))
	case os.Getenv("PMI_PORT") != "":
		c, err = connectPort(os.Getenv("PMI_PORT"), os.Getenv("PMI_ID"))
	default:
		return Alone()
	}
	if err != nil {
		return nil, err
	}
	Take("PMI_FD", "PMI_PORT", "PMIX_NAMESPACE") // a launcher may offer both protocols
	if err := c.greet(); err != nil {
		c.conn.Close()
		return nil, err
	}
	c.keepSpare()
	return c, nil
}

// Take hides the variables that lead to the launcher, so that a child of this rank is a job of one.
func Take(variables ...string) {
	for _, name := range variables {
		os.Unsetenv(name)
	}
	os.Setenv(takenVar, "1")
}

// Launched reports whether this process has been given a way to a PMI-1 server.
func Launched() bool {
	return spareDescriptor != "" || os.Getenv("PMI_FD") != "" || os.Getenv("PMI_PORT") != ""
}

// Alone returns the client of a job of one, which has no launcher.
func Alone() (*Client, error) {
	if err := checkAlone(); err != nil {
		return nil, err
	}
	return &Client{size: 1}, nil
}

// checkAlone refuses to run as a job of one what was meant to be one of many.
func checkAlone() error {
	if os.Getenv(takenVar) != "" {
		return nil
	}
	for _, l := range foreignLaunchers {
		if n, _ := strconv.Atoi(os.Getenv(l.variable)); n > l.limit {
			return fmt.Errorf("this is one of several processes started by %s (%s=%d) without PMI-1, so it cannot find the others: %s",
				l.name, l.variable, n, l.fix)
		}
	}
	return nil
}

func connectDescriptor(number string) (*Client, error) {
	fd, err := strconv.Atoi(number)
	if err == nil {
		_, err = syscall.Getpeername(fd)
	}
	if err != nil {
		return nil, fmt.Errorf("PMI_FD=%s is not a connection to the launcher (%w): "+
			"a wrapper must leave that descriptor open (in Python, pass close_fds=False); to run alone, use mcarun -n 1", number, err)
	}
	syscall.CloseOnExec(fd)
	// Only a descriptor that does not block is served by Go's poller.
	if err := syscall.SetNonblock(fd, true); err != nil {
		return nil, fmt.Errorf("PMI_FD=%d: %w", fd, err)
	}
	rank, size, err := place(os.Getenv("PMI_RANK"), os.Getenv("PMI_SIZE"))
	if err != nil {
		return nil, err
	}
	return newClient(inherited{os.NewFile(uintptr(fd), "launcher"), fd}, rank, size), nil
}

// inherited is a socket that a wrapper script may hand to another program next.
type inherited struct {
	io.ReadWriteCloser
	fd int
}

// Close leaves the socket blocking, as it was found.
func (s inherited) Close() error {
	spare, err := syscall.Dup(s.fd)
	if err == nil {
		defer syscall.Close(spare)
		defer syscall.SetNonblock(spare, false) //nolint:errcheck // a courtesy to the next program
	}
	return s.ReadWriteCloser.Close()
}

// connectPort serves Hydra's -pmi-port mode, where rank and size come by wire.
func connectPort(address, id string) (*Client, error) {
	conn, err := net.DialTimeout("tcp", address, 30*time.Second)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the launcher at PMI_PORT=%s: %w", address, err)
	}
	c := newClient(conn, 0, 0)
	_, err = c.call("initack", "cmd=initack pmiid="+id)
	var set [3]message // size, rank, debug
	for i := 0; i < len(set) && err == nil; i++ {
		set[i], err = c.await("set")
	}
	if err == nil {
		c.rank, c.size, err = place(set[1]["rank"], set[0]["size"])
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

func place(rankText, sizeText string) (rank, size int, err error) {
	rank, rankErr := strconv.Atoi(rankText)
	size, sizeErr := strconv.Atoi(sizeText)
	if rankErr != nil || sizeErr != nil || rank < 0 || rank >= size {
		return 0, 0, fmt.Errorf("the launcher gave PMI_RANK=%q and PMI_SIZE=%q, which is no place in a job: start the program with mcarun", rankText, sizeText)
	}
	return rank, size, nil
}
