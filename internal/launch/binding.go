package launch

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/cpus"
)

// bind returns the CPUs of each of the host's ranks, or none for no binding.
func bind(w *work) []cpus.Set {
	bindings := make([]cpus.Set, len(w.Ranks))
	if w.BindTo == "" {
		return bindings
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

func describeBinding(host string, rank int, binding cpus.Set) []byte {
	if len(binding) == 0 {
		return fmt.Appendf(nil, "[%s] rank %d is not bound: it may use CPUs %v\n", host, rank, cpus.Allowed())
	}
	return fmt.Appendf(nil, "[%s] rank %d is bound to CPUs %v\n", host, rank, binding)
}
