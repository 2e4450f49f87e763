package cabi

import (
	"math"

	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/file"
)

// datarep is a data representation of the program's own.
type datarep struct {
	extent, state address
	wide          bool // its conversions count with an MPI_Count
}

func registerDatarep(name string, read, write, extent, state address, wide bool) error {
	switch {
	case name == "" || len(name) >= mpiMaxDatarepString:
		return nullFile.Blame(badArgument("the name has %d bytes, and must have 1 to %d", len(name), mpiMaxDatarepString-1))
	case extent.null():
		return nullFile.Blame(nullArgument("dtype_file_extent_fn"))
	}
	r := datarep{extent, state, wide}
	return nullFile.Blame(file.Register(file.Representation{Name: name, Size: r.size, Read: r.conversion(read), Write: r.conversion(write)}))
}

func (r datarep) size(basic *datatype.Type) (int, error) {
	var l lent
	defer l.Unpin()
	size := new(int)
	if err := callback("extent", r.extent, uintptr(basic.ID()), lend(&l, size), uintptr(r.state)); err != nil {
		return 0, errclass.Conversion.Errorf("%v", err)
	}
	if *size <= 0 || *size > math.MaxInt32 {
		return 0, errclass.Conversion.Errorf("the program's extent function gave the extent %d", *size)
	}
	return *size, nil
}

func (r datarep) conversion(function address) file.Conversion {
	if function.null() {
		return nil
	}
	return func(d *file.Data, elements int, inFile []byte) error {
		if !r.wide && elements > math.MaxInt32 {
			return errclass.ValueTooLarge.Errorf("%d elements do not fit an int: use MPI_Register_datarep_c", elements)
		}
		var l lent
		defer l.Unpin()
		if err := callback("conversion", function, d.Address, d.Handle, uintptr(elements), lend(&l, &inFile[0]), 0, uintptr(r.state)); err != nil {
			return errclass.Conversion.Errorf("%v", err)
		}
		return nil
	}
}
