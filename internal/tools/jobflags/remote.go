package jobflags

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/runtime/builtin/plm"
	"github.com/gomca/gomca/internal/textfile"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// AgentFlag, alone, makes mcarun the agent of another host's mcarun. Releases
// must agree on it to be able to tell each other apart.
const AgentFlag = "--agent"

// CheckParameters refuses a list in plm or ras that names what there is not.
func CheckParameters(values params.Values) error {
	var schedulers []string
	for _, s := range hosts.Schedulers {
		schedulers = append(schedulers, s.Names...)
	}
	check := func(p *params.Param[params.Selection], others ...string) error {
		list, known := p.Get(values), slices.Concat(others, schedulers)
		if list.Exclude || !slices.ContainsFunc(list.Names, func(name string) bool { return !slices.Contains(known, name) }) {
			return nil
		}
		return badValue(values, p, errors.New("expected some of "+strings.Join(known, ", ")))
	}
	return errors.Join(check(plm.Launcher, "auto", "ssh", "rsh", "isolated", "fork"), check(plm.Allocator, "none", "user"))
}

// remote says how to reach other hosts.
func (s site) remote(prefix string) (r launch.Remote, err error) {
	values := s.values
	r = launch.Remote{
		Release: mca.Version,
		AtOnce:  plm.AtOnce.Get(values),
		// mpi-operator starts the launcher without waiting for its workers' names or servers.
		Retry:        os.Getenv("K_MPI_JOB_ROLE") != "",
		StartTimeout: plm.LaunchTimeout.Get(values),
		LinkTimeout:  plm.LinkTimeout.Get(values),
	}
	r.Agent, err = words(values, plm.Agent, plm.Agent.Get(values))
	if err != nil {
		return r, err
	}
	if prefix != "" {
		r.Agent = []string{filepath.Join(prefix, "bin", "mcarun")}
	} else if len(r.Agent) == 0 {
		r.Agent = []string{s.ownCommand()}
	}
	r.Agent = append(r.Agent, AgentFlag)

	r.Shell, err = s.shell()
	if err != nil {
		return r, err
	}
	options, err := words(values, plm.SrunArgs, plm.SrunArgs.Get(values))
	switch launchers := plm.Launcher.Get(values).String(); {
	case launchers == "isolated" || launchers == "fork":
		r.Shell = nil
	case launchers == "slurm" || s.scheduler == hosts.Slurm && s.allows(hosts.Slurm.Names...):
		r.Srun = append([]string{"srun"}, options...)
		if network := sharedNetwork(); network != "" {
			r.Srun, r.EvenHere = slices.Insert(r.Srun, 1, "--network="+network), true
		}
	}
	return r, err
}

// ownCommand returns the path of mcarun, under whatever name it has been installed.
func (s site) ownCommand() string {
	self, err := os.Executable()
	if err != nil || filepath.Base(self) == "mcainfo" {
		return filepath.Join(s.values.Settings().BinDir, "mcarun")
	}
	return self
}

// allows reports whether plm admits a launcher that has those names.
func (s site) allows(names ...string) bool {
	list := plm.Launcher.Get(s.values)
	return list.String() == "auto" || list.Allows(names...)
}

// shell returns the command that runs a command on another host, with its options.
func (s site) shell() (shell []string, err error) {
	values := s.values
	for choice := range strings.SplitSeq(plm.Shell.Get(values), " : ") {
		shell, err = words(values, plm.Shell, choice)
		if err != nil || len(shell) == 0 {
			return nil, err
		}
		if isInstalled(shell) {
			break
		}
	}
	options, err := words(values, plm.ShellArgs, cmp.Or(plm.ShellArgs.Get(values), hydraShellOptions()))
	if own := s.schedulersShell(); own != nil {
		return own, err
	}
	shell = append(shell, options...)
	if filepath.Base(shell[0]) == "ssh" {
		shell = append(shell, "-T") // whatever ssh's config says: a terminal would alter the agent's bytes
	}
	return shell, err
}

// schedulersShell returns the scheduler's own remote shell, if it is installed and the
// user has not asked for another. Open MPI's rsh launcher uses qrsh too.
func (s site) schedulersShell() []string {
	if s.scheduler == nil || s.scheduler.Shells == nil || plm.Shell.IsSet(s.values) {
		return nil
	}
	allowed := s.allows(s.scheduler.Names...)
	if s.scheduler == hosts.GridEngine {
		allowed = (allowed || s.allows("ssh", "rsh")) && !plm.NoQrsh.Get(s.values)
	}
	shells := s.scheduler.Shells()
	if i := slices.IndexFunc(shells, isInstalled); i >= 0 && allowed {
		return shells[i]
	}
	return nil
}

func isInstalled(command []string) bool {
	_, err := exec.LookPath(command[0])
	return err == nil
}

// words splits a parameter's value as a shell would, and expands nothing.
func words(values params.Values, d params.Decl, value string) ([]string, error) {
	split, err := Words(value)
	if err != nil {
		return nil, fmt.Errorf("bad value %q for %s: %w", value, values.Name(d), err)
	}
	return split, nil
}

// Words splits text as a shell would, and expands nothing.
func Words(text string) ([]string, error) {
	parser := &shellwords.Parser{}
	split, err := parser.Parse(textfile.Plain(text))
	if err != nil || parser.Position >= 0 {
		return nil, errors.New("close every quote, and put any of ; & | < > ( ) inside quotes")
	}
	return split, nil
}
