package registry

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/launch/child"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/plugin"
)

// socketDir is where go-plugin may make files, with room for a socket's name.
var socketDir = sync.OnceValue(func() string {
	dirs := []string{os.TempDir(), "/tmp", "/dev/shm"}
	i := slices.IndexFunc(dirs, func(dir string) bool { return len(dir) < 80 && unix.Access(dir+"/.", unix.W_OK) == nil })
	return filepath.Clean(dirs[max(i, 0)])
})

// launcherVariable matches what would let a plugin pass for its rank.
var launcherVariable = regexp.MustCompile(`^(PMI_|PMIX_|GOMCA_SETTINGS=|` + envKnown + `=)`)

// pluginEnviron returns the environment of the plugins of a rank that has environ.
func pluginEnviron(environ []string) []string {
	// These libraries take Go's signals as they load, unless told not to.
	defaults := []string{"UCX_ERROR_SIGNALS=", "IPATH_NO_BACKTRACE=1", "HFI_NO_BACKTRACE=1"}
	// One thread polls, and the other answers calls.
	return slices.Clip(slices.Concat(defaults, slices.DeleteFunc(slices.Clone(environ), launcherVariable.MatchString), []string{"GOMAXPROCS=2"}))
}

// spawner starts a process for go-plugin, which would give it the rank's input,
// let it outlive the rank, and take any noise for its handshake.
type spawner struct {
	*process
	cmd     *exec.Cmd
	unlimit func()
}

func (s *spawner) prepare(_ hclog.Logger, wanted *exec.Cmd, dir string) (runner.Runner, error) {
	s.cmd.Env = slices.Concat(s.cmd.Env, wanted.Env, []string{goplugin.EnvUnixSocketDir + "=" + socketDir()})
	return s, os.Remove(dir) // or a rank that is killed would leave it behind
}

func (s *spawner) Start(context.Context) (err error) {
	ours, theirs, err := fdpass.Pair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	if s.files, err = plugin.NewDescriptors(ours); err != nil {
		return err
	}
	out, in, err := os.Pipe()
	if err != nil {
		return errors.Join(err, s.files.Close())
	}
	defer in.Close()
	s.cmd.Stdout, s.cmd.Stderr, s.cmd.ExtraFiles = in, in, []*os.File{theirs}
	if s.group, err = child.Start(s.cmd, child.Options{}); err != nil {
		return errors.Join(err, s.files.Close(), out.Close())
	}
	go s.output.read(out)
	go s.await(out)
	s.unlimit = s.limit("its handshake", 1)
	return nil
}

func (s *spawner) Stdout() io.ReadCloser         { return s.output.handshake }
func (*spawner) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (s *spawner) Name() string                  { return s.path }
func (*spawner) Diagnose(context.Context) string { return "" }
func (s *spawner) Wait(context.Context) error    { <-s.exited; return nil }

// Kill leaves it to stop, which first finds out what went wrong.
func (*spawner) Kill(context.Context) error { return nil }

func (s *spawner) ID() string { return strconv.Itoa(s.group.Pid()) }

func (*spawner) HostToPlugin(network, addr string) (string, string, error) { return network, addr, nil }

func (s *spawner) PluginToHost(network, addr string) (string, string, error) {
	if network != "unix" {
		return "", "", net.UnknownNetworkError(network + ": a plugin listens on a Unix socket")
	}
	return network, addr, nil
}
