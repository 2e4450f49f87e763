// Package kernel holds the loops that mcabench's Go ranks time. Each has a twin
// in ../twin that does the same work: a change here needs the same change there.
package kernel

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/tools/bench"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

const (
	batches    = 8  // that a task's time is meant to hold
	minBatches = 3  // so that one disturbance is not the median
	maxOverrun = 10 // times a task's time may be spent to reach minBatches
	maxGrowth  = 20 // of a batch over the one before
)

// loop is a kernel made ready for one size.
type loop struct {
	run    func(n int) error // does n iterations
	verify func() error      // checks all that the last one received; may be nil
	ops    int               // operations in an iteration, or once
}

// once, as a loop's ops, has one iteration run and not timed.
const once = 0

// kernels holds the loops that are not collectives.
var kernels = map[string]func(*task) loop{
	"latency":  pair(1, 2, (*end).pingPong),
	"wildcard": pair(1, 2, (*end).wildcard),
	"rate":     pair(window, window, (*end).rate),
	"stream":   pair(1, 1, (*end).stream),
	"both":     pair(1, 2, (*end).both),
	"fresh":    func(t *task) loop { return loop{t.end(0, t.bytes).fresh, nil, 1} },
	"match":    func(t *task) loop { return loop{t.end(0, t.bytes*posted).match, nil, posted} },
	"strided":  openStrided,
	"threads":  openThreads,
	"idle":     openIdle,
	"chain":    openChain,
	"memory":   openMemory,
	"heat":     openHeat,
	"cg":       openCG,
	"sort":     openSort,

	"put":        locked(windowPut, lastCall),
	"get":        locked(windowGet, unchanged),
	"accumulate": locked(windowAccumulate, oneEachCall),
	"fetchadd":   locked(windowFetchAdd, oneEachCall),
	"fence":      openFence,

	"partitioned": openPartitioned,

	"filewrite": openFileWrite,
	"fileread":  openFileRead,

	"shmem-put":      oneSided(1, true, (*access).put),
	"shmem-rate":     oneSided(window, true, (*access).put),
	"shmem-get":      oneSided(1, true, (*access).get),
	"shmem-fetchadd": oneSided(1, false, (*access).fetchAdd),
	"shmem-cswap":    oneSided(1, false, (*access).compareSwap),
	"shmem-barrier":  openShmemBarrier,
	"shmem-reduce":   openShmemReduce,
}

// job is what a rank keeps from task to task.
type job struct {
	world  *mpi.Comm
	pes    *shmem.World  // nil until a task needs it
	budget time.Duration // for a task
	gate   *os.File      // nil unless mcabench started the job
}

// task is one operand, KERNEL:BYTES[:BUFFERS].
type task struct {
	*job
	bytes   int
	buffers string
	err     error          // the failures to get ready
	cleanup []func() error // run when the task ends
}

// Run is a rank's work. Its arguments are the milliseconds to spend on each
// task, and the tasks. For each, rank 0 prints the nanoseconds of an operation.
func Run(world *mpi.Comm, args []string) (err error) {
	if parent := world.Parent(); parent != nil {
		return beSpawned(parent)
	}
	if len(args) == 0 {
		return errors.New("want MILLISECONDS [KERNEL:BYTES[:BUFFERS]]")
	}
	j := &job{world: world}
	j.budget, err = time.ParseDuration(args[0] + "ms")
	if err != nil || j.budget <= 0 {
		return fmt.Errorf("%q is no time in milliseconds", args[0])
	}
	if path := os.Getenv(bench.GateVar); path != "" {
		j.gate, err = os.Open(path)
		if err != nil {
			return err
		}
		defer j.gate.Close()
	}
	if err := j.announce("ready", world.Size()); err != nil {
		return err
	}
	for _, operand := range args[1:] {
		if err := (&task{job: j}).run(operand); err != nil {
			return fmt.Errorf("%s: %w", operand, err)
		}
	}
	if j.pes != nil {
		return j.pes.Finalize()
	}
	return nil
}

// announce prints a line once every rank has got this far, and waits at the gate.
func (j *job) announce(words ...any) error {
	err := j.world.Barrier()
	if err == nil && j.world.Rank() == 0 {
		_, err = fmt.Println(words...)
	}
	if err == nil && j.gate != nil {
		_, err = j.gate.Read(make([]byte, 1))
	}
	return err
}

func (t *task) run(operand string) error {
	measure, err := t.prepare(operand)
	if err != nil {
		return err
	}
	if err := t.profile(operand); err != nil {
		return err
	}
	nanos, err := measure()
	if err != nil {
		return err
	}
	for _, clean := range t.cleanup {
		if err := clean(); err != nil {
			return err
		}
	}
	return t.announce("result", nanos)
}

// prepare returns what runs the task and gives its figure.
func (t *task) prepare(operand string) (func() (float64, error), error) {
	name, rest, _ := strings.Cut(operand, ":")
	size, buffers, _ := strings.Cut(rest, ":")
	bytes, err := strconv.ParseUint(size, 10, 31)
	if err != nil {
		return nil, errors.New("want KERNEL:BYTES[:BUFFERS]")
	}
	t.bytes, t.buffers = int(bytes), buffers
	switch name {
	case "shrink":
		return t.timeToShrink, nil
	case "spawn":
		return t.timeSpawn, nil
	case bench.HostsKernel:
		return t.countHosts, nil
	}
	if measure := selfTimed[name]; measure != nil {
		e := t.endOf(0, word, word)
		return func() (float64, error) { return measure(t, e) }, t.err
	}
	open := kernels[name]
	if c, ok := collectives[name]; ok {
		open = c.open
	} else if open == nil {
		return nil, errors.New("no such kernel")
	}
	l := open(t)
	return func() (float64, error) { return t.measure(l) }, t.err
}

// buffer returns n zeroed elements that last until the task ends.
func buffer[T any](t *task, n int) []T {
	switch {
	case t.buffers == bench.Unaligned:
		return make([]T, n+1)[1:]
	case t.buffers == bench.Alloc && n > 0:
		buf, err := mpi.Alloc[T](n)
		if err == nil {
			t.cleanup = append(t.cleanup, func() error { return mpi.Free(buf) })
			return buf
		}
		t.err = errors.Join(t.err, err)
	}
	return make([]T, n)
}

func (t *task) profile(operand string) error {
	prefix := os.Getenv(bench.ProfileVar)
	if prefix == "" {
		return nil
	}
	name := strings.ReplaceAll(operand, ":", "-")
	f, err := os.Create(fmt.Sprintf("%s-%s-n%d.%d.prof", prefix, name, t.world.Size(), t.world.Rank()))
	if err != nil {
		return err
	}
	t.cleanup = append(t.cleanup, func() error { pprof.StopCPUProfile(); return f.Close() })
	return pprof.StartCPUProfile(f)
}

// measure runs batches, which grow until they are long enough to count, for the
// task's time. Every rank sees the same times, so all decide alike.
func (t *task) measure(l loop) (nanos float64, err error) {
	// The first iteration touches the pages and makes the links.
	if _, err := t.batch(l, 1); err != nil || l.ops == once {
		return 0, err
	}
	debug.FreeOSMemory() // so that earlier buffers are not collected on the clock
	var times []float64
	budget := float64(t.budget)
	slice, total, n := budget/batches, 0.0, 1
	for total < budget || len(times) < minBatches && total < maxOverrun*budget {
		took, err := t.batch(l, n)
		if err != nil {
			return 0, err
		}
		if took < slice/2 {
			n, times, total = int(float64(n)*min(maxGrowth, slice/took)), nil, 0
			continue
		}
		times, total = append(times, took/float64(n*l.ops)), total+took
	}
	if l.verify != nil {
		err = l.verify()
	}
	return bench.Median(times), err
}

// batch returns the nanoseconds of n iterations, on the rank that took most.
func (t *task) batch(l loop, n int) (float64, error) {
	start := time.Now()
	if err := l.run(n); err != nil {
		return 0, err
	}
	took := []float64{float64(time.Since(start))}
	err := mpi.Allreduce(t.world, took, took, mpi.Max)
	return took[0], err
}

// openIdle keeps the other ranks waiting while rank 0 sleeps.
func openIdle(t *task) loop {
	return loop{ops: once, run: func(int) error {
		if t.world.Rank() == 0 {
			time.Sleep(bench.Settle + bench.Naps*t.budget)
		}
		return t.world.Barrier()
	}}
}

// openMemory sends a message of the task's size, unless that is 0, from every
// rank to every other. It uses no collective, which might spare some links.
func openMemory(t *task) loop {
	out, in := buffer[byte](t, t.bytes), buffer[byte](t, t.bytes)
	rank, size := t.world.Rank(), t.world.Size()
	return loop{ops: once, run: func(int) (err error) {
		for step := 1; step < size && t.bytes > 0 && err == nil; step++ {
			err = mpi.WaitAll(mpi.Irecv(t.world, in, (rank+size-step)%size, 0), mpi.Isend(t.world, out, (rank+step)%size, 0))
		}
		return err
	}}
}
