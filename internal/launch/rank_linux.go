package launch

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/console"
)

// pmiDescriptor is where a rank finds its PMI socket: above the descriptors
// that wrapper scripts redirect.
const pmiDescriptor = 20

// rank is a running rank, with the agent's ends of its files.
type rank struct {
	id     int
	group  *child.Group
	output [2]outputPipe // by console.Stream
	input  *os.File      // nil unless input is forwarded to it
	pmi    *os.File
}

// startRank starts one rank and the goroutines that follow it.
func (a *agent) startRank(cmd *exec.Cmd, id assigned, binding cpus.Set, w *work) error {
	r := &rank{id: id.Rank}
	theirs, err := r.connect(cmd, a.inputs[id.Rank] != nil)
	for _, file := range theirs {
		defer file.Close()
	}
	if id.Rank == w.StdinRank && a.stdin != nil {
		cmd.Stdin = a.stdin
	}
	if err == nil {
		r.group, err = child.Start(cmd, child.Options{CPUs: binding})
	}
	if err != nil {
		for _, file := range []*os.File{r.output[0].file, r.output[1].file, r.input, r.pmi} {
			file.Close()
		}
		return err
	}
	a.mu.Lock()
	a.ranks = append(a.ranks, r)
	if isClosed(a.stopped) {
		r.group.Kill()
	}
	a.mu.Unlock()
	a.follow(r, id, w.Host)
	return nil
}

// connect gives cmd its pipes and socket, and returns cmd's ends of them.
func (r *rank) connect(cmd *exec.Cmd, withInput bool) (theirs []*os.File, err error) {
	var ends [4]*os.File
	r.output[console.Stdout].file, ends[0], err = os.Pipe()
	if err != nil {
		return ends[:], err
	}
	r.output[console.Stderr].file, ends[1], err = os.Pipe()
	if err != nil {
		return ends[:], err
	}
	cmd.Stdout, cmd.Stderr = ends[0], ends[1]
	if withInput {
		ends[2], r.input, err = os.Pipe()
		if err != nil {
			return ends[:], err
		}
		cmd.Stdin = ends[2]
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return ends[:], os.NewSyscallError("socketpair", err)
	}
	err = syscall.SetNonblock(pair[0], true)
	r.pmi, ends[3] = os.NewFile(uintptr(pair[0]), "pmi"), os.NewFile(uintptr(pair[1]), "pmi")
	cmd.ExtraFiles = append(make([]*os.File, pmiDescriptor-3), ends[3])
	return ends[:], err
}

func (a *agent) follow(r *rank, id assigned, host string) {
	a.report(message{Kind: kindStarted, Rank: id.Rank, Code: r.group.Pid()})
	fail := func(what string, err error) {
		a.report(message{Kind: kindFailed, Code: StatusFailed, Text: fmt.Sprintf("rank %d on %s %s: %v", id.Rank, host, what, err)})
	}
	for stream := range r.output {
		a.streams.Go(func() {
			r.output[stream].forward(func(data []byte, last bool) {
				a.show(console.Source{Rank: id.Rank, Stream: console.Stream(stream)}, data, last)
			})
		})
	}
	if r.input != nil {
		go feed(r.input, a.inputs[id.Rank], a.report)
	}
	served := make(chan struct{})
	a.streams.Go(func() {
		defer close(served)
		if err := a.pmi.Serve(r.pmi, id.Rank, id.Program); err != nil {
			fail("cannot be served", err)
		}
	})
	a.leaders.Go(func() {
		switch status, err := r.group.Wait(); {
		case err != nil:
			fail("was lost", err)
		case status.Signaled():
			a.report(message{Kind: kindExited, Rank: id.Rank, Signal: status.Signal()})
		default:
			select { // an abort that it sent first must be heard first
			case <-served:
			case <-time.After(courtesy): // a descendant has the socket
			}
			a.report(message{Kind: kindExited, Rank: id.Rank, Code: status.ExitStatus()})
		}
	})
}

// hangUp makes the goroutines that follow r return, whoever holds the far ends.
func (r *rank) hangUp() {
	r.output[console.Stdout].stop()
	r.output[console.Stderr].stop()
	r.input.Close()
	r.pmi.Close()
}
