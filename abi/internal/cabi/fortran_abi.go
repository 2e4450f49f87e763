package cabi

import (
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
)

// The library has Fortran's datatypes built in, as gfortran has them. So it can describe
// them, and takes no other description.

var errFortranIsSet = errclass.ABI.Errorf("Fortran's datatypes and logical values are those of gfortran's defaults, and cannot be set again")

func abiSetFortran() error { return errFortranIsSet }

// fortranKey turns MPI_REAL4 into mpi_real4_ and the suffix.
func fortranKey(h handle, suffix string) string { return strings.ToLower(typeNames[h]) + "_" + suffix }

func abiGetFortranInfo(out *handle) error {
	var entries []info.Entry
	for _, h := range []handle{mpiLogical, mpiInteger, mpiReal, mpiDoublePrecision} {
		entries = append(entries, entry(fortranKey(h, "size"), strconv.Itoa(basicOf[h].size)))
	}
	for _, h := range []handle{
		mpiLogical1, mpiLogical2, mpiLogical4, mpiLogical8, mpiLogical16, mpiInteger1, mpiInteger2, mpiInteger4, mpiInteger8, mpiInteger16,
		mpiReal2, mpiReal4, mpiReal8, mpiReal16, mpiComplex4, mpiComplex8, mpiComplex16, mpiComplex32, mpiDoubleComplex,
	} {
		entries = append(entries, entry(fortranKey(h, "supported"), strconv.FormatBool(basicOf[h] != nil)))
	}
	return newInfo(out, entries...)
}

func abiGetFortranBooleans(size int, yes, no address, isSet *int32) error {
	switch {
	case size < 1 || size > basicOf[mpiLogical16].size || size&(size-1) != 0:
		return badArgument("no LOGICAL has %d bytes", size)
	case yes.null() || no.null():
		return nullArgument("logical_true or logical_false")
	}
	clear(array[byte](no, size))
	clear(array[byte](yes, size))
	*at[byte](uintptr(yes)) = 1 // the lowest byte comes first on amd64 and arm64
	*isSet = 1
	return nil
}
