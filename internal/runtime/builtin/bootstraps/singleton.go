package bootstraps

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/runtime/pmi"
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/params"
)

// singleton is a process without a launcher. At its first spawn it starts an mcarun,
// which takes it for the one rank of its job, and cannot outlive it.
type singleton struct {
	module
	settings params.Settings
	lost     chan struct{}

	mu      sync.Mutex
	adopter *adopter // nil until the first spawn
}

var _ bootstrap.Spawner = (*singleton)(nil)

// adopter is that mcarun.
type adopter struct {
	mcarunModule
	closing atomic.Bool
	ended   chan struct{}
	status  syscall.WaitStatus // may be read once it has ended
}

func (s *singleton) Spawn(request bootstrap.Spawn) ([]byte, error) {
	a, err := s.adopted()
	if err != nil {
		return nil, err
	}
	return a.Spawn(request)
}

func (s *singleton) adopted() (a *adopter, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.adopter == nil {
		s.adopter, err = startAdopter(s.settings, s.lost)
	}
	return s.adopter, err
}

func (s *singleton) current() *adopter {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.adopter
}

func (*singleton) Spawned() bool             { return false }
func (*singleton) Greeting() ([]byte, error) { return nil, nil }
func (*singleton) Answer([]byte) error       { return errors.ErrUnsupported }
func (*singleton) Withdraw() error           { return errors.ErrUnsupported }

func (s *singleton) Lost() <-chan struct{} { return s.lost }

// verdictTimeout is how long mcarun gets to say what became of a peer.
const verdictTimeout = 5 * time.Second

// Abort leaves that to mcarun, and waits, since the exit of this process would end it.
func (s *singleton) Abort(abort bootstrap.Abort) bool {
	a := s.current()
	if a == nil || !abort.PeerLost {
		return s.module.Abort(abort)
	}
	a.Abort(abort)
	select {
	case <-a.ended:
	case <-time.After(verdictTimeout):
	}
	return false
}

// Close waits for the spawned jobs, which would otherwise end with this process.
func (s *singleton) Close() error {
	a := s.current()
	if a == nil {
		return nil
	}
	a.closing.Store(true)
	err := a.Close()
	<-a.ended
	if a.status != 0 {
		return errors.New("a job that this program spawned has failed")
	}
	return err
}

// startAdopter closes lost if the mcarun fails, once that has said why.
func startAdopter(settings params.Settings, lost chan<- struct{}) (*adopter, error) {
	path, err := findMcarun(settings)
	if err != nil {
		return nil, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "launcher"), os.NewFile(uintptr(pair[1]), "singleton")
	cmd := exec.Command(path, pmi.AdoptFlag)
	cmd.Env = append(os.Environ(), settings.Environ()...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, os.Stdout, os.Stderr
	group, err := child.Start(cmd, child.Options{})
	theirs.Close()
	if err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	client, err := pmi.Adopted(ours)
	if err != nil {
		group.Kill()
		_, _ = group.Wait() // it has said why it failed
		return nil, errors.Join(fmt.Errorf("%s did not start; is it of this release? %w", path, err), ours.Close())
	}
	client.Attend(func() []byte { return nil }) // which also gives the answers to calls their way
	a := &adopter{mcarunModule: mcarunModule{module{client}}, ended: make(chan struct{})}
	go func() {
		defer close(a.ended)
		defer group.Kill()
		a.status, _ = group.Wait() // the program may have reaped it
		if !a.closing.Load() {
			close(lost)
		}
	}()
	return a, nil
}

// findMcarun prefers the installation that the C library belongs to, if that is loaded.
func findMcarun(settings params.Settings) (string, error) {
	var dirs []string
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		if start := strings.IndexByte(line, '/'); start >= 0 && strings.HasPrefix(filepath.Base(line), "libmpi_abi.so") {
			dirs = append(dirs, binDirOf(line[start:]))
			break
		}
	}
	if settings.BinDir != "" {
		dirs = append(dirs, settings.BinDir)
	}
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, "mcarun")); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath("mcarun")
	if err != nil {
		return "", errors.New("a program that was started without a launcher needs mcarun to spawn: put its directory on PATH")
	}
	return path, nil
}

// binDirOf returns where the commands that belong to a C library are. The library
// is in lib/gomca in an installation, and in lib in a source tree.
func binDirOf(library string) string {
	lib := filepath.Dir(library)
	if filepath.Base(lib) == "gomca" {
		lib = filepath.Dir(lib)
	}
	return filepath.Join(filepath.Dir(lib), "bin")
}
