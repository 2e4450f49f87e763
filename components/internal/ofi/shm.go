//go:build ofi && cgo

package ofi

// #include "glue.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"github.com/gomca/gomca/components/internal/tagbtl"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
)

// borrowed is an endpoint that outlives its queue.
type borrowed struct{ *Endpoint }

func (borrowed) Close() error { return nil }

// nameMemory gives the shm provider's file a name that mcarun removes, should the
// rank be killed before unnameMemory.
func (e *Endpoint) nameMemory(ep *C.struct_fid_ep) C.int {
	if e.provider != "shm" || mca.Scratch() == "" {
		return 0
	}
	name := fmt.Appendf(nil, "fi_shm://%s-%d\x00", filepath.Base(mca.Scratch()), os.Getpid()) // which the provider makes unique
	return C.fi_setname(&ep.fid, unsafe.Pointer(&name[0]), C.size_t(len(name)))
}

// unnameMemory removes the file that the shm provider keeps in /dev/shm, which
// would outlive a rank that is killed. A peer that has greeted us has it mapped.
func (e *Endpoint) unnameMemory(ctx context.Context, job mca.Job) (err error) {
	queue, err := device.NewQueue[struct{}](borrowed{e}, device.Options{RetryTimeout: RetryTimeout.Get(e.env.Params), Wake: func() {}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, queue.Close()) }()
	for _, p := range job.Peers {
		queue.New(device.Recv, int32(p.Rank), tagbtl.GreetingBits).Submit()
		queue.New(device.Send, int32(p.Rank), tagbtl.GreetingBits).Submit()
	}
	for awaited := 2 * len(job.Peers); awaited > 0; {
		work, err := queue.Step(device.PollOnce)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		for op := queue.Next(); op != nil; op = queue.Next() {
			awaited--
			if op.Outcome != device.Done {
				return op.Failure()
			}
		}
		if work == 0 {
			time.Sleep(50 * time.Microsecond)
		}
	}
	return os.Remove(filepath.Join("/dev/shm", filepath.Base(strings.TrimRight(string(e.name), "\x00"))))
}
