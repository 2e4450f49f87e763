package cabi

import (
	"runtime"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// request stays in its slot, and is reused.
type request struct {
	active     core.Request // zero while a persistent request is inactive
	subject    *object      // whose handler takes its errors, if any
	persistent *core.Persistent
	general    *generalized
}

var requests = table[request]{kind: requestKind}

// sentRequest stands for every send that ended at once. It is never dropped, so
// C can end a wait for it.
var sentRequest = requests.add(&request{active: core.Failed(nil)})

// requestsLocked guards the table of requests in place of its mutex, which a direct call cannot release.
var requestsLocked atomic.Bool

func lockRequests() {
	for !requestsLocked.CompareAndSwap(false, true) {
		runtime.Gosched()
	}
}

// newRequest and dropRequest lock only if they must: after a send, a locked
// instruction waits for the ring's cache line.
func newRequest(out *handle, subject *object) *request {
	locked := threaded
	if locked {
		lockRequests()
	}
	s := requests.occupy()
	if s.object == nil {
		s.object = new(request)
	}
	*out, s.object.subject = s.handle, subject
	if locked {
		requestsLocked.Store(false)
	}
	return s.object
}

func dropRequest(h handle) {
	locked := threaded
	if locked {
		lockRequests()
	}
	*requests.vacate(h).object = request{}
	if locked {
		requestsLocked.Store(false)
	}
}

func (r *request) idle() bool { return r == nil || r.active == core.Request{} }

// requestOf gives nil for MPI_REQUEST_NULL.
func requestOf(h handle) (*request, error) {
	if r := requests.find(h); r != nil || h == mpiRequestNull {
		return r, nil
	}
	return nil, requestKind.invalid(h)
}

// describe gives the status and the error of an operation that has ended.
func (r *request) describe(got core.Status, err error, s *status) error {
	if r.general != nil && err == nil {
		return r.general.describe(s)
	}
	return r.subject.Blame(s.take(got, err))
}

// retire follows the wait that used up the operation.
func (r *request) retire(ref *handle) (err error) {
	if r.persistent != nil {
		r.active = core.Request{}
		return nil
	}
	if r.general != nil {
		err = r.general.release()
	}
	if *ref != sentRequest {
		dropRequest(*ref)
	}
	*ref = mpiRequestNull
	return err
}

func wait(ref *handle, s *status) error {
	r, err := requestOf(*ref)
	if r.idle() {
		s.clear()
		return err
	}
	got, err := r.active.Wait()
	err = r.describe(got, err, s)
	if err != nil {
		r.retireFailed(ref)
		return err
	}
	return r.retire(ref)
}

// retireFailed follows a wait that has failed. One that a failure has interrupted leaves its request pending.
func (r *request) retireFailed(ref *handle) {
	if !r.active.Pending() {
		_ = r.retire(ref) // the first error stands
	}
}

func test(ref *handle, flag *int32, s *status) error {
	r, err := requestOf(*ref)
	*flag = 1
	if r.idle() {
		s.clear()
		return err
	}
	got, ended, err := r.active.Test()
	if !ended {
		*flag = 0
		return nil
	}
	err = r.describe(got, err, s)
	if err != nil {
		*flag = truth(!r.active.Pending())
		r.retireFailed(ref)
		return err
	}
	return r.retire(ref)
}

func requestGetStatus(h handle, flag *int32, s *status) error {
	r, err := requestOf(h)
	*flag = 1
	if r.idle() {
		s.clear()
		return err
	}
	got, ended, err := r.active.Peek()
	*flag = truth(ended)
	if !ended {
		return nil
	}
	return r.describe(got, err, s)
}

func start(ref *handle) error {
	r, err := requests.get(*ref)
	switch {
	case err != nil:
		return err
	case r.persistent == nil:
		return r.subject.Blame(errclass.Request.Errorf("%v: it is not persistent", core.ErrRequest))
	}
	started := r.persistent.Start()
	if err := started.Refusal(); err != nil {
		return r.subject.Blame(err)
	}
	r.active = started
	return nil
}

func cancel(ref *handle) error {
	r, err := requests.get(*ref)
	switch {
	case err != nil:
		return err
	case r.general != nil:
		return callback("cancel", r.general.cancel, uintptr(r.general.state), uintptr(truth(r.general.completed.Load())))
	}
	return r.subject.Blame(r.active.Cancel())
}

func requestFree(ref *handle) error {
	r, err := requests.get(*ref)
	if err != nil {
		return err
	}
	err = r.active.Free()
	if err == nil && r.persistent != nil {
		err, r.persistent = r.persistent.Free(), nil
	}
	switch {
	case err != nil:
		return r.subject.Blame(err)
	case r.general != nil && r.general.halves.Add(1) == 1:
		*ref = mpiRequestNull // MPI_Grequest_complete still needs the handle
		return nil
	}
	return r.retire(ref)
}

// generalized is a request that the program completes.
type generalized struct {
	query, free, cancel, state address
	task                       core.Task
	completed                  atomic.Bool
	halves                     atomic.Int32 // of completing it and freeing it, how many have happened
}

func grequestStart(query, free, cancel, state address, out *handle) error {
	p, err := process()
	if err != nil {
		return err
	}
	if query.null() || free.null() || cancel.null() {
		return nullArgument("a callback")
	}
	allowThreads() // it is common to complete one from another thread
	p.Engine.Lock()
	defer p.Engine.Unlock()
	r := newRequest(out, nil)
	r.general = &generalized{query: query, free: free, cancel: cancel, state: state, task: p.NewTask()}
	r.active = r.general.task.Request()
	return nil
}

func grequestComplete(h handle) error {
	r, err := requests.get(h)
	if err != nil {
		return err
	}
	g := r.general
	if g == nil || g.completed.Swap(true) {
		return errclass.Request.Errorf("%v: it is not a generalized request, or is complete", core.ErrRequest)
	}
	engine := running.Load().Engine
	engine.Lock()
	g.task.End(nil)
	engine.Unlock()
	if g.halves.Add(1) == 2 {
		return r.retire(&h)
	}
	return nil
}

func (g *generalized) describe(s *status) error {
	var l lent
	defer l.Unpin()
	own := new(status)
	own.clear()
	err := callback("query", g.query, uintptr(g.state), lend(&l, own))
	if s != nil {
		own[errorField] = s[errorField]
		*s = *own
	}
	return err
}

func (g *generalized) release() error { return callback("free", g.free, uintptr(g.state)) }
