package launch

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// descriptorsPerRank is how many an agent keeps open for each rank.
const descriptorsPerRank = 6

func limitOn(resource int) uint64 {
	limit := unix.Rlimit{Cur: unix.RLIM_INFINITY}
	_ = unix.Getrlimit(resource, &limit) // fails only for an unknown resource
	return limit.Cur
}

// checkRoom refuses a host's ranks before it has started as many as fit.
func checkRoom(w *work) error {
	if need, limit := descriptorsPerRank*len(w.Ranks), limitOn(unix.RLIMIT_NOFILE); uint64(need) > limit {
		return &Failure{StatusCannotRun, fmt.Sprintf("cannot start %d ranks on %s: they need %d descriptors, and ulimit -n allows %d. "+
			"Raise the hard limit, or start fewer ranks on each host.", len(w.Ranks), w.Host, need, limit)}
	}
	return nil
}

// Explain returns an error's text, and names the limit behind it if the kernel's words do not.
func Explain(err error) string {
	if errors.Is(err, unix.EMFILE) {
		return err.Error() + "\nRaise ulimit -n."
	}
	return err.Error()
}

var warnedOfThreads sync.Once

// WarnOfThreads says, once, if this host may have too few threads for that many
// ranks. It speaks at once, since this process may be the one to die for want of one.
func WarnOfThreads(ranks int) {
	const own, perRank = 64, 16 // each with its plugins
	if limit := limitOn(unix.RLIMIT_NPROC); limit < own+perRank*uint64(ranks) && os.Getuid() != 0 {
		warnedOfThreads.Do(func() {
			host, _ := os.Hostname() // the warning is of use without it
			fmt.Fprintf(os.Stderr, "mcarun: warning: ulimit -u allows %d threads on %s, which may be too few for this job\n", limit, host)
		})
	}
}

// tightLimits is a note on the limits that a host's ranks could well have met, or
// empty. Go's runtime dies of them with words that name none, or the wrong one.
func tightLimits(w *work) string {
	local, all := uint64(len(w.Ranks)), uint64(len(w.PMI.Hosts))
	var tight []string
	for _, l := range []struct {
		resource    int
		ample, unit uint64
		words       string
	}{
		{unix.RLIMIT_NOFILE, 64 + descriptorsPerRank*local + 2*all, 1, "ulimit -n allows %d descriptors"},
		{unix.RLIMIT_NPROC, 64 * (1 + local), 1, "ulimit -u allows %d threads for the user"},
		{unix.RLIMIT_AS, 1 << 36, 1 << 20, "ulimit -v allows %d MiB of address space"},
		{unix.RLIMIT_DATA, 1 << 32, 1 << 20, "ulimit -d allows %d MiB of data"},
		{unix.RLIMIT_FSIZE, 1 << 30, 1 << 10, "ulimit -f allows %d KiB in a file or in shared memory"},
	} {
		if limit := limitOn(l.resource); limit < l.ample {
			tight = append(tight, fmt.Sprintf(l.words, limit/l.unit))
		}
	}
	if tight == nil {
		return ""
	}
	return fmt.Sprintf("\nThe cause may be a tight limit on %s: %s.", w.Host, strings.Join(tight, ", and "))
}
