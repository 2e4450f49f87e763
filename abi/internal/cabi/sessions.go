package cabi

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/info"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/pml"
)

type session struct {
	object
	room room
}

var sessions = table[session]{kind: sessionKind}

func sessionSubject(h handle) *object { return subjectIn(&sessions, h) }

// openSessions needs the lock of world. A process can join its job only once, so
// after its first session it stays until it exits.
var openSessions struct {
	process *core.Process
	count   int
}

// processSets is indexed by comm.Predefined.
var processSets = []string{comm.World: "mpi://WORLD", comm.Self: "mpi://SELF"}

func sessionInit(h *base.Handler, out *handle) (err error) {
	world.Lock()
	defer world.Unlock()
	if err = h.Serves(base.Session); err == nil && openSessions.process == nil {
		openSessions.process, err = Join()
	}
	if err != nil {
		return err
	}
	allowThreads()
	openSessions.count++
	s := &session{base.New(base.Session, "", h), room{limit: openSessions.process.NewSendBuffer()}}
	*out = publish(&sessions, s)
	return nil
}

func sessionFinalize(ref *handle) error {
	s, err := sessions.get(*ref)
	if err != nil {
		return err
	}
	if err := flush(s, nil); err != nil {
		return s.Blame(err)
	}
	world.Lock()
	defer world.Unlock()
	openSessions.count--
	return sessions.free(ref)
}

// Exiting leaves the job, as the program exits with status 0, if sessions kept it there and have all ended.
func Exiting() {
	if !world.TryLock() {
		return // the program gave up in the middle of starting
	}
	defer world.Unlock()
	if p := openSessions.process; p != nil && openSessions.count == 0 {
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
	*n = int32(len(processSets))
	return nil
}

func sessionGetNthPset(n int, room *int32, out address) error {
	if uint(n) >= uint(len(processSets)) {
		return badArgument("there is no process set %d among %d", n, len(processSets))
	}
	return out.offer(processSets[n], room)
}

func processSet(name string) (*comm.Group, error) {
	i := slices.Index(processSets, name)
	if i < 0 {
		return nil, badArgument("%q is none of the process sets %q", name, processSets)
	}
	return comm.Predefined(i).Of(running.Load()).Group(), nil
}

func sessionGetPsetInfo(name string, out *handle) error {
	g, err := processSet(name)
	if err != nil {
		return err
	}
	return newInfo(out, entry("mpi_size", strconv.Itoa(g.Size())))
}

func groupFromSessionPset(s *session, name string, out *handle) error {
	g, err := processSet(name)
	if err != nil {
		return err
	}
	return newGroup(g, s, out)
}

func tagOf(text string) int { return int(crc32.ChecksumIEEE([]byte(text)) & pml.MaxTag) }

// agreeOn makes a communicator of a group, which needs no MPI_Init.
func agreeOn(g *group, tag string, h *base.Handler) (*comm.Comm, error) {
	p, err := process()
	if err = cmp.Or(err, h.Serves(base.Comm)); err != nil {
		return nil, err
	}
	return comm.World.Of(p).CreateGroup(g.Group, tagOf(tag))
}

func commCreateFromGroup(g *group, tag string, hints *info.Info, h *base.Handler, out *handle) error {
	return origin{h, g.session, hints}.yields(out)(agreeOn(g, tag, h))
}

func intercommCreateFromGroups(g *group, leader int, remote handle, remoteLeader int, tag string, hints *info.Info, h *base.Handler, out *handle) error {
	local, err := agreeOn(g, tag, h)
	if *out = mpiCommNull; local == nil {
		return err
	}
	other := comm.Undefined
	if theirs := groups.find(remote); theirs != nil && uint(remoteLeader) < uint(theirs.Size()) {
		other = int(theirs.Peers()[remoteLeader])
	}
	err = origin{h, g.session, hints}.yields(out)(local.CreateInter(leader, comm.World.Of(local.Process()), other, tagOf(tag)))
	return cmp.Or(err, local.Free())
}
