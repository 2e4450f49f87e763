package supervisor

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	goplugin "github.com/hashicorp/go-plugin"
	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca/fdpass"
)

// socketDir is offered to plugins whose sockets have files, which ours do not.
var socketDir = sync.OnceValue(func() string {
	dirs := []string{os.TempDir(), "/tmp", "/dev/shm"}
	i := slices.IndexFunc(dirs, func(dir string) bool { return len(dir) < 80 && unix.Access(dir+"/.", unix.W_OK) == nil })
	return filepath.Clean(dirs[max(i, 0)])
})

// launcherVariable matches what would let a plugin pass for its rank.
var launcherVariable = regexp.MustCompile(`^(PMI_|PMIX_|GOMCA_SETTINGS=|` + wire.KnownVariable + `=)`)

// pluginEnviron returns the environment of the plugins of a rank that has environ.
func pluginEnviron(environ []string) []string {
	// These libraries take Go's signals as they load, unless told not to.
	defaults := []string{"UCX_ERROR_SIGNALS=", "IPATH_NO_BACKTRACE=1", "HFI_NO_BACKTRACE=1"}
	return slices.Concat(defaults, slices.DeleteFunc(slices.Clone(environ), launcherVariable.MatchString), []string{
		"GOMAXPROCS=2", // one thread polls, and the other answers calls
		plugin.Handshake.MagicCookieKey + "=" + plugin.Handshake.MagicCookieValue,
		"PLUGIN_PROTOCOL_VERSIONS=" + strconv.Itoa(wire.Version),
		goplugin.EnvUnixSocketDir + "=" + socketDir(),
	})
}

// spawn starts the process. Left to go-plugin, it would get the rank's input, and its
// children would outlive it; a custom runner costs a directory that a kill leaves behind.
func (p *Process) spawn(environ []string) error {
	ours, theirs, err := fdpass.Pair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	p.Files, err = plugin.NewDescriptors(ours)
	if err != nil {
		return err
	}
	out, in, err := os.Pipe()
	if err != nil {
		return errors.Join(err, p.Files.Close())
	}
	defer in.Close()
	cmd := exec.Command(p.Path)
	cmd.Env = environ
	cmd.Stdout = in
	cmd.Stderr = in
	cmd.ExtraFiles = []*os.File{theirs}
	p.group, err = child.Start(cmd, child.Options{})
	if err != nil {
		return errors.Join(err, p.Files.Close(), out.Close())
	}
	go p.output.read(out)
	go p.await(out)
	return nil
}
