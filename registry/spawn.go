package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	goplugin "github.com/hashicorp/go-plugin"
	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/launch/child"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/plugin"
	"github.com/gomca/gomca/mca/wire"
)

// socketDir is offered to plugins whose sockets have files, which ours do not.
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
	return slices.Concat(defaults, slices.DeleteFunc(slices.Clone(environ), launcherVariable.MatchString), []string{
		"GOMAXPROCS=2", // one thread polls, and the other answers calls
		wire.CookieKey + "=" + wire.CookieValue,
		"PLUGIN_PROTOCOL_VERSIONS=" + strconv.Itoa(wire.Version),
		goplugin.EnvUnixSocketDir + "=" + socketDir(),
	})
}

// spawn starts the process. Left to go-plugin, it would get the rank's input and
// outlive the rank; and a custom runner costs a directory that a kill leaves behind.
func (p *process) spawn(environ []string) error {
	ours, theirs, err := fdpass.Pair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	if p.files, err = plugin.NewDescriptors(ours); err != nil {
		return err
	}
	out, in, err := os.Pipe()
	if err != nil {
		return errors.Join(err, p.files.Close())
	}
	defer in.Close()
	cmd := exec.Command(p.path)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = environ, in, in, []*os.File{theirs}
	if p.group, err = child.Start(cmd, child.Options{}); err != nil {
		return errors.Join(err, p.files.Close(), out.Close())
	}
	go p.output.read(out)
	go p.await(out)
	return nil
}

// greeting is go-plugin's handshake.
type greeting struct{ core, version, network, socket, protocol string }

// greetingLine may follow noise that did not end its line.
var greetingLine = regexp.MustCompile(`(\d)\|(\d+)\|([a-z]+)\|([^|\r\n]+)\|?([a-z]*).*\n`)

// cutGreeting returns the handshake in a line, if there is one, and the rest.
func cutGreeting(line []byte) (g greeting, rest []byte, found bool) {
	m := greetingLine.FindStringSubmatch(string(line))
	if m == nil {
		return g, line, false
	}
	return greeting{m[1], m[2], m[3], m[4], m[5]}, line[:len(line)-len(m[0])], true
}

func (g greeting) check() error {
	switch {
	case g.version != strconv.Itoa(wire.Version):
		return fmt.Errorf("speaks version %s of the protocol, and gomca %s speaks version %d: rebuild it with this release", g.version, mca.Version, wire.Version)
	case g.core != strconv.Itoa(goplugin.CoreProtocolVersion) || g.network != "unix" || g.protocol != string(goplugin.ProtocolGRPC):
		return fmt.Errorf("gave the handshake %s|%s|%s|%s|%s, and not %d|%[2]s|unix|SOCKET|grpc", g.core, g.version, g.network, g.socket, g.protocol, goplugin.CoreProtocolVersion)
	}
	return nil
}

// attached is a process as go-plugin's client sees it.
type attached struct{ *process }

func (a attached) ID() string                 { return strconv.Itoa(a.group.Pid()) }
func (a attached) Wait(context.Context) error { <-a.exited; return nil }
func (a attached) Kill(context.Context) error { a.group.Kill(); return nil }

func (attached) HostToPlugin(network, addr string) (string, string, error) { return network, addr, nil }
func (attached) PluginToHost(network, addr string) (string, string, error) { return network, addr, nil }
