package fabrics_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

// command is mcarun with flags, in which "--" stands for a program that has every fabric linked.
func command(t *testing.T, flags string) (argv []string) {
	for _, arg := range strings.Fields(jobtest.Mcarun(t) + " " + flags) {
		if arg == "--" {
			arg = jobtest.Toolchain{Tags: fabrics.Tags()}.Build(t, "tests/testdata/scenario")
		}
		argv = append(argv, arg)
	}
	return argv
}

func job(t *testing.T, run fabrics.Run, flags string, env ...string) jobtest.Job {
	return jobtest.Job{Argv: command(t, flags), Env: append(run.Env(t), env...), Dir: t.TempDir()}
}

func linked(t *testing.T, name string) fabrics.Run {
	return fabrics.Run{Fabric: fabrics.Named(t, name)}
}

func relayed(t *testing.T, name string) fabrics.Run {
	return fabrics.Run{Fabric: fabrics.Named(t, name), Relayed: true}
}

// installed is the job of a static program, with every fabric's plugin beside mcarun.
func installed(t *testing.T, flags string, env ...string) jobtest.Job {
	fabrics.Named(t, "pml-ucx-sm")
	fabrics.Named(t, "pml-ofi-tcp")
	bin := jobtest.Toolchain{Tags: fabrics.Tags()}.Install(t, "cmd/mcarun", "plugins/mca_pml_ucx", "plugins/mca_pml_ofi", "plugins/mca_btl_ofi", "plugins/mca_btl_ugni")
	argv := append(strings.Fields(bin+"/mcarun -n 2 "+flags), jobtest.Toolchain{NoCgo: true}.Build(t, "examples/hello"))
	return jobtest.Job{Argv: argv, Env: append(env, fabrics.Loopback...)}
}

func TestWithoutHardwareTheyLoseQuietly(t *testing.T) {
	if fabrics.Named(t, "btl-ofi-tcp").Component.Info().Needs.Unmet() == nil {
		t.Skip("this host has fabric hardware")
	}
	// Either library would say that it is starting.
	installed(t, "", "UCX_LOG_LEVEL=debug", "FI_LOG_LEVEL=debug").Run(t).Succeeded(t)
	says(t, installed(t, "--mca mca_base_report 1").Run(t),
		`pml/ucx +lost: this host has no device`, `pml/ofi +lost: this host has no device`, `btl/ofi +lost`, `btl/ugni +lost: .* only by name`, `pml/ob1 +linked`)
}

func says(t *testing.T, result jobtest.Result, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if result.Status != 0 || !regexp.MustCompile(pattern).MatchString(result.Stderr) {
			t.Errorf("want a success that says %q: %v", pattern, result)
		}
	}
}

func TestTheReportNamesProviderAndDevice(t *testing.T) {
	for flags, line := range map[string]string{
		"--mca pml ucx": `pml/ucx +relay .*UCX \d.* tcp/lo`,
		"--mca pml cm --mca mtl ofi --mca mtl_ofi_provider_exclude tcp,net,sockets,udp": `pml/ofi +relay .*provider shm`,
		"--mca btl ofi":  `btl/ofi +relay .*provider tcp.*device lo`,
		"--mca btl ugni": `btl/ugni +relay .*software model`,
	} {
		result := installed(t, flags+" --mca mca_base_report 1").Run(t)
		says(t, result, line)
		if strings.Contains(strings.ToLower(result.Stderr), "warn") {
			t.Errorf("%s drew a warning: %v", flags, result)
		}
	}
}

func TestAComponentThatIsAskedForFailsWithItsReason(t *testing.T) {
	for _, c := range []struct{ fabric, flags, env, key, says string }{
		{"pml-ucx-sm", "", "UCX_TLS=nonsense", "ucx_init", "No such device"},
		{"pml-ucx-sm", "--mca pml_ucx_library libnone.so", "", "ucx_load", "libnone.so: cannot open shared object file"},
		{"pml-ofi-tcp", "--mca pml_ofi_library libc.so.6", "", "ofi_load", "undefined symbol: fi_version"},
		{"btl-ofi-tcp", "--mca btl_ofi_provider_include nonsense", "", "ofi_getinfo", "fi_getinfo offers"},
		{"btl-ugni", "--mca btl_ugni_faults overrun=2", "", "component_open", `"overrun=2" is not`},
		{"btl-ugni", "--mca btl_ugni_faults fatal=1", "", "ugni_rdma", "unrecoverable transaction error"},
		{"btl-ugni", "--mca btl_ugni_faults recoverable=1 --mca btl_ugni_rdma_max_retries 5", "", "ugni_retries", "5 times"},
	} {
		t.Run(c.key, func(t *testing.T) { // relayed, so that the error has crossed from a plugin
			job(t, relayed(t, c.fabric), "-n 2 "+c.flags+" -- exchange", strings.Fields(c.env)...).Run(t).Failed(t, "error stack:", "  "+c.key, c.says)
		})
	}
}

func TestTheFrameworksErrorsHaveKeys(t *testing.T) {
	for key, flags := range map[string]string{
		"unreachable":  "-n 2 --mca btl self -- exchange",
		"btl_connect":  "-n 2 --mca btl engaged --mca btl_engaged_placement linked -- exchange",
		"no_component": "-n 1 --mca pml ^ob1,ucx,ofi -- exchange",
		"mismatch":     "-n 1 -- exchange : -n 1 env OMPI_MCA_pml=ucx -- exchange",
		"component_start": "-n 1 env OMPI_MCA_pml=ofi -- exchange : " +
			"-n 1 env OMPI_MCA_pml=ofi OMPI_MCA_pml_ofi_provider_include=sockets -- exchange",
	} {
		t.Run(key, func(t *testing.T) {
			fabrics.Named(t, "pml-ucx-sm")
			fabrics.Named(t, "pml-ofi-tcp")
			jobtest.Job{Argv: command(t, flags), Env: fabrics.Loopback}.Run(t).Failed(t, "  "+key)
		})
	}
}

func TestMcainfoListsTheKeys(t *testing.T) {
	out := jobtest.Run(t, jobtest.Build(t, "cmd/mcainfo"), "--errors").Succeeded(t)
	if !regexp.MustCompile(`(?m)^ofi_getinfo +set-up failed +no libfabric provider`).MatchString(out) || !strings.Contains(out, "\npeer_lost ") {
		t.Errorf("got %s", out)
	}
}

func TestInjectedFaultsHappen(t *testing.T) {
	says(t, job(t, linked(t, "btl-ugni"), "-n 6 --mca btl_base_verbose 10 -- exchange").Run(t), `overruns=[1-9]`, `reposts=[1-9]`)
}

func TestGoKeepsItsSignals(t *testing.T) {
	for _, name := range []string{"pml-ucx-sm", "pml-ofi-shm"} {
		t.Run(name, func(t *testing.T) { job(t, linked(t, name), "-n 2 -- signals").Run(t).Succeeded(t) })
	}
}

func TestAKilledPluginEndsTheJobWithItsName(t *testing.T) {
	for _, name := range []string{"pml-ucx-sm", "pml-ofi-shm", "btl-ofi-tcp", "btl-ugni"} {
		t.Run(name, func(t *testing.T) {
			run := relayed(t, name)
			running := job(t, run, "-n 3 -- stream").Start(t)
			running.Await("pid", 3)
			plugin, pids := "mca_"+strings.TrimSuffix(run.Prefix(), "_"), running.Processes()
			for _, pid := range pids {
				if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); filepath.Base(program) == plugin {
					running.SignalProcess(pid, syscall.SIGKILL)
					break
				}
			}
			running.Wait().Failed(t, plugin, "plugin_died")
			for _, pid := range pids {
				if left, _ := filepath.Glob("/dev/shm/" + strconv.Itoa(pid) + ":*"); len(left) > 0 {
					t.Errorf("the job has left %s", left)
				}
			}
		})
	}
}

// Each scenario checks itself.
func TestWaitingAndFloods(t *testing.T) {
	for _, run := range fabrics.Runs("pml", "btl") {
		scenarios := []string{"-n 3 -- idle", "-n 2 -- freed"}
		if fabrics.Whole() {
			scenarios = append(scenarios, "-n 4 -- barriers", "-n 2 -- goroutines", "-n 2 -- overlap computing")
		}
		// A provider that matches keeps all that it is sent.
		if run.Name == "pml-ucx-sm" && !run.Relayed || fabrics.Whole() && !strings.HasSuffix(run.Name, "matching") {
			scenarios = append(scenarios, "-n 2 -- flood")
		}
		for _, flags := range scenarios {
			t.Run(fmt.Sprint(run, "/", strings.Fields(flags)[3]), func(t *testing.T) {
				if strings.HasSuffix(flags, "idle") {
					t.Parallel()
				}
				j := job(t, run, flags)
				j.Timeout = 5 * time.Minute // beside other work, each turn can take a time slice
				j.Run(t).Succeeded(t)
			})
		}
	}
}

func TestAcrossHosts(t *testing.T) {
	hosts := cluster.New(t, 2)
	hosts.StartSSH()
	for _, name := range []string{"pml-ucx-tcp", "pml-ofi-tcp"} {
		t.Run(name, func(t *testing.T) {
			// The hosts are namespaces, whose eth0 joins them only to each other.
			const network = "-x UCX_TLS=tcp,sm,self -x UCX_NET_DEVICES=eth0 -x FI_TCP_IFACE=eth0"
			j := hosts.Hosts[0].Job(command(t, network+" --host node1:2,node2:2 -- exchange")...)
			j.Env = append(j.Env, linked(t, name).Env(t)...)
			j.Env = append(j.Env, "FI_OFI_RXM_ENABLE_DYN_RBUF=0") // the job hangs unless both hosts get it
			j.Run(t).Succeeded(t)
		})
	}
}

func TestADeadTunnelDoesNotStopALocalJob(t *testing.T) {
	run, host := linked(t, "pml-ofi-tcp"), cluster.New(t, 1).Hosts[0]
	host.Shell("ip link add a-tunnel type veth peer name b-tunnel && ip link set b-tunnel up && " +
		"ip addr add 10.99.0.1 peer 10.99.0.2 dev a-tunnel && ip link set a-tunnel up")
	j := host.Job(command(t, "-n 2 -x FI_TCP_IFACE=a-tunnel --mca mca_base_report 1 -- exchange")...)
	j.Env = append(j.Env, run.Env(t)...)
	says(t, j.Run(t), "device a-tunnel")
}

func TestAHostMayHaveMoreRanksThanABacklogHolds(t *testing.T) {
	host := cluster.New(t, 1).Hosts[0]
	host.Shell("echo 1 >/proc/sys/net/core/somaxconn") // of the host's own namespace
	for _, env := range [][]string{nil, linked(t, "btl-ugni").Env(t), linked(t, "pml-ucx-sm").Env(t)} {
		j := host.Job(command(t, "-n 6 -- exchange")...)
		j.Env = append(j.Env, env...)
		j.Run(t).Succeeded(t)
	}
}
