package window

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// Options are one rank's arguments to the making of a window.
type Options struct {
	Flavor Flavor
	Memory []byte // of a window that is Created
	Size   int    // in bytes, of one that is Allocated or Shared
	Unit   int
	Hints  *info.Info
	// Fault is an error that the caller has found in this rank's arguments.
	Fault error
}

// card is what a rank tells the others of its part of the window.
type card struct {
	Size, Unit int
	// Control and Memory are offsets in the arena. Memory is -1 for any other memory.
	Control, Memory int
	Mailbox         int // an offset in the arena, or -1
	Address         uint64
	Identity        shm.Identity
	// Region and ControlRegion are numbers for frames.
	Region, ControlRegion int
	Offers                []offer
}

// New makes a window, together with every other rank of c. An argument that is bad on
// one rank fails the call on all of them.
func New(c *comm.Comm, options Options) (*Win, error) {
	defer observe.Begin().End()
	if err := c.Check(); err != nil {
		return nil, err
	}
	if c.Remote() != nil {
		return nil, errclass.Comm.Errorf("%v: a window needs an intracommunicator", core.ErrComm)
	}
	own, err := c.Dup()
	if err != nil {
		return nil, err
	}
	own.Guard(own.P2P()) // a rank may wait for one that has met a failure
	w := &Win{flavor: options.Flavor, comm: own, process: c.Process(), engine: c.Process().Engine}
	w.targets = make([]target, own.Group().Size())
	if !observe.On {
		w.quick = w.targets
	}
	w.rankOf = make(map[int32]int, len(w.targets))
	for rank, peer := range own.Group().Peers() {
		w.rankOf[peer] = rank
	}
	w.atRelease(own.Free)
	if err := w.start(&options); err != nil {
		return nil, errors.Join(err, w.release())
	}
	return w, nil
}

func (w *Win) start(options *Options) error {
	w.hints = initialHints(options)
	fault := cmp.Or(options.Fault, options.check())
	sizes, err := gather(w.comm, extent{options.Flavor, options.Size, options.spread()}, fault)
	if err != nil {
		return err
	}
	mine, fault := w.prepare(options, sizes)
	cards, err := gather(w.comm, mine, fault)
	if err != nil {
		return err
	}
	fault = w.connect(cards, sizes)
	tunnels, err := gather(w.comm, w.tunnels(), fault)
	if err != nil {
		return err
	}
	w.engine.Lock()
	defer w.engine.Unlock()
	if slices.Contains(tunnels, true) {
		w.process.Stack.OpenTunnel()
	}
	if mine.Mailbox >= 0 && w.hasNeighbour() {
		w.openInbox(mine.Region)
	}
	switch {
	case w.engine.Options().Crowded:
		w.pollInterval = crowdedInterval
	case w.carries || slices.Contains(tunnels, true):
		w.pollInterval = servingInterval
	}
	return nil
}

func (o *Options) check() error {
	switch {
	case o.Size < 0:
		return errclass.Size.Errorf("invalid size: a window cannot have %d bytes", o.Size)
	case o.Unit <= 0:
		return errclass.Disp.Errorf("invalid unit of displacement: it is %d, and must be at least 1", o.Unit)
	}
	return nil
}

// extent is what a rank asks to be allocated.
type extent struct {
	Flavor Flavor
	Size   int
	Spread bool // its part of a shared window need not follow the last rank's
}

// placeShared returns where each rank's memory begins in a shared window, and then
// where the last ends. That is math.MaxInt/2 if it is too much to count.
func placeShared(sizes []extent) []int {
	const tooMuch = math.MaxInt / 2
	spread := !slices.ContainsFunc(sizes, func(e extent) bool { return !e.Spread })
	starts := []int{0}
	for rank, part := range sizes {
		end := min(starts[rank]+min(part.Size, tooMuch), tooMuch)
		if spread {
			end = min(shm.AlignUp(end, os.Getpagesize()), tooMuch)
		}
		starts = append(starts, end)
	}
	return starts
}

// prepare allocates and registers this rank's regions. Rank 0 allocates all of a
// shared window.
func (w *Win) prepare(options *Options, sizes []extent) (mine card, err error) {
	if slices.ContainsFunc(sizes, func(e extent) bool { return e.Flavor != w.flavor }) {
		return mine, errclass.RMAFlavor.Errorf("wrong flavor of window: the ranks do not all make it by the same call")
	}
	size, controlSize := options.Size, tableOffset
	switch {
	case w.flavor == Dynamic:
		controlSize += tableSize
		w.own.attached = new(attachments)
	case w.flavor == Shared && w.Rank() == 0:
		size = placeShared(sizes)[len(sizes)]
	case w.flavor == Shared:
		size = 0
	}
	w.own.control, err = w.allocate(controlSize, 0)
	if err != nil {
		return mine, err
	}
	w.own.memory = options.Memory
	if size > 0 {
		w.own.memory, err = w.allocate(size, options.alignment())
		if err != nil {
			return mine, err
		}
	}
	mine = card{
		Size: len(w.own.memory), Unit: options.Unit, Identity: shm.Self(),
		Control: offsetInArena(w.own.control), Memory: offsetInArena(w.own.memory), Address: shm.Address(w.own.memory),
	}
	if err := w.register(&mine); err != nil {
		return mine, err
	}
	mine.Mailbox = -1
	w.engine.Lock()
	defer w.engine.Unlock()
	if mine.Memory < 0 && mine.Size > 0 && !w.engine.Options().Crowded {
		mine.Mailbox = ownInbox.offset
	}
	return mine, nil
}

// allocate takes memory from the arena, until the window is released.
func (w *Win) allocate(size, alignment int) ([]byte, error) {
	padding := 0
	if alignment > shm.CacheLine {
		padding = alignment
	}
	block, err := core.Arena.Alloc(min(size, math.MaxInt/2) + padding)
	if err != nil {
		return nil, errclass.NoMem.Errorf("out of memory for the window: %w", err)
	}
	w.atRelease(func() error { return core.Arena.Free(block) })
	skip := int(-elem.Address(block)) & max(padding-1, 0)
	return block[skip:][:size:size], nil
}

func offsetInArena(memory []byte) int {
	offset, ok := core.Arena.Locate(memory)
	if !ok {
		return -1
	}
	return int(offset)
}

// report is a rank's value in a step of the making, or its failure.
type report[T any] struct {
	Value T
	Class errclass.Code
	Fault string
}

// gather gives every rank's value to every rank. If any has a fault, it fails on all.
func gather[T any](c *comm.Comm, mine T, fault error) ([]T, error) {
	own := report[T]{Value: mine, Class: errclass.Of(fault)}
	if fault != nil {
		own.Fault = fault.Error()
	}
	encoded, err := json.Marshal(own)
	if err != nil {
		return nil, err
	}
	all, err := allgatherBytes(c, encoded)
	if err != nil || fault != nil {
		return nil, cmp.Or(fault, err)
	}
	values := make([]T, len(all))
	for rank, theirs := range all {
		var r report[T]
		if err := json.Unmarshal(theirs, &r); err != nil {
			return nil, err
		}
		if r.Class != errclass.Success {
			return nil, r.Class.Errorf("rank %d cannot make the window: %s", rank, r.Fault)
		}
		values[rank] = r.Value
	}
	return values, nil
}

func allgatherBytes(c *comm.Comm, mine []byte) ([][]byte, error) {
	lengths := make([]int, c.Group().Size())
	err := c.Collective().Run(&coll.Call{
		Kind: coll.Allgather, Send: mca.Buffer{Bytes: elem.Bytes([]int{len(mine)})}, Recv: mca.Buffer{Bytes: elem.Bytes(lengths)},
	})
	if err != nil {
		return nil, err
	}
	all := make([][]byte, len(lengths))
	parts := make([]mca.Buffer, len(lengths))
	for rank, length := range lengths {
		all[rank] = make([]byte, length)
		parts[rank].Bytes = all[rank]
	}
	return all, c.Collective().Run(&coll.Call{Kind: coll.Allgatherv, Send: mca.Buffer{Bytes: mine}, Recvs: coll.Blocks{Parts: parts}})
}
