package cabi

import (
	"cmp"
	"strconv"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/info"
	sets "github.com/gomca/gomca/internal/objects/session"
	"github.com/gomca/gomca/internal/runtime/core"
)

type session struct {
	object
	process *core.Process
	room    room
}

var sessions = table[session]{kind: sessionKind}

func sessionSubject(h handle) *object { return subjectIn(&sessions, h) }

var (
	// sessionProcess is the process that sessions keep in the job. To leave waits for the other
	// ranks, and to end a session must not, so it stays until MPI_Finalize or the program's exit.
	sessionProcess atomic.Pointer[core.Process]
	// openSessions needs the lock of world.
	openSessions int
)

func sessionInit(h *base.Handler, out *handle) error {
	if err := h.Serves(base.Session); err != nil {
		return err
	}
	world.Lock()
	defer world.Unlock()
	p := sessionProcess.Load()
	if p == nil {
		copyEnvironment()
		var err error
		p, err = core.Attach(nil)
		if err != nil {
			return err
		}
		sessionProcess.Store(p)
	}
	allowThreads()
	openSessions++
	*out = publish(&sessions, &session{base.New(base.Session, "", h), p, room{limit: p.NewSendBuffer()}})
	return nil
}

func sessionFinalize(ref *handle) error {
	s, err := sessions.get(*ref)
	if err != nil {
		return err
	}
	if s.process == running.Load() { // or else it has sent nothing
		if err := flush(s, nil); err != nil {
			return s.Blame(err)
		}
	}
	world.Lock()
	defer world.Unlock()
	openSessions--
	return sessions.free(ref)
}

// releaseIdleSessions lets MPI_Finalize leave the job, if no session is open and a later one could join again.
func releaseIdleSessions() error {
	world.Lock()
	defer world.Unlock()
	p := sessionProcess.Load()
	if p == nil || openSessions > 0 || !p.CanRestart() {
		return nil
	}
	sessionProcess.Store(nil)
	return p.Leave()
}

// Exiting leaves the job, as the program exits with status 0, if sessions kept it there and have all ended.
func Exiting() {
	if !world.TryLock() {
		return // the program gave up in the middle of starting
	}
	defer world.Unlock()
	if p := sessionProcess.Load(); p != nil && openSessions == 0 {
		host.FlushOutput()
		if err := p.Leave(); err != nil {
			Abort(mpiErrOther, err.Error())
		}
	}
}

func sessionGetInfo(out *handle) error {
	return newInfo(out, entry("thread_level", "MPI_THREAD_MULTIPLE"), memoryKinds)
}

func sessionGetNumPsets(n *int32) error {
	*n = int32(len(sets.ProcessSets))
	return nil
}

func sessionGetNthPset(n int, room *int32, out address) error {
	if uint(n) >= uint(len(sets.ProcessSets)) {
		return badArgument("there is no process set %d among %d", n, len(sets.ProcessSets))
	}
	return out.offer(sets.ProcessSets[n], room)
}

func sessionGetPsetInfo(s *session, name string, out *handle) error {
	g, err := sets.Members(s.process, name)
	if err != nil {
		return err
	}
	return newInfo(out, entry("mpi_size", strconv.Itoa(g.Size())))
}

func groupFromSessionPset(s *session, name string, out *handle) error {
	g, err := sets.Group(s.process, name)
	if err != nil {
		return err
	}
	return newGroup(g, s, out)
}

// agreeOn makes a communicator of a group, which needs no MPI_Init.
func agreeOn(g *group, tag string, h *base.Handler) (*comm.Comm, error) {
	p, err := process()
	err = cmp.Or(err, h.Serves(base.Comm))
	if err != nil {
		return nil, err
	}
	return sets.NewComm(p, g.Group, tag)
}

func commCreateFromGroup(g *group, tag string, hints *info.Info, h *base.Handler, out *handle) error {
	return origin{h, g.session, hints}.yields(out)(agreeOn(g, tag, h))
}

func intercommCreateFromGroups(g *group, leader int, remote handle, remoteLeader int, tag string, hints *info.Info, h *base.Handler, out *handle) error {
	local, err := agreeOn(g, tag, h)
	*out = mpiCommNull
	if local == nil {
		return err
	}
	other := comm.Undefined
	if theirs := groups.find(remote); theirs != nil && uint(remoteLeader) < uint(theirs.Size()) {
		other = int(theirs.Peers()[remoteLeader])
	}
	err = origin{h, g.session, hints}.yields(out)(local.CreateInter(leader, comm.World.Of(local.Process()), other, sets.Tag(tag)))
	return cmp.Or(err, local.Free())
}
