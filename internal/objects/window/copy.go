package window

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
)

// A transfer moves in batches, each of whole elements.
const (
	// grain is a multiple of the packed size of every element.
	grain = 480
	// maxLocalBatch bounds the time for which a guard is held.
	maxLocalBatch = 256 * grain
	// maxKernelCopy bounds the time for which a thread stays in the kernel.
	maxKernelCopy = 4096 * grain
	// maxSpans ends a batch at the next grain.
	maxSpans = 256
)

// workspace is the memory in which one call works on a batch.
type workspace struct {
	spans   []shm.Span
	values  []byte
	operand []byte
	element [3 * MaxElement]byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func resize(room *[]byte, n int) []byte {
	*room = slices.Grow((*room)[:0], n)[:n]
	return *room
}

// batch is a part of a transfer: the target's spans, and their place in the packed bytes.
type batch struct {
	*workspace
	at, length int
}

// eachBatch cuts the transfer into batches of up to limit bytes, a multiple of grain.
func (x *transfer) eachBatch(limit int, do func(batch) error) error {
	s := workspaces.Get().(*workspace)
	s.spans = s.spans[:0]
	b, room := batch{workspace: s}, min(limit, x.length)
	var err error
	x.Target.EachRun(func(offset, length int) bool {
		address := x.target.address + uint64(x.offset+offset)
		for length > 0 {
			n := min(length, room-b.length)
			s.spans = append(s.spans, shm.Span{Address: address, Length: uint64(n)})
			address += uint64(n)
			length -= n
			b.length += n
			if len(s.spans) == maxSpans {
				room = min(room, (b.length+grain-1)/grain*grain)
			}
			if b.length < room {
				continue
			}
			err = do(b)
			s.spans = s.spans[:0]
			b = batch{workspace: s, at: b.at + b.length}
			room = min(limit, x.length-b.at)
			if err != nil || room == 0 {
				return false
			}
		}
		return true
	})
	workspaces.Put(s)
	return err
}

// operandOf returns the origin's part in a batch, which it packs only if it must.
func (x *transfer) operandOf(b batch) []byte {
	n := max(min(b.length, x.Origin.Size()-b.at), 0)
	switch {
	case x.Op == CompareSwap:
		return x.Origin.Bytes
	case n == 0:
		return nil
	case x.Origin.Layout == nil:
		return x.Origin.Bytes[b.at:][:n]
	}
	x.Origin.Read(resize(&b.operand, n), b.at)
	return b.operand
}

// space is a target's memory, which is read and written at once.
type space interface {
	ReadSpans(dst []byte, spans []shm.Span) error
	WriteSpans(spans []shm.Span, src []byte) error
}

func (w *Win) spaceOf(t *target) space {
	switch {
	case t.route == viaKernel:
		return (*kernelSpace)(t)
	case t.memory != nil:
		return (*mappedSpace)(t)
	case t.route == viaDevice:
		return deviceSpace{w, t}
	}
	return &w.own // attached memory
}

type mappedSpace target

func (m *mappedSpace) ReadSpans(dst []byte, spans []shm.Span) error {
	for _, s := range spans {
		dst = dst[copy(dst, m.memory[s.Address:][:s.Length]):]
	}
	return nil
}

func (m *mappedSpace) WriteSpans(spans []shm.Span, src []byte) error {
	for _, s := range spans {
		src = src[copy(m.memory[s.Address:][:s.Length], src):]
	}
	return nil
}

type kernelSpace target

func (k *kernelSpace) ReadSpans(dst []byte, spans []shm.Span) error {
	return k.explain(k.process.ReadSpans(dst, spans))
}

func (k *kernelSpace) WriteSpans(spans []shm.Span, src []byte) error {
	return k.explain(k.process.WriteSpans(spans, src))
}

func (k *kernelSpace) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, shm.ErrGone):
		return &mca.PeerLost{Rank: k.peer, Cause: err}
	case errors.Is(err, shm.ErrFault):
		return errclass.Buffer.Errorf("%v: it, or the window of rank %d of the job, is not all valid memory", core.ErrBuffer, k.peer)
	}
	return fmt.Errorf("rank %d of the job: %w, though it allowed that when the window was made; set osc_base_kernel_copy to 0", k.peer, err)
}

// copyThrough is a put or a get.
func (x *transfer) copyThrough(target space) error {
	limit := maxKernelCopy
	if x.buffer().Layout != nil {
		limit = maxLocalBatch
	}
	return x.eachBatch(limit, func(b batch) error {
		switch {
		case !x.Fetches:
			return target.WriteSpans(b.spans, x.operandOf(b))
		case x.Result.Layout == nil:
			return target.ReadSpans(x.Result.Bytes[b.at:][:b.length], b.spans)
		}
		if err := target.ReadSpans(resize(&b.values, b.length), b.spans); err != nil {
			return err
		}
		x.Result.Write(b.values, b.at)
		return nil
	})
}

// copyMapped is a put or a get that leaves the gaps to the datatypes' own kernels.
func (x *transfer) copyMapped() {
	from, to := x.Origin, x.Target.Buffer(x.target.memory[x.offset+x.Target.Low:x.offset+x.Target.High])
	if x.Fetches {
		from, to = to, x.Result
	}
	switch {
	case from.Layout == nil:
		to.Write(from.Bytes[:x.length], 0)
	case to.Layout == nil:
		from.Read(to.Bytes[:x.length], 0)
	default:
		s := workspaces.Get().(*workspace)
		for at := 0; at < x.length; at += maxFrameBatch {
			piece := resize(&s.values, min(maxFrameBatch, x.length-at))
			from.Read(piece, at)
			to.Write(piece, at)
		}
		workspaces.Put(s)
	}
}

// accumulate reads, combines and writes each batch, under the target's guard.
func (w *Win) accumulate(x *transfer) error {
	t, target := x.target, w.spaceOf(x.target)
	return x.eachBatch(maxLocalBatch, func(b batch) error {
		operand := x.operandOf(b)
		if err := w.takeGuardOf(t); err != nil {
			return err
		}
		var result *mca.Buffer
		if x.Fetches {
			result = &x.Result
		}
		err := b.update(target, x.Op, operand, result)
		return errors.Join(err, w.releaseGuardOf(t))
	})
}

// update applies op to a batch. Result, if not nil, takes the old values.
func (b batch) update(target space, op *reduce.Op, operand []byte, result *mca.Buffer) error {
	if op == Replace && result == nil {
		return target.WriteSpans(b.spans, operand)
	}
	values, inPlace := inOnePiece(target, b.spans)
	if !inPlace {
		values = resize(&b.values, b.length)
		if err := target.ReadSpans(values, b.spans); err != nil {
			return err
		}
	}
	if result != nil {
		result.Write(values, b.at)
	}
	combine(op, values, operand)
	if inPlace || op == NoOp {
		return nil
	}
	return target.WriteSpans(b.spans, values)
}

// inOnePiece returns the memory itself, if it is one span in this process.
func inOnePiece(target space, spans []shm.Span) ([]byte, bool) {
	if len(spans) > 1 {
		return nil, false
	}
	switch t := target.(type) {
	case *mappedSpace:
		return t.memory[spans[0].Address:][:spans[0].Length], true
	case *exposed:
		memory := t.Bytes(spans[0].Address, spans[0].Length)
		return memory, memory != nil
	}
	return nil, false
}
