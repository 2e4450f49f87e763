package launch

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/launch/hosts"
)

// sshFailed is the status with which ssh reports a failure of its own.
const sshFailed = 255

// Remote says how agents are started on other hosts.
type Remote struct {
	Shell    []string // ssh or the like, with its options; it is given a host and a command
	Srun     []string // srun, with its options, to use instead of Shell
	EvenHere bool     // this host gets an agent like the others, since ranks need what a step gives them
	Agent    []string // the command that calls ServeAgent
	Release  string   // this release's name, for messages

	AtOnce       int           // how many agents may be starting at one time
	Retry        bool          // try again while ssh cannot connect
	StartTimeout time.Duration // for an agent to answer
	LinkTimeout  time.Duration // for the silence after which a host is lost; 0 for none
}

var errNoWay = errors.New("no way to reach other hosts is set: see plm and plm_rsh_agent")

func (r Remote) isSet() bool { return len(r.Agent) > 0 && (len(r.Shell) > 0 || r.Srun != nil) }

// command returns the command that runs an agent on h. Only the agent's own
// path passes through a shell: the job's arguments and environment go by wire.
func (r Remote) command(h hosts.Host) []string {
	if r.Srun != nil {
		return slices.Concat(r.Srun, []string{"--nodelist=" + h.Name, "--nodes=1", "--ntasks=1", "--ntasks-per-node=1",
			"--overlap", "--whole", "--cpu-bind=none", "--mpi=none", "--export=ALL", "--quiet"}, r.Agent)
	}
	argv := slices.Clone(r.Shell)
	if h.Port != 0 {
		argv = append(argv, "-p", strconv.Itoa(h.Port))
	}
	if h.User != "" {
		argv = append(argv, "-l", h.User)
	}
	return append(argv, h.Name, shellLine(r.Agent))
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// shellLine quotes words so that a shell reads them back unchanged.
func shellLine(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// run runs an agent on h, passing it orders and reporting what it says, or
// why it is lost. The last report is kindDone. Cancelling ctx ends the link.
func (r Remote) run(ctx context.Context, h hosts.Host, dialing chan struct{}, orders *mailbox, report func(message)) {
	if err := r.serve(ctx, h, dialing, orders, report); err != nil && ctx.Err() == nil {
		report(message{Kind: kindLost, Code: StatusFailed, Text: strings.TrimSuffix(Explain(err), ".") + "."})
	}
	report(message{Kind: kindDone})
}

func (r Remote) serve(ctx context.Context, h hosts.Host, dialing chan struct{}, orders *mailbox, report func(message)) error {
	select {
	case dialing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	t, err := r.dial(ctx, h)
	<-dialing
	if err != nil {
		return fmt.Errorf("cannot start an agent on %s: %w", h.Name, err)
	}
	defer context.AfterFunc(ctx, t.cut)()
	t.wire.silenceLimit.Store(int64(r.LinkTimeout))
	beat := func() { orders.put(message{Kind: kindBeat, Wait: r.LinkTimeout}) }
	beat()
	err = t.wire.run(orders, beat, func(m message) {
		if m.Kind != kindBeat && m.Kind != kindDone {
			report(m)
		}
	})
	if err == nil {
		t.close(lingerTime)
		return nil
	}
	lost := fmt.Sprintf("%s lost host %s, so the job was ended", hosts.Here().Name, h.Name)
	if _, silent := errors.AsType[silenceError](err); silent {
		t.close(0)
		return fmt.Errorf("%s: %w. The host is down or the link is cut; plm_link_timeout sets how long to wait", lost, err)
	}
	t.close(faultGrace)
	return fmt.Errorf("%s: %s. Check that the host is up and has memory to spare", lost, t.obituary())
}

// dial starts an agent and waits for its greeting.
func (r Remote) dial(ctx context.Context, h hosts.Host) (*tunnel, error) {
	if !r.isSet() {
		return nil, errNoWay
	}
	ctx, cancel := context.WithTimeout(ctx, r.StartTimeout)
	defer cancel()
	last := ""
	for {
		t, err := openTunnel(r.command(h))
		if err != nil {
			return nil, fmt.Errorf("%w. Install it, or name another in plm_rsh_agent", err)
		}
		stop := context.AfterFunc(ctx, t.cut)
		err = t.wire.awaitGreeting(r.Release)
		if stop() && err == nil {
			return t, nil
		}
		t.close(faultGrace)
		if _, refused := errors.AsType[*Failure](err); refused {
			return nil, err
		}
		if ctx.Err() == nil {
			last = ": " + t.obituary()
			if !r.Retry || t.status != sshFailed {
				return nil, fmt.Errorf("%s. %s", t.obituary(), r.advice(h, t.status))
			}
		}
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return nil, fmt.Errorf("no answer within %v (plm_launch_timeout)%s. %s", r.StartTimeout, last, r.advice(h, sshFailed))
		}
	}
}

func (r Remote) advice(h hosts.Host, status int) string {
	switch {
	case status == sshFailed && r.Srun == nil:
		r.Agent = []string{"true"}
		return fmt.Sprintf("Check that `%s` works without asking anything", shellLine(r.command(h)))
	case status == sshFailed:
		return "Check that srun can start a step on that node"
	}
	return fmt.Sprintf("The host needs this release of mcarun at %s; if it is elsewhere, give --prefix or set plm_launch_agent", r.Agent[0])
}
