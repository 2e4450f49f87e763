package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/runtime/pmi"
	"github.com/gomca/gomca/mca"
)

// startAll starts a host's ranks, or reports why it cannot. It starts none
// unless it has found the program of each.
func (a *agent) startAll(w *work) {
	commands, err := a.commands(w)
	err = cmp.Or(err, checkRoom(w))
	if err == nil {
		WarnOfThreads(len(w.Ranks))
		a.report(message{Kind: kindLimits, Text: tightLimits(w)})
	}
	bindings := bind(w, a.machine, threadsAsked(commands))
	for i := 0; i < len(w.Ranks) && err == nil && !isClosed(a.stopped); i++ {
		r, template := w.Ranks[i], commands[w.Ranks[i].Program]
		cmd := &exec.Cmd{Path: template.Path, Args: template.Args, Dir: template.Dir, Env: a.rankEnv(w, i, template.Env, bindings[i])}
		if w.ReportBindings {
			a.show(console.Source{Rank: console.Launcher, Stream: console.Stderr}, describeBinding(w.Host, r.Rank, bindings[i], a.machine), false)
		}
		err = a.startRank(cmd, r, bindings[i], w)
		if err != nil {
			err = &Failure{StatusCannotRun, fmt.Sprintf("cannot start rank %d on %s: %v. %s", r.Rank, w.Host, err, startAdvice(err))}
		}
	}
	if err != nil {
		failure := &Failure{StatusFailed, Explain(err)}
		errors.As(err, &failure)
		a.report(message{Kind: kindFailed, Code: failure.Status, Text: failure.Message})
	}
}

// commands returns, for each program that the host runs, what its ranks share.
func (a *agent) commands(w *work) (map[int]*exec.Cmd, error) {
	env := slices.DeleteFunc(slices.Concat(a.env, w.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(pmi.Variables, name)
	})
	if a.prepare != nil {
		added, err := a.prepare(env)
		if err != nil && len(w.Ranks) < len(w.PMI.Hosts) {
			err = fmt.Errorf("on %s: %w", w.Host, err)
		}
		if err != nil {
			return nil, err
		}
		env = append(env, added...)
	}
	commands := map[int]*exec.Cmd{}
	for _, r := range w.Ranks {
		if commands[r.Program] != nil {
			continue
		}
		cmd, failure := w.Programs[r.Program].command(env)
		if failure != nil {
			failure.Message = fmt.Sprintf("cannot start rank %d on %s: %s", r.Rank, w.Host, failure.Message)
			return nil, failure
		}
		if err := w.ABI.Apply(cmd, len(w.PMI.Hosts)); err != nil {
			return nil, &Failure{StatusCannotRun, fmt.Sprintf("cannot start rank %d on %s: %v", r.Rank, w.Host, err)}
		}
		commands[r.Program] = cmd
	}
	return commands, nil
}

// command finds the program as mpirun does: on --path, on its ranks' PATH, and then in
// their working directory.
func (p program) command(env []string) (*exec.Cmd, *Failure) {
	cmd := &exec.Cmd{Args: p.Argv, Env: slices.Concat(env, p.Env)}
	if _, err := os.Stat(p.Dir + "/."); err == nil && p.Dir != "" {
		cmd.Dir, cmd.Env = p.Dir, append(cmd.Env, "PWD="+p.Dir)
	} else if p.DirChosen {
		return nil, &Failure{StatusFailed, fmt.Sprintf("cannot work in %s: %v. Create it, or change --wdir.", p.Dir, errors.Unwrap(err))}
	}
	name := p.Argv[0]
	candidates, where := []string{name}, ""
	if !strings.Contains(name, "/") {
		candidates, where = nil, " on PATH or in the working directory"
		for _, dir := range slices.Concat(p.Path, filepath.SplitList(lookup(cmd.Env, "PATH")), []string{"."}) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	failure := &Failure{StatusNotFound, fmt.Sprintf("%q was not found%s. Check the name; it must exist on every host.", name, where)}
	for _, path := range candidates {
		if !filepath.IsAbs(path) {
			path = filepath.Clean(cmd.Dir) + "/" + path
		}
		_, err := exec.LookPath(path)
		if err == nil {
			cmd.Path = path
			return cmd, nil
		}
		if info, err := os.Stat(path); err == nil && (where == "" || !info.IsDir()) {
			failure = &Failure{StatusCannotRun, fmt.Sprintf("%s is not executable. Name a built program, or a script with chmod +x.", filepath.Clean(path))}
		}
	}
	return nil, failure
}

func startAdvice(err error) string {
	if _, ok := errors.AsType[*fs.PathError](err); ok && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOEXEC)) {
		return "A program must be built for this host, and a script needs a #! line that names an installed interpreter."
	}
	return "Check ulimit -n and ulimit -u, or start fewer ranks on each host."
}

// rankEnv returns the environment of the host's local'th rank.
func (a *agent) rankEnv(w *work, local int, shared []string, binding cpus.Set) []string {
	env := append(slices.Clone(shared), a.mark.Entry(), mca.ScratchVar+"="+a.mark.Scratch())
	set := func(value int, names ...string) {
		for _, name := range names {
			env = append(env, fmt.Sprintf("%s=%d", name, value))
		}
	}
	set(pmiDescriptor, "PMI_FD")
	set(w.Ranks[local].Rank, "PMI_RANK", "OMPI_COMM_WORLD_RANK")
	set(len(w.PMI.Hosts), "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "OMPI_WORLD_SIZE")
	set(local, "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK", "MPI_LOCALRANKID")
	set(len(w.Ranks), "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS")
	set(len(w.Programs), "OMPI_NUM_APP_CTX")
	set(w.PMI.Universe, "OMPI_UNIVERSE_SIZE")
	set(a.machine.CPUs, cpus.HostVar)
	share := max(a.machine.CPUs/len(w.Ranks), 1)
	if len(binding) > 0 {
		share = min(share, len(binding))
	}
	for _, name := range threadVariables {
		if lookup(shared, name) == "" {
			set(share, name)
		}
	}
	return env
}

// lookup returns a variable's value in env, where the last entry wins.
func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
