package jobflags

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/launch"
)

// TestMain leaves the job of any scheduler that runs the tests.
func TestMain(m *testing.M) {
	theirs := regexp.MustCompile(`^(SLURM|PBS_|PE_HOSTFILE|LSB_|LOADL_|COBALT_|HYDRA_|I_MPI_|OMP_NUM_THREADS|GOMAXPROCS)[^=]*`)
	for _, entry := range os.Environ() {
		os.Unsetenv(theirs.FindString(entry))
	}
	m.Run()
}

func TestAllocations(t *testing.T) {
	nodes := "a\na\nb\nc\nc\nc\n"
	for variable, text := range map[string]string{
		"PBS_NODEFILE": nodes, "COBALT_NODEFILE": nodes, "LOADL_HOSTFILE": nodes, "LSB_DJOB_HOSTFILE": nodes,
		"PE_HOSTFILE": "a 2 all.q@a UNDEFINED\nb 1 all.q@b <NULL>\nc 2 all.q@c 0,0:0,1\nc 1 long.q@c UNDEFINED\n",
	} {
		t.Run(variable, func(t *testing.T) {
			for _, saved := range asSaved(text) {
				t.Setenv(variable, write(t, "nodes", saved))
				if got, err := hostsOf(""); strings.ToLower(got) != "aabccc" {
					t.Errorf("%q: got %q, %v", saved, got, err)
				}
			}
			wantPlacement(t, "-H b", "b:")
			wantPlacement(t, "-H d", "!host d is not among a, b, c")
			wantPlacement(t, "-H d", "d:", "ras", "none")

			path := write(t, "nodes", text+"\nd two\n")
			t.Setenv(variable, path)
			wantPlacement(t, "", "!"+variable+": "+path+":"+strconv.Itoa(strings.Count(text, "\n")+2)+": ")
			t.Setenv(variable, path+".gone")
			wantPlacement(t, "", "!"+path+".gone")
			t.Setenv(variable, write(t, "nodes", ""))
			wantPlacement(t, "", "!names no host")
		})
	}
	for variable, value := range map[string]string{
		"LSB_MCPU_HOSTS": "a 2 b 1 c 3 ", "LSB_HOSTS": "a a b c c c", "LOADL_PROCESSOR_LIST": "a a b c c c ", "SLURM_NODELIST": "a,b,c",
	} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv("SLURM_TASKS_PER_NODE", "2,1,3")
			t.Setenv(variable, value)
			if got, err := hostsOf(""); got != "aabccc" {
				t.Errorf("got %q, %v", got, err)
			}
			t.Setenv(variable, "a 2 -b")
			wantPlacement(t, "", "!"+variable)
		})
	}
}

func TestWayToOtherHosts(t *testing.T) {
	bin := filepath.Dir(write(t, "qrsh", ""))
	for _, name := range []string{"blaunch", "llspawn.stdio"} {
		must(0, os.Link(filepath.Join(bin, "qrsh"), filepath.Join(bin, name)))
	}
	const ssh = "# ssh -T a '"
	gridEngine, slurm := "PE_HOSTFILE="+write(t, "nodes", "a 1"), "SLURM_JOB_NODELIST=a;SLURM_TASKS_PER_NODE=1"
	for _, c := range []struct{ env, settings, want string }{
		{gridEngine, "", "# qrsh -inherit -V a '"},
		{gridEngine, "plm=rsh", "# qrsh -inherit -V a '"},
		{gridEngine, "plm_rsh_disable_qrsh=1", ssh},
		{gridEngine, "plm_rsh_agent=ssh", ssh},
		{gridEngine + ";PATH=/no/such", "", ssh},
		{"LSB_HOSTS=a;LSF_BINDIR=" + bin, "", "# " + bin + "/blaunch a '"},
		{"LSB_HOSTS=a", "plm=^lsf", ssh},
		{"LOADL_PROCESSOR_LIST=a", "", "# llspawn.stdio a '"},
		{"PBS_NODEFILE=" + write(t, "nodes", "a"), "plm=tm", ssh},
		{slurm, "plm_slurm_args=--external-launcher", "# srun --external-launcher --nodelist=a "},
		{slurm, "ras=^slurm", "# srun --nodelist=a "},
		{slurm + ";HYDRA_BOOTSTRAP=slurm;HYDRA_LAUNCHER_EXTRA_ARGS=--external-launcher", "plm=^slurm", ssh},
		{"HYDRA_LAUNCHER_EXTRA_ARGS=-p 22", "", "# ssh -p 22 -T a '"},
		{"", "plm_rsh_args=-o\u00a0BatchMode=yes", "# ssh -o BatchMode=yes -T a '"},
		{"", "plm=isolated", "no way to reach other hosts"},
		{"", "plm=alps", `bad value "alps" for plm`},
	} {
		t.Run("", func(t *testing.T) {
			t.Setenv("PATH", bin)
			for entry := range strings.SplitSeq(c.env, ";") {
				if name, value, ok := strings.Cut(entry, "="); ok {
					t.Setenv(name, value)
				}
			}
			name, value, _ := strings.Cut(c.settings, "=")
			job, err := makeJob("-H a", name, value)
			var preview launch.Preview
			if err == nil {
				preview, err = launch.DryRun(job, small)
			}
			if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && !strings.Contains(preview.String(), c.want) {
				t.Errorf("%+v: got %v, %v", c, job.Remote, err)
			}
		})
	}
}
