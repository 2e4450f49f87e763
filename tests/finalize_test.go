package tests

import (
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

func TestAWaitForARankInFinalizeEnds(t *testing.T) {
	t.Parallel()
	const (
		noMessage    = "rank 1 has called Finalize, and has sent no message with tag 5 on world"
		noCollective = "which has called Finalize"
	)
	cases := map[string]string{
		"-- desert recv":      noMessage,
		"-- desert probe":     noMessage,
		"-- desert wait":      noMessage,
		"-- desert waitany":   "has called Finalize, and has sent no message with tag 5 on world",
		"-- desert any":       "every other rank has called Finalize",
		"-- desert send":      "rank 1 has called Finalize, while rank 0 waits to send it 1048576 bytes with tag 5 on world",
		"-- desert dup":       "has called Finalize",
		"-- desert allreduce": noCollective,
		"-- desert-pe team":   noCollective,
		"-- desert-pe word":   "every other PE has called Finalize",

		"--mca btl self,tcp -- desert recv":              noMessage,
		"--mca btl self,tcp -- desert allreduce":         noCollective,
		"--mca btl self,tcp -- desert-pe word":           "every other PE has called Finalize",
		"--mca mca_base_placement plugin -- desert any":  "every other rank has called Finalize",
		"--mca mca_base_placement plugin -- desert send": "waits to send it",
	}
	jobs := map[string]*jobtest.Running{} // all at once, since they mostly sleep
	for args := range cases {
		jobs[args] = scenario(t, 3, strings.Fields("--timeout 60 --mca mca_base_plugin_timeout 30s "+args)...).Start(t)
	}
	for args, want := range cases {
		result := jobs[args].Wait()
		t.Run(args, func(t *testing.T) { saysOnce(t, result, want) })
	}
}

func TestWaitsThatCanEndOutlastARanksFinalize(t *testing.T) {
	t.Parallel()
	var jobs []*jobtest.Running
	for _, btls := range []string{"self,sm", "self,tcp"} {
		jobs = append(jobs, scenario(t, 3, "--mca", "btl", btls, "--", "outlast").Start(t))
	}
	for _, job := range jobs {
		job.Wait().Succeeded(t)
	}
}

func TestFinalizeWorksAfterARecoveredPanic(t *testing.T) {
	out := scenario(t, 2, "--", "unwind", "recovered").Run(t).Succeeded(t)
	if strings.Count(out, "recovered <nil>") != 2 {
		t.Errorf("got %q", out)
	}
}

// The messages take three seconds, and their sends end at once.
func TestFreedReceivesOutlastASlowLink(t *testing.T) {
	t.Parallel()
	host := cluster.New(t, 1).Hosts[0]
	host.Shell("ip link set lo mtu 1500 && tc qdisc add dev lo root tbf rate 1mbit burst 16k latency 5s")
	job := scenario(t, 2, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo", "--", "freed", "eager")
	host.Job(job.Argv...).Run(t).Succeeded(t)
}
