package launch

import (
	"fmt"
	"math"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/mapping"
)

// threadVariables say how many threads a rank keeps busy. Each is set to the
// rank's share of the CPUs, unless the user has set it.
var threadVariables = []string{"GOMAXPROCS", "OMP_NUM_THREADS"}

// bind returns the CPUs of each of the host's ranks, or none for no binding.
// The ranks have asked for that many threads each.
func bind(w *work, machine mapping.Machine, threads int) []cpus.Set {
	if w.Shares {
		return mapping.Shares(machine, len(w.Ranks), threads)
	}
	bindings := make([]cpus.Set, len(w.Ranks))
	for i, r := range w.Ranks {
		bindings[i] = r.CPUs
	}
	return bindings
}

// threadsAsked returns the most threads that the environment of any command asks for, and at least 1.
func threadsAsked(commands map[int]*exec.Cmd) int {
	most := 1
	for _, cmd := range commands {
		most = max(most, threadsIn(cmd.Env))
	}
	return most
}

func threadsIn(env []string) (most int) {
	for _, name := range threadVariables {
		outermost, _, _ := strings.Cut(lookup(env, name), ",")   // OpenMP takes a number for each level
		threads, _ := strconv.Atoi(strings.TrimSpace(outermost)) // what is no number asks for nothing
		most = max(most, min(threads, math.MaxInt32))
	}
	return most
}

func describeBinding(host string, rank int, binding cpus.Set, machine mapping.Machine) []byte {
	if len(binding) == 0 {
		return fmt.Appendf(nil, "[%s] rank %d is not bound: it may use CPUs %v\n", host, rank, machine.Topology.All())
	}
	return fmt.Appendf(nil, "[%s] rank %d is bound to CPUs %v\n", host, rank, binding)
}
