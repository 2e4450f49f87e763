// Package cluster gives a test several hosts on one machine. Each has its own
// network namespace, host name, /run and /dev/shm; all share the other files, and a
// bridge that leads nowhere else. Nothing of a cluster outlives the test's process.
//
//	c := cluster.New(t, 3)
//	c.StartSSH()
//	c.Hosts[0].Job(mcarun, "--host", c.List(), program).Run(t).Succeeded(t)
package cluster

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/testing/jobtest"
)

// Cluster is a set of hosts.
type Cluster struct {
	Hosts []*Host

	t      testing.TB
	dir    string
	bridge *Host
	env    []string // what clients of the cluster's servers need
}

// Host is one host. It has the devices lo and eth0.
type Host struct {
	Name   string // node1, node2, ...: every host resolves these
	IP     string // 10.77.0.1, ...
	IPv6   string // fd77::1, ...
	c      *Cluster
	holder int // the process that keeps its namespaces alive
}

// Possible reports whether this user can make a cluster.
func Possible() bool {
	return exec.Command("unshare", "--net", "--uts", "--mount", "nsenter", "ip", "link").Run() == nil
}

// New makes a cluster of n hosts, or skips the test if it cannot.
func New(t testing.TB, n int) *Cluster {
	t.Helper()
	need(t, "ip", "unshare", "nsenter")
	if !Possible() {
		jobtest.Skip(t, "needs the right to make namespaces, as root has")
	}
	dir, err := os.MkdirTemp("", "cluster") // shorter than t.TempDir, for the paths of sockets
	c := &Cluster{t: t, dir: dir}
	c.check(err)
	t.Cleanup(func() { os.RemoveAll(dir) })

	names := "127.0.0.1 localhost\n"
	for i := 1; i <= n; i++ {
		h := &Host{c: c, Name: fmt.Sprint("node", i), IP: fmt.Sprint("10.77.0.", i), IPv6: fmt.Sprint("fd77::", i)}
		c.Hosts, names = append(c.Hosts, h), names+h.IP+" "+h.Name+"\n"
	}
	hostsFile := c.write("hosts", names)
	c.bridge = &Host{c: c, Name: "bridge"}
	c.bridge.boot(hostsFile)
	c.bridge.Shell("ip link add br0 up type bridge")
	for _, h := range c.Hosts {
		h.boot(hostsFile)
		c.bridge.Shell(fmt.Sprintf("ip link add %s up master br0 type veth peer name eth0 netns %d", h.Name, h.holder))
		h.Shell(fmt.Sprintf("ip addr add %s/24 dev eth0; ip addr add %s/64 dev eth0 nodad; ip link set eth0 up", h.IP, h.IPv6))
	}
	return c
}

func (h *Host) boot(hostsFile string) {
	h.holder = h.c.background(h.Name, "unshare", "--net", "--uts", "--mount", "sleep", "infinity")
	h.c.await(h.Name+" to start", func() bool {
		name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", h.holder))
		return string(name) == "sleep\n" // so the namespaces are its own, and its mounts private
	})
	h.Shell(fmt.Sprintf(`mount -n --bind '%s' /etc/hosts; mount -n --bind /dev/null /etc/resolv.conf; mount -n -t tmpfs -o mode=755 run /run
		mount -n -t tmpfs shm /dev/shm; hostname %s; ip link set lo up`, hostsFile, h.Name))
}

// List returns the hosts' names as --host takes them.
func (c *Cluster) List() string {
	var names []string
	for _, h := range c.Hosts {
		names = append(names, h.Name)
	}
	return strings.Join(names, ",")
}

// Command returns the command that runs argv on h, in the test's directory and
// with the same process id.
func (h *Host) Command(argv ...string) []string {
	cwd, err := os.Getwd()
	h.c.check(err)
	return append([]string{"nsenter", "--target", strconv.Itoa(h.holder), "--net", "--uts", "--mount", "env", "-C", cwd}, argv...)
}

// Path is how the test reaches a file of h's.
func (h *Host) Path(path string) string { return fmt.Sprintf("/proc/%d/root%s", h.holder, path) }

// Job returns a job that runs argv on h, and can use the servers started so
// far. Append to its Env, rather than replace it.
func (h *Host) Job(argv ...string) jobtest.Job {
	return jobtest.Job{Argv: h.Command(argv...), Env: append([]string(nil), h.c.env...)}
}

// Shell runs a script on h, to set it up, and returns the output. The test ends
// if a command fails.
func (h *Host) Shell(script string) string {
	h.c.t.Helper()
	out, err := h.try(script)
	if err != nil {
		h.c.t.Fatalf("on %s: %s: %v\n%s", h.Name, script, err, out)
	}
	return out
}

func (h *Host) try(script string) (string, error) {
	argv := h.Command("sh", "-ec", script)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(cmd.Environ(), h.c.env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// Cut makes the bridge drop all of h's packets, and tell nobody.
func (h *Host) Cut() { h.c.bridge.Shell("ip link set " + h.Name + " nomaster") }

// serve runs a server on h until the test ends. It gets a process namespace, so
// that all that it starts ends with it.
func (h *Host) serve(argv ...string) {
	contained := []string{"unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c", `"$@" & wait`, "init"}
	h.c.background(h.Name+"-"+filepath.Base(argv[0]), h.Command(append(contained, argv...)...)...)
}

// background starts a process whose output is shown if the test fails.
func (c *Cluster) background(name string, argv ...string) (pid int) {
	log, err := os.Create(filepath.Join(c.dir, name+".log"))
	c.check(err)
	defer log.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), c.env...), log, log
	group, err := child.Start(cmd, child.Options{})
	c.check(err)
	c.t.Cleanup(func() {
		group.Kill()
		_, _ = group.Wait()
		if text, _ := os.ReadFile(log.Name()); c.t.Failed() && len(text) > 0 {
			c.t.Logf("%s said:\n%s", name, text[max(len(text)-500, 0):])
		}
	})
	return group.Pid()
}

func (c *Cluster) await(what string, ready func() bool) {
	c.t.Helper()
	for pause, limit := time.Millisecond, time.Now().Add(30*time.Second); !ready(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(limit) {
			c.t.Fatalf("waited too long for %s", what)
		}
		time.Sleep(pause)
	}
}

func (c *Cluster) write(name, text string) (path string) {
	path = filepath.Join(c.dir, name)
	c.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (c *Cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// need skips the test unless all tools are installed, and returns the first's path.
func need(t testing.TB, tools ...string) (first string) {
	t.Helper()
	for _, tool := range tools {
		path, err := exec.LookPath(tool)
		if err != nil {
			jobtest.Skip(t, "needs %s, which .ci/install installs", tool)
		}
		first = cmp.Or(first, path)
	}
	return first
}
