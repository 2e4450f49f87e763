package coll_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// compose joins maps x -> m*x+c, and counts them. The order of its operands
// matters, and its elements have an awkward size.
var compose = reduce.Of(func(f, g [3]uint32) [3]uint32 {
	return [3]uint32{f[0] * g[0], f[1]*g[0] + g[1], f[2] + g[2]}
}, false)

// wide has elements that are longer than a cell of the smallest segment.
var wide = reduce.Of(func(a, b [300]uint32) [300]uint32 {
	for i := range a {
		a[i] += b[i]
	}
	return a
}, true)

var operations = []*reduce.Op{compose, compose, wide, reduce.For(reduce.Sum, reduce.Int64), reduce.For(reduce.BXor, reduce.Uint8)}

// trial is one collective, as every rank knows it. Ranks are those of the job.
type trial struct {
	seed   uint64
	kind   coll.Kind
	root   int32
	op     *reduce.Op
	count  int     // of elements in a block, or their most in a v form
	group  []int32 // this rank's
	others []int32 // the group itself, unless it is an intercommunicator
	me     int32
}

func (tr *trial) String() string {
	return fmt.Sprintf("%v of %d elements of %d bytes at root %d among %v and %v with seed %d",
		tr.kind, tr.count, tr.op.Size, tr.root, tr.group, tr.others, tr.seed)
}

func (tr *trial) is(kinds ...coll.Kind) bool { return slices.Contains(kinds, tr.kind) }

func (tr *trial) inter() bool { return tr.group[0] != tr.others[0] }

func (tr *trial) varies() bool {
	return tr.is(coll.Gatherv, coll.Scatterv, coll.Allgatherv, coll.Alltoallv)
}

func (tr *trial) random(a, b int32) *rand.Rand {
	return rand.New(rand.NewPCG(tr.seed, uint64(a)<<32|uint64(uint32(b))))
}

// block is what one rank has for another.
func (tr *trial) block(from, to int32) []byte {
	if !tr.is(coll.Scatter, coll.Scatterv, coll.Alltoall, coll.Alltoallv) {
		to = -1
	}
	count := tr.count
	switch {
	case tr.varies(): // the same both ways, as an exchange in place needs
		count = max(0, tr.random(min(from, to), max(from, to)).IntN(count+count/2+1)-count/2)
	case tr.is(coll.ReduceScatterBlock, coll.ReduceScatter):
		count = tr.total()
	}
	data := make([]byte, 0, count*tr.op.Size+8)
	for random := tr.random(from+100, to); len(data) < count*tr.op.Size; {
		data = binary.LittleEndian.AppendUint64(data, random.Uint64()|1<<32|1) // products stay odd
	}
	return data[:count*tr.op.Size]
}

// total is the elements of a scattered reduction.
func (tr *trial) total() int {
	if tr.inter() {
		return tr.count * len(tr.group) * len(tr.others)
	}
	return tr.count * len(tr.group)
}

// shares says how many of those each rank of the group gets.
func (tr *trial) shares() []int {
	counts := slices.Repeat([]int{tr.total() / len(tr.group)}, len(tr.group))
	for random, i := tr.random(200, 0), 1; tr.kind == coll.ReduceScatter && i < len(counts); i++ {
		moved := min(counts[i], random.IntN(2*counts[i]+1))
		counts[i] -= moved
		counts[random.IntN(i)] += moved
	}
	return counts
}

func (tr *trial) combined(ranks []int32) []byte {
	result := tr.block(ranks[0], -1)
	for _, rank := range ranks[1:] {
		tr.op.Apply(result, result, tr.block(rank, -1))
	}
	return result
}

// oracle gives the blocks that this rank sends and must get, or nil for none.
func (tr *trial) oracle() (send, recv [][]byte) {
	incoming := func() (blocks [][]byte) {
		for _, other := range tr.others {
			blocks = append(blocks, tr.block(other, tr.me))
		}
		return blocks
	}
	outgoing := func() (blocks [][]byte) {
		for _, other := range tr.others {
			blocks = append(blocks, tr.block(tr.me, other))
		}
		return blocks
	}
	atRoot, facesRoot, place := tr.me == tr.root, slices.Contains(tr.others, tr.root), slices.Index(tr.group, tr.me)
	when := func(takesPart bool, blocks ...[]byte) [][]byte {
		if takesPart {
			return blocks
		}
		return nil
	}
	switch mine := [][]byte{tr.block(tr.me, -1)}; tr.kind {
	case coll.Bcast:
		return nil, when(atRoot || facesRoot, tr.block(tr.root, -1))
	case coll.Gather, coll.Gatherv:
		return when(facesRoot, mine...), when(atRoot, incoming()...)
	case coll.Scatter, coll.Scatterv:
		return when(atRoot, outgoing()...), when(facesRoot, tr.block(tr.root, tr.me))
	case coll.Allgather, coll.Allgatherv:
		return mine, incoming()
	case coll.Alltoall, coll.Alltoallv:
		return outgoing(), incoming()
	case coll.Reduce:
		return when(facesRoot, mine...), when(atRoot, tr.combined(tr.others))
	case coll.Allreduce:
		return mine, [][]byte{tr.combined(tr.others)}
	case coll.ReduceScatterBlock, coll.ReduceScatter:
		result, shares := tr.combined(tr.others), tr.shares()
		for _, count := range shares[:place] {
			result = result[count*tr.op.Size:]
		}
		return mine, [][]byte{result[:shares[place]*tr.op.Size]}
	case coll.Scan:
		return mine, [][]byte{tr.combined(tr.group[:place+1])}
	case coll.Exscan:
		return mine, when(place > 0, tr.combined(tr.group[:max(place, 1)]))
	}
	return nil, nil
}

// spaced is a layout of that many bytes, with a gap after each.
type spaced int

func (s spaced) Size() int { return int(s) }

func (spaced) Pack(dst, memory []byte, offset int) {
	for i := range dst {
		dst[i] = memory[2*(offset+i)]
	}
}

func (spaced) Unpack(memory, src []byte, offset int) {
	for i, b := range src {
		memory[2*(offset+i)] = b
	}
}

// memory is a side of a call, and a view of each of its blocks.
type memory struct {
	all    []byte
	buffer mca.Buffer
	list   coll.Blocks
	views  []mca.Buffer
}

// lay makes zeroed room for the blocks. The seed picks among the ways to.
func (tr *trial) lay(blocks [][]byte, varying, mayBeSpaced bool, seed int32) *memory {
	random := tr.random(300+tr.me, seed)
	m, stride, asParts := &memory{}, 1, varying && random.IntN(2) == 0
	if mayBeSpaced && random.IntN(3) == 0 {
		stride, asParts = 2, varying
	}
	view := func(start, size int) mca.Buffer {
		b := mca.Buffer{Bytes: m.all[start*stride:][:size*stride]}
		if stride > 1 {
			b.Layout = spaced(size)
		}
		return b
	}
	starts, end := make([]int, len(blocks)), 0
	for i := range blocks {
		if varying { // backwards, with gaps
			i, end = len(blocks)-1-i, end+random.IntN(3)*tr.op.Size
		}
		starts[i], end = end, end+len(blocks[i])
	}
	m.all = make([]byte, end*stride+1)
	m.buffer, m.list.Unit = view(0, end), tr.op.Size
	for i, block := range blocks {
		m.views = append(m.views, view(starts[i], len(block)))
		m.list.Counts, m.list.Displs = append(m.list.Counts, len(block)/tr.op.Size), append(m.list.Displs, starts[i]/tr.op.Size)
	}
	if asParts {
		m.buffer, m.list = mca.Buffer{}, coll.Blocks{Parts: m.views}
	}
	return m
}

func (m *memory) fill(first int, blocks ...[]byte) *memory {
	for i, block := range blocks {
		m.views[first+i].Write(block, 0)
	}
	return m
}

func (tr *trial) rootArgument() int {
	switch place := slices.Index(tr.others, tr.root); {
	case place >= 0:
		return place
	case tr.me == tr.root:
		return coll.Root
	}
	return core.ProcNull
}

// prepare returns this rank's call, and a check of its outcome.
func (tr *trial) prepare() (call *coll.Call, verify func() error) {
	send, recv := tr.oracle()
	random, place := tr.random(400, tr.me), slices.Index(tr.group, tr.me)
	// Buffers that are the same memory need to have no layout.
	inPlace := !tr.inter() && send != nil && recv != nil && random.IntN(2) == 0
	aliased := inPlace && random.IntN(2) == 0
	laySend := func() *memory {
		return tr.lay(send, tr.is(coll.Scatterv, coll.Alltoallv), !aliased, 1).fill(0, send...)
	}
	layRecv := func() *memory { return tr.lay(recv, tr.varies() && tr.kind != coll.Scatterv, !aliased, 2) }
	in, out := laySend(), layRecv()
	wantIn, wantOut := laySend(), layRecv().fill(0, recv...)
	call = &coll.Call{
		Kind: tr.kind, Root: tr.rootArgument(), Op: tr.op, InPlace: inPlace && !aliased,
		Send: in.buffer, Sends: in.list, Recv: out.buffer, Recvs: out.list,
	}
	switch {
	case tr.kind == coll.Bcast && tr.me == tr.root:
		out.fill(0, recv...)
	case !inPlace:
	case tr.is(coll.Scatter, coll.Scatterv):
		call.Recv, wantOut = in.views[place], out
	case tr.is(coll.ReduceScatterBlock, coll.ReduceScatter):
		call.Recv, wantOut = in.buffer, out
		if aliased {
			call.Recv.Bytes = in.buffer.Bytes[:len(recv[0])]
		}
		wantIn.views[0].Write(recv[0], 0)
	case len(send) == len(recv):
		out.fill(0, send...)
		call.Send, call.Sends = out.buffer, out.list
		if tr.is(coll.Gatherv, coll.Allgatherv) {
			call.Send = out.views[0]
		}
	default:
		call.Send = out.fill(place, send...).views[place]
	}
	if call.InPlace && tr.is(coll.Scatter, coll.Scatterv) {
		call.Recv = mca.Buffer{}
	} else if call.InPlace {
		call.Send, call.Sends = mca.Buffer{}, coll.Blocks{}
	}
	if tr.kind == coll.ReduceScatter {
		call.Recvs = coll.Blocks{Counts: tr.shares(), Unit: tr.op.Size}
	}
	return call, func() error {
		if !bytes.Equal(in.all, wantIn.all) || !bytes.Equal(out.all, wantOut.all) {
			return fmt.Errorf("wrong bytes (in place: %v, aliased: %v)\nsend %.64x\nwant %.64x\nrecv %.64x\nwant %.64x",
				inPlace, aliased, in.all, wantIn.all, out.all, wantOut.all)
		}
		return nil
	}
}
