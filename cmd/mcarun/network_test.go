package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// shortLinks sets the shortest time after which a silent link counts as cut.
const (
	shortLinks  = "--mca btl_tcp_link_timeout 3s "
	linkTimeout = 3 * time.Second
)

func testMPI(t *testing.T, c *cluster.Cluster) {
	placements(t, func(t *testing.T, path string, placed func(jobtest.Job) jobtest.Job) {
		wantReport(t, placed(on(c, probes(t, "-H node1:2,node2:2,node3:2", talk...))), path, "rank 1", "ranks 2-5", 1, 1, 2, 2, 3, 3)
	})
}

func testMPIFaults(t *testing.T, c *cluster.Cluster) {
	const two = "-H node1,node2 "
	wantFault(t, on(c, probes(t, two, "Init", "Barrier", "1:raise=9", "Recv")).Run(t), 137, "rank 1", "node2", "SIGKILL")
	wantFault(t, on(c, probes(t, two+"--mca btl self,sm", talk...)).Run(t), 1, "cannot reach rank", "other host", "--mca btl")
	wantFault(t, on(c, probes(t, two, "0:Init", "1:init", "1:release=7.0.0", forever)).Run(t), 1, "rank 1", `release "7.0.0"`)

	running := with(on(c, probes(t, two, "Init", "Barrier", "say=ready", "Recv")), pluginPath(t, "mca_btl_tcp")).Start(t)
	running.Await("ready", 2)
	plugins := named(running, "mca_btl_tcp")
	if len(plugins) != 2 {
		t.Fatalf("want a plugin for each rank, got %v", plugins)
	}
	running.SignalProcess(plugins[0], syscall.SIGKILL)
	wantFault(t, running.Wait(), 1, "rank ", "btl/tcp", "mca_btl_tcp")
}

// listening returns the addresses, with ports, on which a host's processes listen.
func listening(t *testing.T, h *cluster.Host, filter string) (endpoints []string) {
	for line := range strings.Lines(h.Job("ss", "-Hltun", filter).Run(t).Succeeded(t)) {
		endpoints = append(endpoints, strings.Fields(line)[4])
	}
	slices.Sort(endpoints)
	return endpoints
}

func testInterfaces(t *testing.T, c *cluster.Cluster) {
	const two = "-H node1,node2 --mca mca_base_report 1 --mca btl_tcp_"
	for setting, over := range map[string]string{
		"if_include fd77::/64": "eth0 fd77::1, lo", "if_exclude fd77::/64": "eth0 10.77.0.1, lo", "if_include eth0": "eth0 10.77.0.1, eth0 fd77::1, lo",
	} {
		if r := on(c, probes(t, two+setting, talk...)).Run(t); r.Status != 0 || !strings.Contains(r.Stderr, "over "+over) {
			t.Errorf("%s: want %q, got %v", setting, over, r)
		}
	}
	wantFault(t, on(c, probes(t, two+"if_include ib0", talk...)).Run(t), 1, "btl_tcp_if_include is ib0", "eth0 (10.77.0.")
	wantFault(t, on(c, probes(t, two+"if_exclude eth0", talk...)).Run(t), 1, "no network in common")
}

func testPorts(t *testing.T, c *cluster.Cluster) {
	const flags = "--mca btl_tcp_disable_family 6 --mca btl_tcp_port_min_v4 7100 --mca btl_tcp_port_range_v4 2 -H node1,node2:"
	hold, open := gate(t)
	running := on(c, probes(t, flags+"2", "Init", hold, "Alltoall=8", "Finalize")).Start(t)
	running.Await("ready", 3)
	if got := listening(t, c.Hosts[1], "src 10.77.0.2 and sport >= 7100 and sport < 7200"); !slices.Equal(got, []string{"10.77.0.2:7100", "10.77.0.2:7101"}) {
		t.Errorf("node2 listens on %v", got)
	}
	open()
	running.Wait().Succeeded(t)
	wantFault(t, on(c, probes(t, flags+"3", talk...)).Run(t), 1, "7100 to 7101", "btl_tcp_port_range_v4")
}

// The peer is stopped with a link that is idle, one that is full, and one that
// has yet to be made.
func testStoppedPeerIsNotLost(t *testing.T, c *cluster.Cluster) {
	var resume []func()
	for _, steps := range [][]string{{"Alltoall=8", "Barrier"}, {"Alltoall=8", "Alltoall=20000000"}, {"sleep=0", "Alltoall=8"}} {
		running := on(c, probes(t, shortLinks+"-H node1,node2", "Init", steps[0], "1:say=ready", "1:raise=19", steps[1], "Finalize")).Start(t)
		running.Await("ready", 1)
		resume = append(resume, func() {
			running.Signal(syscall.SIGCONT) // which mcarun passes on
			running.Wait().Succeeded(t)
		})
	}
	time.Sleep(linkTimeout + 2*time.Second)
	for _, f := range resume {
		f()
	}
}

// The ranks' network is cut, and the launcher's is not.
func TestCutLinkBetweenRanks(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.Hosts[1].StartSSH()
	hold, open := gate(t)
	const flags = shortLinks + "--mca btl_tcp_connect_timeout 1s --mca btl_tcp_if_include fd77::/64 -H node1,node2"
	idle := on(c, probes(t, flags, "Init", "Barrier", "say=ready", "Recv")).Start(t)
	busy := on(c, probes(t, flags, "Init", "Barrier", "say=ready", "Flood")).Start(t)
	unmade := on(c, probes(t, flags, "Init", hold, "Alltoall=8")).Start(t)
	for _, running := range []*jobtest.Running{idle, busy, unmade} {
		running.Await("ready", 2)
	}
	for i, h := range c.Hosts {
		h.Shell("ip neigh replace " + c.Hosts[1-i].IPv6 + " dev eth0 lladdr 02:00:00:00:00:99 nud permanent")
	}
	began := time.Now()
	open()
	for _, running := range []*jobtest.Running{idle, busy} {
		wantFault(t, running.Wait(), 1, "rank 0", "rank 1", "[fd77::1]", "[fd77::2]", "timed out")
	}
	wantFault(t, unmade.Wait(), 1, "cannot connect to rank", "[fd77::", "btl_tcp_if_include")
	if took := time.Since(began); took > linkTimeout+prompt {
		t.Errorf("took %v", took)
	}
}

// Both hosts have a container bridge at the same address, and a network that
// swallows every packet, as a dead tunnel does.
func TestMisleadingInterfaces(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.Hosts[1].StartSSH()
	for i, h := range c.Hosts {
		h.Shell(fmt.Sprintf(`ip link add dead0 up type veth peer name dead1; ip link set dead1 up
			ip link add docker0 up type veth peer name port0; ip link set port0 up; ip addr add 172.17.0.1/16 dev docker0
			ip addr add 10.8.0.%d/24 dev dead0; ip neigh add 10.8.0.%d dev dead0 lladdr 02:00:00:00:00:99`, 1+i, 2-i))
	}
	for _, flags := range []string{"", "--mca btl_tcp_if_include docker0,dead0,eth0"} {
		wantLines(t, on(c, probes(t, flags+" -H node1,node2", talk...)), spread(1, 2)...)
	}
	wantLines(t, on(c, probes(t, "--mca btl self,tcp --mca btl_tcp_if_include dead0 -n 2", talk...)), spread(1, 1)...)
	const only = "-H node1,node2 --mca btl_tcp_connect_timeout 300ms --mca btl_tcp_if_include "
	wantFault(t, on(c, probes(t, only+"dead0", talk...)).Run(t), 1, "cannot connect to rank", "10.8.0.", "timeout")
	wantFault(t, on(c, probes(t, only+"docker0", talk...)).Run(t), 1, "no network in common", "172.17.0.1")
}

// laptop is a host with only loopback, whose name does not resolve.
func laptop(t *testing.T) *cluster.Cluster {
	c := cluster.New(t, 1)
	c.Hosts[0].Shell("ip link del eth0; hostname node1.invalid")
	return c
}

func TestOneHostUsesNoNetwork(t *testing.T) {
	t.Parallel()
	c := laptop(t)
	h := c.Hosts[0]
	const counters = `grep '^\(Tcp\|Udp\|Ip\):' /proc/net/snmp; grep Udp6Out /proc/net/snmp6`
	before := h.Shell(counters)
	placements(t, func(t *testing.T, _ string, placed func(jobtest.Job) jobtest.Job) {
		hold, open := gate(t)
		running := placed(on(c, probes(t, "-n 4", "Init", "Alltoall=8", hold, "Finalize"))).Start(t)
		running.Await("ready", 4)
		if ports, plugins := listening(t, h, ""), named(running, "mca_btl_tcp"); ports != nil || len(plugins) > 0 {
			t.Errorf("the job has the ports %v, and the tcp plugins %v", ports, plugins)
		}
		open()
		running.Wait().Succeeded(t)
	})
	if after := h.Shell(counters); after != before {
		t.Errorf("packets were sent, as for a look-up:\n%s%s", before, after)
	}
	on(c, probes(t, "-n 2 --mca btl self,tcp", talk...)).Run(t).Succeeded(t)
}

func TestStrangersLeaveAJobUnharmed(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 1)
	h := c.Hosts[0]
	placements(t, func(t *testing.T, _ string, placed func(jobtest.Job) jobtest.Job) {
		hold, open := gate(t)
		running := placed(on(c, probes(t, "-n 2 --mca btl self,tcp", "Init", hold, "Alltoall=100000", "Finalize"))).Start(t)
		running.Await("ready", 2)
		ports := listening(t, h, "") // the host runs nothing else
		if len(ports) != 2 || slices.ContainsFunc(ports, func(p string) bool { return !strings.HasPrefix(p, "127.0.0.1:") }) {
			t.Fatalf("want a port on loopback for each rank, got %v", ports)
		}
		// Each port gets a web client, noise, half a greeting, and more silent callers than it examines at once.
		strangers := h.Job(append([]string{"bash", "-ec", `for port; do
			to=/dev/tcp/${port/://}
			printf 'GET / HTTP/1.0\r\n' >$to; head -c 1000 /dev/urandom >$to; printf 'gomcaST\001' >$to
			for i in $(seq 150); do exec {silent}<>$to; done
		done; echo ready; sleep 600`, "bash"}, ports...)...).Start(t)
		strangers.Await("ready", 1)
		open()
		running.Wait().Succeeded(t)
	})
}
