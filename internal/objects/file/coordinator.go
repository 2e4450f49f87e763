package file

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/core"
)

// coordinator keeps, on rank 0, what the ranks of a file share. It answers from
// inside the engine, whatever that rank's program is doing.
type coordinator struct {
	server  *core.Server
	pointer atomic.Int64 // in bytes of the view
	locks   []rangeLock  // those held and those waited for, oldest first
}

type verb int

const (
	advancePointer verb = iota // by request.to, and reply with its old value
	lockShared
	lockExclusive
	unlock
)

type request struct {
	verb     verb
	from, to int
	tag      int // of the reply
}

type rangeLock struct {
	request
	rank int
	held bool
}

// running has the coordinators of the files that are open. Finalize stops them,
// since a pml must have no receive left when it closes.
var running struct {
	sync.Mutex
	coordinators map[*coordinator]bool
}

func init() { core.OnRestart(func() { running.coordinators = nil }) }

func startCoordinator(c *comm.Comm, pointer int) *coordinator {
	co := new(coordinator)
	co.pointer.Store(int64(pointer))
	co.server = c.P2P().Serve(tagRequest, elem.Size[request](), co.handle)
	running.Lock()
	defer running.Unlock()
	if running.coordinators == nil {
		running.coordinators = map[*coordinator]bool{}
		c.Process().AtFinalize(stopCoordinators)
	}
	running.coordinators[co] = true
	return co
}

func stopCoordinators() error {
	running.Lock()
	left := slices.Collect(maps.Keys(running.coordinators))
	running.Unlock()
	for _, co := range left {
		co.stop()
	}
	return nil
}

func (co *coordinator) stop() {
	if co == nil {
		return
	}
	running.Lock()
	delete(running.coordinators, co)
	running.Unlock()
	_ = co.server.Close() // it fails only with the whole job
}

func (co *coordinator) handle(s *core.Server, rank int, message []byte) {
	var r request
	copy(elem.BytesOf(&r), message)
	reply := func(rank, tag, value int) { s.Reply(elem.BytesOf(&value), rank, tag) }
	switch r.verb {
	case advancePointer:
		reply(rank, r.tag, co.advance(r.to))
		return
	case unlock:
		co.locks = slices.DeleteFunc(co.locks, func(l rangeLock) bool { return l.rank == rank && l.tag == r.tag })
		reply(rank, r.tag, 0)
	default:
		co.locks = append(co.locks, rangeLock{request: r, rank: rank})
	}
	// A lock also waits for older ones that are not yet held, so that none starves.
	for i := range co.locks {
		if l := &co.locks[i]; !l.held && !slices.ContainsFunc(co.locks[:i], l.conflicts) {
			l.held = true
			reply(l.rank, l.tag, 0)
		}
	}
}

func (co *coordinator) advance(by int) (old int) { return int(co.pointer.Add(int64(by))) - by }

func (l *rangeLock) conflicts(other rangeLock) bool {
	return l.from < other.to && other.from < l.to && (l.verb == lockExclusive || other.verb == lockExclusive)
}

func (f *File) newRequest(v verb, from, to int) request {
	return request{v, from, to, firstReplyTag + int(f.replies.Add(1)%replyTags)}
}

// ask sends a request to the coordinator, and waits for the reply.
func (f *File) ask(r request) (reply int, err error) {
	if err := f.comm.P2P().Send(elem.BytesOf(&r), 0, tagRequest); err != nil {
		return 0, err
	}
	_, err = f.comm.P2P().Recv(elem.BytesOf(&reply), 1, 0, r.tag)
	return reply, err
}

// advanceShared moves the shared pointer, and returns where it was.
func (f *File) advanceShared(by int) (int, error) {
	if f.coordinator != nil {
		return f.coordinator.advance(by), nil
	}
	return f.ask(f.newRequest(advancePointer, 0, by))
}

// lockRange waits until no access that conflicts is in those bytes of the file.
func (f *File) lockRange(d Direction, from, to int) (release func() error, err error) {
	r := f.newRequest(lockShared, from, to)
	if d == Writing {
		r.verb = lockExclusive
	}
	_, err = f.ask(r)
	r.verb = unlock
	return func() error {
		_, err := f.ask(r)
		return err
	}, err
}
