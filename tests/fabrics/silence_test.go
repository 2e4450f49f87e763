package fabrics_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

// twoHosts have a launcher that uses no network, and so outlives any cut.
func twoHosts(t *testing.T) *cluster.Cluster {
	c := cluster.New(t, 2)
	c.StartShell()
	return c
}

// startTraffic returns once each host has a rank of testdata/traffic that is ready.
func startTraffic(t *testing.T, c *cluster.Cluster, mode string, env ...string) *jobtest.Running {
	program := jobtest.Toolchain{Tags: fabrics.Tags()}.Build(t, "./testdata/traffic")
	j := c.Hosts[0].Job(append(command(t, "--host node1,node2"), program, mode)...)
	j.Env = slices.Concat(j.Env, env, strings.Fields("UCX_TLS=tcp,self UCX_NET_DEVICES=eth0 FI_TCP_IFACE=eth0"))
	j.Timeout = time.Minute
	running := j.Start(t)
	running.Await("ready", 2)
	return running
}

// cutFrom loses what one host sends to the other, and nothing of the other direction.
func cutFrom(c *cluster.Cluster, from int) {
	to := c.Hosts[1-from]
	for _, address := range []string{to.IP, to.IPv6} {
		c.Hosts[from].Shell("ip neigh replace " + address + " dev eth0 lladdr 02:00:00:00:00:99 nud permanent")
	}
}

func shortLinks(t *testing.T, name string) []string {
	run := linked(t, name)
	return append(run.Env(t), "OMPI_MCA_"+run.Prefix()+"link_timeout=3s")
}

func TestASilentLinkEndsTheJob(t *testing.T) {
	t.Parallel()
	c := twoHosts(t)
	var jobs []*jobtest.Running
	for _, job := range [][2]string{
		{"pml-ucx-tcp", "busy"}, {"pml-ucx-tcp", "idle"}, {"pml-ofi-tcp", "busy"}, {"pml-ofi-tcp", "idle"},
		{"btl-ofi-tcp", "busy"}, {"spml-ucx-tcp", "puts"},
	} {
		jobs = append(jobs, startTraffic(t, c, job[1], shortLinks(t, job[0])...))
	}
	cutFrom(c, 1)
	var unmade []*jobtest.Running
	for _, name := range []string{"pml-ucx-tcp", "pml-ofi-tcp"} {
		unmade = append(unmade, startTraffic(t, c, "unmade", shortLinks(t, name)...))
	}
	for _, running := range unmade {
		running.Wait().Failed(t, "lost rank")
	}
	for _, running := range jobs {
		running.Wait().Failed(t, "lost rank", "no answer for 3s", "_link_timeout")
	}
}

func TestAStoppedRankIsNotSilent(t *testing.T) {
	t.Parallel()
	c := twoHosts(t)
	jobs := []*jobtest.Running{
		startTraffic(t, c, "stop", shortLinks(t, "pml-ucx-tcp")...),
		startTraffic(t, c, "stop", shortLinks(t, "pml-ofi-tcp")...),
	}
	time.Sleep(6 * time.Second)
	for _, running := range jobs {
		running.Signal(syscall.SIGCONT) // which mcarun passes on
		running.Wait().Succeeded(t)
	}
}

// Only the rank whose packets are lost has a short limit. It goes on hearing
// its peer, which sends again and again. They have one link, since an idle
// one would time out by itself.
func TestARankSeesThatItIsNotHeard(t *testing.T) {
	t.Parallel()
	c := twoHosts(t)
	program := jobtest.Toolchain{Tags: fabrics.Tags()}.Build(t, "./testdata/traffic")
	argv := command(t, "--host node1 env OMPI_MCA_btl_tcp_link_timeout=7s "+program+" send : --host node2 "+program+" send")
	j := c.Hosts[0].Job(argv...)
	j.Timeout = time.Minute
	running := j.Start(t)
	running.Await("ready", 2)
	cutFrom(c, 0)
	began := time.Now()
	running.Wait().Failed(t, "lost rank 1", "timed out")
	if took := time.Since(began); took > 16*time.Second { // the peer's segments go on for 15 s or more
		t.Errorf("took %v", took)
	}
}
