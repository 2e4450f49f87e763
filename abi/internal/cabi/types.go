package cabi

import (
	"cmp"
	"sync"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

type dataType struct {
	*datatype.Type
	object
	committed bool
	dense     bool // its items are packed already
	kernels   *kernels
	inUse     sync.RWMutex // read-locked while an operation of the program's has the handle

	// These complete the inner type's record of its constructor.
	parts   []*dataType
	large   bool
	fortran fortranKind
}

var types = table[dataType]{kind: typeKind}

func isDense(t *datatype.Type) bool {
	two, err := t.Array(2)
	return err == nil && two.Buffer(nil).Layout == nil
}

func wrap(inner *datatype.Type) *dataType {
	t := &dataType{Type: inner, object: base.New(base.Datatype, "", nil), dense: isDense(inner), kernels: new(kernels)}
	if uniform := inner.Uniform(); uniform != nil {
		t.kernels = types.find(handle(uniform.ID())).kernels
	}
	return t
}

func (t *dataType) publish() handle { return publish(&types, t) }

// data is the three arguments that give a buffer.
type data struct {
	at       address
	count    int
	datatype handle
}

const maxCount = 1 << 56

// plain is a quick buffer, for a predefined type without padding. It reports false for anything else, or wrong.
func (d data) plain() ([]byte, bool) {
	if i := d.datatype - firstType; i < handle(len(plainSizes)) && plainSizes[i] != 0 && uint(d.count) < maxCount && !d.at.null() {
		return array[byte](d.at, d.count*int(plainSizes[i])), true
	}
	return nil, false
}

func (d data) buffer() (mca.Buffer, error) {
	t, err := types.get(d.datatype)
	switch {
	case err != nil && d.count == 0 && d.datatype == mpiDatatypeNull:
		return mca.Buffer{}, nil
	case err == nil && d.count > 0:
		err = d.at.checkNotInPlace()
	}
	if err != nil {
		return mca.Buffer{}, err
	}
	return t.buffer(d.at, 0, d.count)
}

var errNullBuffer = errclass.Buffer.Errorf("%v: it is a null pointer", core.ErrBuffer)

func (a address) checkNotInPlace() error {
	if a == mpiInPlace {
		return errclass.Buffer.Errorf("%v: it cannot be MPI_IN_PLACE", core.ErrBuffer)
	}
	return nil
}

func negativeCount(count int) error {
	return errclass.Count.Errorf("%v: the count is %d", core.ErrCount, count)
}

// buffer is count items that begin offset bytes from base.
func (t *dataType) buffer(base address, offset, count int) (mca.Buffer, error) {
	items, err := t.Array(count)
	low := base + address(offset+items.Low)
	switch {
	case err != nil:
	case !t.committed:
		err = errclass.Type.Errorf("%v: it has not been committed", core.ErrType)
	case items.Size == 0:
	case low.null():
		err = errNullBuffer
	case low >= maxCount || items.High-items.Low >= maxCount:
		err = errclass.Buffer.Errorf("%v: its data would lie outside the address space", core.ErrBuffer)
	default:
		return items.Buffer(array[byte](low, items.High-items.Low)), nil
	}
	return mca.Buffer{}, err
}

// made completes a constructor.
func made(out *handle, large bool, parts ...*dataType) func(*datatype.Type, error) error {
	return func(inner *datatype.Type, err error) error {
		if err == nil {
			t := wrap(inner)
			t.parts, t.large = parts, large
			*out = t.publish()
		}
		return err
	}
}

func typeContiguous(count int, old *dataType, out *handle, large bool) error {
	return made(out, large, old)(datatype.Contiguous(count, old.Type))
}

func typeVector(construct func(count, length, stride int, old *datatype.Type) (*datatype.Type, error),
	count, length, stride int, old *dataType, out *handle, large bool) error {
	return made(out, large, old)(construct(count, length, stride, old.Type))
}

func typeIndexed(construct func(lengths, displacements []int, old *datatype.Type) (*datatype.Type, error),
	count int, lengthList, displacementList list, old *dataType, out *handle, large bool) error {
	var r reader
	lengths, displacements := r.ints(lengthList, count), r.ints(displacementList, count)
	if r.err != nil {
		return r.err
	}
	return made(out, large, old)(construct(lengths, displacements, old.Type))
}

func typeCreateIndexedBlock(construct func(length int, displacements []int, old *datatype.Type) (*datatype.Type, error),
	count, length int, displacementList list, old *dataType, out *handle, large bool) error {
	var r reader
	displacements := r.ints(displacementList, count)
	if r.err != nil {
		return r.err
	}
	return made(out, large, old)(construct(length, displacements, old.Type))
}

func typeCreateStruct(count int, lengthList, displacementList list, typeList handleList, out *handle, large bool) error {
	var r reader
	lengths, displacements := r.ints(lengthList, count), r.ints(displacementList, count)
	handles, err := typeList.first(count)
	err = cmp.Or(r.err, err)
	if err != nil {
		return err
	}
	parts, inner := make([]*dataType, count), make([]*datatype.Type, count)
	for i, h := range handles {
		parts[i], err = types.get(h)
		if err != nil {
			return err
		}
		inner[i] = parts[i].Type
	}
	return made(out, large, parts...)(datatype.Struct(lengths, displacements, inner))
}

func typeCreateSubarray(n int, sizeList, subsizeList, startList list, order int, old *dataType, out *handle, large bool) error {
	var r reader
	sizes, subsizes, starts := r.ints(sizeList, n), r.ints(subsizeList, n), r.ints(startList, n)
	if r.err != nil {
		return r.err
	}
	return made(out, large, old)(datatype.Subarray(sizes, subsizes, starts, order, old.Type))
}

func typeCreateDarray(ranks, rank, n int, sizeList, distributionList, blockList, gridList list, order int, old *dataType, out *handle, large bool) error {
	var r reader
	sizes, distributions, blocks, grid := r.ints(sizeList, n), r.ints(distributionList, n), r.ints(blockList, n), r.ints(gridList, n)
	if r.err != nil {
		return r.err
	}
	return made(out, large, old)(datatype.Darray(ranks, rank, sizes, distributions, blocks, grid, order, old.Type))
}

func typeCreateResized(old *dataType, lower, extent int, out *handle, large bool) error {
	return made(out, large, old)(datatype.Resized(old.Type, lower, extent))
}

func typeDup(old *dataType, out *handle) error {
	t := wrap(datatype.Dup(old.Type))
	t.parts, t.committed = []*dataType{old}, old.committed
	*out = t.publish()
	err := old.CopyAttributes(&t.object)
	if err != nil {
		_ = typeFree(out) // the first error stands
	}
	return err
}

func typeCommit(ref *handle) error {
	t, err := types.get(*ref)
	if err == nil && !t.committed {
		t.committed = true
	}
	return err
}

func typeFree(ref *handle) error {
	t, err := types.freeable(*ref)
	switch {
	case err != nil:
		return err
	case t.fortran.combiner != 0:
		return errclass.Type.Errorf("%v: a predefined one cannot be freed", core.ErrType)
	}
	if err := t.DeleteAttributes(); err != nil {
		return err
	}
	t.inUse.Lock()
	defer t.inUse.Unlock()
	return types.free(ref)
}

func typeSize(t *dataType, size number) error {
	size.set(t.Size())
	return nil
}

func typeGetExtent(measure func(*datatype.Type) (int, int), t *dataType, lowerOut, extentOut number) error {
	lower, extent := measure(t.Type)
	lowerOut.set(lower)
	extentOut.set(extent)
	return nil
}

func typeExtent(t *dataType, out number) error {
	_, extent := t.Extent()
	out.set(extent)
	return nil
}

func typeLb(t *dataType, out number) error {
	lower, _ := t.Extent()
	out.set(lower)
	return nil
}

func typeUb(t *dataType, out number) error {
	lower, extent := t.Extent()
	out.set(lower + extent)
	return nil
}

func (t *dataType) contents(hasLargeCounts bool) (datatype.Contents, error) {
	switch k := t.fortran; {
	case k.combiner == mpiCombinerF90Integer:
		return datatype.Contents{Combiner: mpiCombinerF90Integer, Ints: []int{k.exponent}}, nil
	case k.combiner != 0:
		return datatype.Contents{Combiner: datatype.Combiner(k.combiner), Ints: []int{k.precision, k.exponent}}, nil
	case t.large && !hasLargeCounts:
		return datatype.Contents{}, errclass.Type.Errorf("%v: it was made with large counts, so use the _c form of this call", core.ErrType)
	}
	return t.Contents(t.large), nil
}

func typeGetEnvelope(t *dataType, ints, addresses, counts, parts number, combiner *int32) error {
	c, err := t.contents(counts.wide)
	if err != nil {
		return err
	}
	if counts.wide {
		counts.set(len(c.Counts))
	}
	ints.set(len(c.Ints))
	addresses.set(len(c.Addresses))
	parts.set(len(t.parts))
	*combiner = int32(c.Combiner)
	return nil
}

func typeGetContents(t *dataType, maxInts, maxAddresses, maxCounts, maxParts int, ints, addresses, counts list, parts handleList) error {
	c, err := t.contents(counts.wide)
	switch {
	case err != nil:
		return err
	case c.Combiner == datatype.Named:
		return errclass.Type.Errorf("%v: a named one has no contents", core.ErrType)
	case maxInts < len(c.Ints) || maxAddresses < len(c.Addresses) || maxCounts < len(c.Counts) || maxParts < len(t.parts):
		return badArgument("an array is shorter than MPI_Type_get_envelope says")
	}
	handles, err := parts.first(len(t.parts))
	err = cmp.Or(err, ints.store(c.Ints, maxInts), addresses.store(c.Addresses, maxAddresses), counts.store(c.Counts, maxCounts))
	if err != nil {
		return err
	}
	for i, part := range t.parts {
		handles[i] = part.newHandle()
	}
	return nil
}

// newHandle gives the program a type that it must free, unless that is a predefined one.
func (t *dataType) newHandle() handle {
	if handleOf(t).predefined() || t.fortran.combiner != 0 {
		return handleOf(t)
	}
	twin := wrap(t.Type)
	twin.parts, twin.large, twin.committed = t.parts, t.large, t.committed
	return twin.publish()
}
