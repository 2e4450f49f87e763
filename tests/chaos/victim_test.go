package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// role is what a process does in a job.
type role string

const (
	rank     role = "rank"
	plugin   role = "plugin"
	agent    role = "agent"
	launcher role = "launcher"
)

// victim is a process of the job.
type victim struct {
	pid  int
	role role
	name string // of its executable
}

func executable(pid int) string {
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return filepath.Base(path)
}

var parentLine = regexp.MustCompile(`PPid:\s*(\d+)`)

// identify looks at the parent too, since a child looks like that until its exec.
func identify(running *jobtest.Running, pid int) victim {
	v := victim{pid: pid, name: executable(pid)}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := parentLine.FindSubmatch(status)
	if found == nil {
		return v
	}
	parent, _ := strconv.Atoi(string(found[1]))
	switch byMcarun := executable(parent) == "mcarun"; {
	case pid == running.Pid && v.name == "mcarun":
		v.role = launcher
	case strings.HasPrefix(v.name, "mca_"):
		v.role = plugin
	case v.name == "mcarun" && executable(parent) == "setsid":
		v.role = agent
	case v.name == executable(os.Getpid()) && byMcarun:
		v.role = rank
	}
	return v
}

// choose returns a process in that role, other than spared, as soon as there
// is one. It returns the zero victim if none comes, or none is wanted.
func choose(running *jobtest.Running, r *rand.Rand, wanted role, spared int) victim {
	for limit := time.Now().Add(bound); wanted != "" && !running.Ended() && time.Now().Before(limit); time.Sleep(time.Millisecond) {
		var found []victim
		for _, pid := range running.Processes() {
			if v := identify(running, pid); v.role == wanted && pid != spared {
				found = append(found, v)
			}
		}
		if found != nil {
			return pick(r, found...)
		}
	}
	return victim{}
}

// signal returns the victim, or the zero one if it has gone.
func (v victim) signal(running *jobtest.Running, signal syscall.Signal) victim {
	if v.pid == 0 || !running.TrySignal(v.pid, signal) {
		return victim{}
	}
	return v
}

// cause is what mcarun must say when the victim is killed.
func (v victim) cause() *regexp.Regexp {
	switch v.role {
	case rank:
		return regexp.MustCompile(fmt.Sprintf(`(?m)^mcarun: rank \d+ \(.*, pid %d on .*\) was killed by signal 9`, v.pid))
	case plugin:
		// A rank that has finalized has no launcher to tell, and says it itself.
		death := `plugin \S*/` + v.name + ` was killed by signal 9`
		return regexp.MustCompile(`(?m)^mcarun: .*` + death + `|` + death + `.*\nmcarun: rank \d+ .* exited with status 1,`)
	case agent:
		return regexp.MustCompile(`(?m)^mcarun: (\S+ lost host node2|cannot start an agent on node2)`)
	}
	return regexp.MustCompile("") // it cannot speak of its own death
}
