package bench

import "slices"

// HostsKernel is no loop: its figure is the number of hosts that the job has.
const HostsKernel = "hosts"

// onHosts reports that the ranks run on hosts that the user has named.
func (o *Options) onHosts() bool { return len(o.HostFlags) > 0 }

// placement returns mcarun's flags for where the ranks of a job run.
func (o *Options) placement(ranks int) []string {
	switch {
	case !o.onHosts():
		return []string{"--mca", "btl_tcp_if_include", "lo"}
	case ranks == 2: // a pair is there to measure the network
		return slices.Concat(o.HostFlags, []string{"--map-by", "node"})
	}
	return o.HostFlags
}

// NeedsThisHost reports whether the row cannot run on other hosts: its figure is read from
// /proc, or its ranks share memory or a local file.
func (r Row) NeedsThisHost() bool {
	k := kernels[r.Kernel]
	return k.unit == cpuShare || k.unit == memory || k.group == files || r.Lineup == chainLineup
}
