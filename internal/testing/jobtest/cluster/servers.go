package cluster

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// StartSSH starts a real sshd on every host, and sets mcarun's plm_rsh_args in
// later Jobs so that ssh uses the cluster's keys and none of the user's.
func (c *Cluster) StartSSH() {
	c.t.Helper()
	for _, h := range c.Hosts {
		h.StartSSH()
	}
}

// StartSSH starts sshd on h alone.
func (h *Host) StartSSH() {
	h.c.t.Helper()
	sshd := need(h.c.t, "sshd", "ssh", "ssh-keygen")
	h.c.SSHConfig()
	h.Shell("mkdir /run/sshd")
	h.serve(sshd, "-D", "-e", "-f", h.c.dir+"/sshd_config")
	h.c.await("sshd on "+h.Name, func() bool { return h.Shell("ss -Hltn sport 22") != "" })
}

// StartShell gives later Jobs a stand-in for ssh that takes no time to log in.
// What it starts has the job's environment, and a session of its own.
func (c *Cluster) StartShell() {
	c.t.Helper()
	need(c.t, "setsid")
	script := "case $1 in\n"
	for _, h := range c.Hosts {
		script += fmt.Sprintf("%s) target=%d;;\n", h.Name, h.holder)
	}
	script += "esac\nexec nsenter --target $target --net --uts --mount setsid --fork --wait sh -c \"exec $2\"\n"
	c.env = append(c.env, "OMPI_MCA_plm_rsh_agent=sh "+c.write("shell", script))
}

// SSHConfig returns the file for ssh -F that opens the cluster's hosts.
func (c *Cluster) SSHConfig() string {
	c.t.Helper()
	config, key := c.dir+"/ssh_config", c.dir+"/key"
	if _, err := os.Stat(config); err == nil {
		return config
	}
	need(c.t, "ssh-keygen")
	public := c.bridge.Shell(fmt.Sprintf("ssh-keygen -q -t ed25519 -N '' -f '%s'; cat '%[1]s.pub'", key))
	c.write("sshd_config", fmt.Sprintf(`HostKey %s
AuthorizedKeysFile %[1]s.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
SetEnv HOME=%s
`, key, c.dir))
	c.write("ssh_config", fmt.Sprintf(`IdentityFile %s
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile %s
KexAlgorithms curve25519-sha256
`, key, c.write("known_hosts", "* "+public)))
	c.env = append(c.env, "OMPI_MCA_plm_rsh_args=-F "+config)
	return config
}

// StartSlurm starts a real Slurm, in which each host is a node with cpus CPUs.
// Later Jobs can use srun, salloc and sbatch.
func (c *Cluster) StartSlurm(cpus int) {
	c.t.Helper()
	need(c.t, "munged", "slurmctld", "slurmd", "srun", "salloc", "sinfo")
	const socket = "/run/munge"
	first, key := c.Hosts[0], c.write("munge.key", rand.Text()+rand.Text())
	for _, h := range c.Hosts {
		h.serve("munged", "--foreground", "--force", "--socket", socket, "--key-file", key, "--pid-file", socket+".pid", "--seed-file", socket+".seed")
		c.await("munged on "+h.Name, func() bool { return h.Shell("ss -Hlx src "+socket) != "" })
	}
	c.env = append(c.env, "SLURM_CONF="+c.write("slurm.conf", fmt.Sprintf(`ClusterName=test
SlurmctldHost=%s
AuthInfo=socket=%s
StateSaveLocation=%s/state
SlurmctldPidFile=%[3]s/slurmctld.pid
SlurmdSpoolDir=%[3]s/spool-%%n
SlurmdPidFile=%[3]s/slurmd-%%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
TmpFS=/run
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=%s CPUs=%d
PartitionName=all Nodes=ALL Default=YES
`, first.Name, socket, c.dir, c.List(), cpus)))
	first.serve("slurmctld", "-D", "-i")
	c.await("slurmctld", func() bool { return first.Shell("ss -Hltn sport 6817") != "" })
	for _, h := range c.Hosts {
		h.serve("slurmd", "-D")
	}
	c.await("Slurm's nodes", func() bool {
		states, _ := first.try("sinfo --noheader --Node --format %t")
		return states == strings.Repeat("idle\n", len(c.Hosts))
	})
}

// MPICH returns the prefix of an MPICH installation, or skips the test.
func MPICH(t testing.TB) string { t.Helper(); return peer(t, "mpich") }

// OpenMPI is the same for Open MPI.
func OpenMPI(t testing.TB) string { t.Helper(); return peer(t, "ompi") }

func peer(t testing.TB, name string) string {
	t.Helper()
	prefix := filepath.Join(cmp.Or(os.Getenv("PEERS"), os.ExpandEnv("$HOME/.cache/gomca-peers")), name)
	need(t, prefix+"/bin/mpiexec")
	return prefix
}
