package cabi

import (
	"fmt"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/signature"
)

// declare tells the checker the datatypes of the messages that the call begins.
func declare(out, in data, nonblocking bool) {
	if observe.On {
		declareObserved(out.datatype, in.datatype, nonblocking)
	}
}

func declareObserved(out, in handle, nonblocking bool) {
	observe.Current().Declare(observe.Declared{Send: sourceOf(out), Recv: sourceOf(in), Nonblocking: nonblocking})
}

func sourceOf(h handle) signature.Source {
	if t := types.find(h); t != nil {
		return typeSource{t.Type}
	}
	return nil
}

type typeSource struct{ inner *datatype.Type }

func (s typeSource) Signature() *signature.Signature { return s.inner.TypeSignature(basicSignature) }

// goClasses has the classes of the numbers that Go has too, so that C and Go can exchange them.
var goClasses = map[reduce.Type]string{
	reduce.Int8: "int8", reduce.Int16: "int16", reduce.Int32: "int32", reduce.Int64: "int64",
	reduce.Uint8: "uint8", reduce.Uint16: "uint16", reduce.Uint32: "uint32", reduce.Uint64: "uint64",
	reduce.Float32: "float32", reduce.Float64: "float64", reduce.Complex64: "complex64", reduce.Complex128: "complex128",
}

// basicSignature lets the types of one row of basics match each other, such as MPI_INT and MPI_INTEGER.
func basicSignature(t *datatype.Type) *signature.Signature {
	h := handle(t.ID())
	b, name := basicOf[h], typeNames[h]
	class := fmt.Sprint(b.handles[0])
	switch {
	case h == mpiByte || h == mpiPacked:
		return signature.Untyped(name)
	case h == mpiCharacter:
		class = goClasses[reduce.Int8]
	case b.handles[0] == mpiCBool:
		class = "bool"
	case b.ops != nil && b.ops[0] != logicalOps[0] && goClasses[b.as] != "":
		class = goClasses[b.as]
	}
	return signature.Basic(name, class, b.size)
}
