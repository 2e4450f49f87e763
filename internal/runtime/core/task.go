package core

import "github.com/gomca/gomca/mca/pml"

// Task is the working side of a request that no pml serves, such as a
// collective's. It cannot be cancelled, and its status is empty. Its methods,
// and NewTask, need the engine's lock.
type Task struct{ op *operation }

// NewTask returns an unfinished task.
func (p *Process) NewTask() Task {
	op := p.newOperation()
	op.Op = pml.Send
	p.loosen()
	op.track()
	return Task{op}
}

// Request returns the request that End completes.
func (t Task) Request() Request { return t.op.handle() }

// End completes the task, once, with the error that its waiter is to get.
func (t Task) End(err error) {
	t.op.Completion.Err = err
	t.op.process.Engine.Complete(&t.op.Completion)
}

// Await waits for End, and uses up the task.
func (t Task) Await() error {
	_, err := t.op.await()
	return err
}

// Err says why no operation can begin any more, or is nil. It needs the lock.
func (p *Process) Err() error {
	if err := p.Engine.Err(); err != nil {
		return failure(err)
	}
	return nil
}

// Go runs f in a goroutine, and returns a request that ends with it. Call it unlocked.
func (p *Process) Go(f func() error) Request {
	return p.GoCounting(func() (int, error) { return 0, f() })
}

// GoCounting is a Go whose function also gives the count of the status.
func (p *Process) GoCounting(f func() (count int, err error)) Request {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	task := p.NewTask()
	go func() {
		count, err := f()
		p.Engine.Lock()
		defer p.Engine.Unlock()
		task.op.Status.Size = count
		task.End(err)
	}()
	return task.Request()
}

// Ended returns a request for work that has been done already. Call it unlocked.
func (p *Process) Ended(count int, err error) Request {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	task := p.NewTask()
	task.op.Status.Size = count
	task.End(err)
	return task.Request()
}
