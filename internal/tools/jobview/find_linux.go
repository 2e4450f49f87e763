package jobview

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// Only returns this user's one job.
func Only() (Job, error) {
	jobs, err := running()
	jobs = slices.DeleteFunc(jobs, func(j Job) bool { return j.user != os.Geteuid() })
	switch {
	case err != nil:
		return Job{}, err
	case len(jobs) == 0:
		return Job{}, errors.New("you have no running job whose mcarun is on this host")
	case len(jobs) == 1:
		return jobs[0], nil
	}
	text := fmt.Sprintf("you have %d jobs on this host. Name one, as in --job %d:", len(jobs), jobs[0].PID)
	for _, j := range jobs {
		words, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", j.PID)) // it may just have ended
		text += fmt.Sprintf("\n%9d  %.100s", j.PID, inquiry.Printable(strings.TrimSpace(strings.ReplaceAll(string(words), "\x00", " "))))
	}
	return Job{}, errors.New(text)
}

// Of returns the job of a process: of mcarun, or of one that descends from it.
func Of(pid int) (Job, error) {
	jobs, err := running()
	if err != nil {
		return Job{}, err
	}
	for at := pid; at > 0; at = parentOf(at) {
		named := slices.DeleteFunc(slices.Clone(jobs), func(j Job) bool { return j.PID != at })
		if own := slices.IndexFunc(named, func(j Job) bool { return j.user == os.Geteuid() }); own >= 0 {
			return named[own], nil
		}
		if len(named) > 0 {
			return Job{}, errNotOwn(pid)
		}
	}
	return Job{}, fmt.Errorf("process %d is not a running mcarun, or a rank of one on this host. Run mcainfo --job on the host of the job's mcarun", pid)
}

// parentOf is 0 if there is none.
func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return parent
}
