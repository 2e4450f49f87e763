package launch

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
)

// BindShare, as [Job.BindTo], divides all of a host's CPUs among its ranks.
const BindShare cpus.Unit = "share"

// threadVariables say how many threads a rank keeps busy. Each is set to the
// rank's share of the CPUs, unless the user has set it.
var threadVariables = []string{"GOMAXPROCS", "OMP_NUM_THREADS"}

// bind returns the CPUs of each of the host's ranks, or none for no binding.
// The ranks can keep available CPUs busy, and have asked for that many threads each.
func bind(w *work, available, threads int) []cpus.Set {
	bindings := make([]cpus.Set, len(w.Ranks))
	switch {
	case w.BindTo == "":
		return bindings
	case w.BindTo == BindShare && (len(w.Ranks) < 2 || len(w.Ranks)*threads > available):
		return bindings // Linux shares out CPUs that are too few better than any fixed plan
	case w.BindTo == BindShare:
		return cpus.Divide(cpus.Allowed(), len(w.Ranks), threads)
	}
	each := 1
	if w.BindTo == cpus.Core || w.BindTo == cpus.HWThread {
		each = max(w.CPUsPerRank, 1)
	}
	allowed := cpus.Allowed()
	units := cpus.Split(allowed, w.BindTo)
	if w.BindTo == cpus.Core && len(w.Ranks)*each > len(units) {
		units = cpus.Split(allowed, cpus.HWThread) // ranks must share cores, but need not share threads
	}
	for i := range bindings {
		for j := range min(each, len(units)) {
			bindings[i] = append(bindings[i], units[(i*each+j)%len(units)]...)
		}
		slices.Sort(bindings[i])
	}
	return bindings
}

// threadsAsked returns the most threads that the environment of any command asks for, and at least 1.
func threadsAsked(commands map[int]*exec.Cmd) int {
	most := 1
	for _, cmd := range commands {
		for _, name := range threadVariables {
			outermost, _, _ := strings.Cut(lookup(cmd.Env, name), ",") // OpenMP takes a number for each level
			threads, _ := strconv.Atoi(strings.TrimSpace(outermost))   // what is no number asks for nothing
			most = max(most, min(threads, math.MaxInt32))
		}
	}
	return most
}

func describeBinding(host string, rank int, binding cpus.Set) []byte {
	if len(binding) == 0 {
		return fmt.Appendf(nil, "[%s] rank %d is not bound: it may use CPUs %v\n", host, rank, cpus.Allowed())
	}
	return fmt.Appendf(nil, "[%s] rank %d is bound to CPUs %v\n", host, rank, binding)
}
