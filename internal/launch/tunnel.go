package launch

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/child"
)

// tunnel is a running ssh or srun, with an agent at its far end.
type tunnel struct {
	name    string
	group   *child.Group
	in, out *os.File
	wire    *wire
	stderr  tail
	status  int // once closed
}

func openTunnel(argv []string) (*tunnel, error) {
	t := &tunnel{name: argv[0]}
	cmd := exec.Command(argv[0], argv[1:]...)
	// A shared ssh connection may keep standard error open long after.
	cmd.Stderr, cmd.WaitDelay = &t.stderr, deathTime
	stdin, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	out, stdout, err := os.Pipe()
	if err == nil {
		defer stdout.Close()
		cmd.Stdin, cmd.Stdout = stdin, stdout
		// Killed outright, srun would leave its step running.
		t.group, err = child.Start(cmd, child.Options{Orphaned: syscall.SIGTERM, NoTerminal: true})
	}
	if err != nil {
		in.Close()
		out.Close()
		return nil, err
	}
	t.in, t.out, t.wire = in, out, newWire(out, in)
	return t, nil
}

// cut makes every read and write on the tunnel return.
func (t *tunnel) cut() {
	t.in.Close()
	t.out.Close()
}

// close gives the command some time to end by itself, and then ends it.
func (t *tunnel) close(timeout time.Duration) {
	t.in.Close()
	defer time.AfterFunc(timeout, func() { t.group.Signal(syscall.SIGTERM) }).Stop()
	defer time.AfterFunc(timeout+signalGrace, t.group.Kill).Stop()
	status, _ := t.group.Wait()
	t.status = status.ExitStatus()
	t.group.Kill()
	t.cut()
}

// obituary says how a closed tunnel ended.
func (t *tunnel) obituary() string {
	text := t.name + " ended"
	if t.status >= 0 {
		text += fmt.Sprintf(" with status %d", t.status)
	}
	if words := strings.Fields(string(t.stderr)); len(words) > 0 {
		text += " (" + strings.Join(words, " ") + ")"
	}
	return text
}

// tail keeps the last of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 1000
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-keep, 0):]
	return len(p), nil
}
