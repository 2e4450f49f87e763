// Package foreign describes the ABIs of other MPIs as data. With package spec it is
// all that the generator in ./gen needs to write a layer, which translates the calls
// of a program built for such an ABI into those of the standard ABI.
package foreign

// ABIs are those that have a layer.
var ABIs = []*ABI{&MPICH, &OpenMPI}

// ABI is the binary interface of a family of MPI libraries.
type ABI struct {
	// Name is the value of mcarun --abi, and the layer's directory.
	Name string
	// Values has the constants, by their names without MPI_. Where C's handle is the
	// address of an object, its value here is the integer that Fortran has for it.
	Values map[string]int64
	// Synonyms are values that the standard has no name for, with the constant that each acts as.
	Synonyms map[int64]string
	// Objects are the variables whose addresses are C's predefined handles, if it has such.
	// Of several that stand for one constant, calls return the first.
	Objects []Objects
	// Extensions are the ABI's own functions that gomca lacks. They raise
	// MPI_ERR_UNSUPPORTED_OPERATION.
	Extensions []string
	// Private are the internal functions that the ABI's C++ library refers to. They let
	// it load, and end a program that reaches one.
	Private []string
	// PersistentPrefix gives the persistent collectives a second name, as extensions.
	PersistentPrefix string
}

// Objects are variables of one size. An executable has its own copy of each that it
// uses, so the loader warns if the size is not the one that it was linked with.
type Objects struct {
	Size int
	// Constants gives the constant that each stands for, by its symbol.
	Constants map[string]string
}
