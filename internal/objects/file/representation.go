package file

import (
	"hash/crc32"
	"sync"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/mca"
)

// Data is the memory of an access.
type Data struct {
	Buffer mca.Buffer
	// Type and Count describe the buffer. Only a representation that converts needs them.
	Type  *datatype.Type
	Count int
	// Address and Handle are the program's words for the buffer and its type, for its own conversions.
	Address, Handle uintptr
}

// Conversion moves the first elements of data to or from their bytes in the file.
type Conversion func(data *Data, elements int, inFile []byte) error

// Representation says how basic types are stored in a file.
type Representation struct {
	Name string
	// Size is that of a basic type in the file. It is nil if that is as in memory.
	Size func(basic *datatype.Type) (int, error)
	// Without a conversion the bytes are moved as they are.
	Read, Write Conversion
	// callsProgram keeps the functions on the thread that made the call.
	callsProgram bool
}

// The predefined representations.
var (
	Native     = &Representation{Name: "native"}
	External32 = &Representation{Name: "external32", Size: datatype.ExternalBasicSize, Read: readExternal, Write: writeExternal}
)

var representations = struct {
	sync.Mutex
	byName map[string]*Representation
}{byName: map[string]*Representation{Native.Name: Native, "internal": {Name: "internal"}, External32.Name: External32}}

// Register adds a representation of the program's own.
func Register(r Representation) error {
	representations.Lock()
	defer representations.Unlock()
	if representations.byName[r.Name] != nil {
		return errclass.DupDatarep.Errorf("the data representation %q is already defined", r.Name)
	}
	r.callsProgram = true
	representations.byName[r.Name] = &r
	return nil
}

// RepresentationNamed finds one that is predefined or registered.
func RepresentationNamed(name string) (*Representation, error) {
	representations.Lock()
	defer representations.Unlock()
	if r := representations.byName[name]; r != nil {
		return r, nil
	}
	return nil, errclass.UnsupportedDatarep.Errorf(
		`the data representation %q is unknown: use "native", "internal", "external32", or one that has been registered`, name)
}

func (r *Representation) digest() int { return int(crc32.ChecksumIEEE([]byte(r.Name))) }

func (r *Representation) inFile(t *datatype.Type) (*datatype.Type, error) {
	if r.Size == nil {
		return t, nil
	}
	return t.Rescale(r.Size)
}

// externalBatch bounds the packed copy through which external32 is converted.
const externalBatch = 64 << 10

// inBatches passes whole items, packed and in the file, and the position of the packed ones.
func inBatches(data *Data, elements int, inFile []byte, convert func(packed, inFile []byte, items, position int)) {
	size, external := data.Type.Size(), data.Type.ExternalSize()
	batch := max(externalBatch/size, 1)
	packed := make([]byte, min(batch, data.Count)*size)
	for item := 0; item*size < data.Type.Bytes(elements); item += batch {
		items := min(batch, data.Count-item)
		convert(packed[:items*size], inFile[item*external:], items, item*size)
	}
}

func writeExternal(data *Data, elements int, inFile []byte) error {
	inBatches(data, elements, inFile, func(packed, inFile []byte, items, position int) {
		data.Buffer.Read(packed, position)
		data.Type.ToExternal(inFile, packed, items)
	})
	return nil
}

func readExternal(data *Data, elements int, inFile []byte) error {
	end := data.Type.Bytes(elements)
	inBatches(data, elements, inFile, func(packed, inFile []byte, items, position int) {
		data.Type.FromExternal(packed, inFile, items)
		data.Buffer.Write(packed[:min(len(packed), end-position)], position)
	})
	return nil
}

// encode gives the transfer the bytes that the file is to have, or room for those that it has.
func (t *transfer) encode() error {
	r, data := t.view.Representation, &t.Data
	t.buffer = data.Buffer
	if r.Size == nil || data.Buffer.Size() == 0 {
		return nil
	}
	inFile, err := r.inFile(data.Type)
	if err != nil {
		return err
	}
	items, err := inFile.Array(data.Count)
	if err != nil {
		return err
	}
	if t.Direction == Reading && r.Read == nil || t.Direction == Writing && r.Write == nil {
		if items.Size != data.Buffer.Size() {
			return errclass.Conversion.Errorf("the data has %d bytes in memory and %d in %q, which has no function to convert it", data.Buffer.Size(), items.Size, r.Name)
		}
		return nil
	}
	t.typeInFile = inFile
	t.buffer = mca.Buffer{Bytes: make([]byte, items.Size)}
	if t.Direction == Reading {
		return nil
	}
	elements, _ := inFile.Elements(items.Size)
	return r.Write(data, elements, t.buffer.Bytes)
}

// decode follows the move of that many bytes of the file, and returns their number in memory.
func (t *transfer) decode(moved int) (int, error) {
	if t.typeInFile == nil {
		return moved, nil
	}
	elements, _ := t.typeInFile.Elements(moved)
	if t.Direction == Reading && elements > 0 {
		if err := t.view.Representation.Read(&t.Data, elements, t.buffer.Bytes); err != nil {
			return 0, err
		}
	}
	return t.Data.Type.Bytes(elements), nil
}
