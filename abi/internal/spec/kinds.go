package spec

// Kind is what a parameter means. It gives the C type, the Go type that package
// cabi gets, and the constants that another ABI must translate.
type Kind struct {
	Class Class
	// C is the type in the header, and LargeC that in the large-count form if it differs.
	C, LargeC string
	// Family has the constants that are special values of this kind, if there are any.
	Family Family
	// Find is cabi's func(handle) (object, error), or for a number its func(int) (int, error).
	Find string
	// Subject is cabi's func(handle) *object, if the handler of such an argument takes the call's errors.
	Subject string
}

// Class groups the kinds that are passed alike.
type Class uint8

// The classes, each with what Go gets for a parameter that is read, one that is
// written, and an array.
const (
	NumberClass   Class = iota // int; *int32 if it is always a C int, or else number; list
	LogicalClass               // bool; *int32; list
	HandleClass                // what Find gives; *handle; handleList
	BufferClass                // address. In C it is a pointer, to const if it is only read.
	PointerClass               // address; *address. In C it is a void *, also when written.
	CallbackClass              // address
	StringClass                // string; address
	StatusClass                // *status, which is nil if optional and ignored; statuses
	OpaqueClass                // address, whatever the direction
)

// Numbers. Any of them may be MPI_UNDEFINED, which every known ABI makes -32766.
var (
	Int    = &Kind{C: "int"}
	Aint   = &Kind{C: "MPI_Aint"}
	Offset = &Kind{C: "MPI_Offset"}
	// Count counts items, Displacement is a place in items or in bytes, and Bytes is a size or a place in bytes.
	Count        = &Kind{C: "int", LargeC: "MPI_Count"}
	Displacement = &Kind{C: "int", LargeC: "MPI_Aint"}
	Bytes        = &Kind{C: "MPI_Aint", LargeC: "MPI_Count"}
	LargeCount   = &Kind{C: "MPI_Count"}
	// Index is a place in an array of requests, which Fortran counts from 1.
	Index = &Kind{C: "int"}
	// RankRange is a first rank, a last one and a stride.
	RankRange = &Kind{C: "int"}
	Logical   = &Kind{Class: LogicalClass, C: "int"}

	Rank         = &Kind{C: "int", Family: Ranks}
	Tag          = &Kind{C: "int", Family: Tags}
	ReceiveTag   = &Kind{C: "int", Family: Tags, Find: "receiveTag"}
	ErrorCode    = &Kind{C: "int", Family: Errors}
	ThreadLevel  = &Kind{C: "int", Family: ThreadLevels}
	Keyval       = &Kind{C: "int", Family: Keyvals}
	Comparison   = &Kind{C: "int", Family: Comparisons}
	SplitType    = &Kind{C: "int", Family: SplitTypes}
	TopologyType = &Kind{C: "int", Family: TopologyTypes}
	Combiner     = &Kind{C: "int", Family: Combiners}
	Order        = &Kind{C: "int", Family: Orders}
	Distribution = &Kind{C: "int", Family: Distributions}
	BlockSize    = &Kind{C: "int", Family: BlockSizes}
	TypeClass    = &Kind{C: "int", Family: TypeClasses}
)

// Handles. Those of windows and files are in their chapters.
var (
	Comm = &Kind{Class: HandleClass, C: "MPI_Comm", Family: Comms, Find: "commOf", Subject: "commSubject"}
	// AnyComm may also be one whose MPI_Comm_idup has not completed.
	AnyComm    = &Kind{Class: HandleClass, C: "MPI_Comm", Family: Comms, Find: "comms.get", Subject: "commSubject"}
	Session    = &Kind{Class: HandleClass, C: "MPI_Session", Family: Sessions, Find: "sessions.get", Subject: "sessionSubject"}
	Errhandler = &Kind{Class: HandleClass, C: "MPI_Errhandler", Family: Errhandlers, Find: "errhandlers.get", Subject: "errhandlerSubject"}
	Group      = &Kind{Class: HandleClass, C: "MPI_Group", Family: Groups, Find: "groups.get"}
	Datatype   = &Kind{Class: HandleClass, C: "MPI_Datatype", Family: Datatypes, Find: "types.get"}
	Op         = &Kind{Class: HandleClass, C: "MPI_Op", Family: Ops, Find: "ops.get"}
	Info       = &Kind{Class: HandleClass, C: "MPI_Info", Family: Infos, Find: "infos.get"}
	// Hints is an info object that may be MPI_INFO_NULL, which gives Go a nil one.
	Hints   = &Kind{Class: HandleClass, C: "MPI_Info", Family: Infos, Find: "hintsOf"}
	Request = &Kind{Class: HandleClass, C: "MPI_Request", Family: Requests, Find: "requests.get"}
	Message = &Kind{Class: HandleClass, C: "MPI_Message", Family: Messages, Find: "messages.get"}
)

// Pointers.
var (
	// Buffer holds data of any type.
	Buffer = &Kind{Class: BufferClass, C: "void", Family: Addresses}
	// Weights are those of a graph's edges, or a constant in their place.
	Weights = &Kind{Class: BufferClass, C: "int", Family: WeightLists}
	// Memory is the address of memory that changes hands.
	Memory = &Kind{Class: PointerClass, C: "void", Family: Addresses}
	// Value is a word of the program's own, which MPI only keeps.
	Value  = &Kind{Class: PointerClass, C: "void"}
	String = &Kind{Class: StringClass, C: "char"}
	Status = &Kind{Class: StatusClass, C: "MPI_Status", Family: Statuses}
)

// callback is a function of the program, of a type that mpi.h.tmpl defines.
func callback(cType string) *Kind { return &Kind{Class: CallbackClass, C: cType, Family: Callbacks} }

// countingCallback is one that has another type in the large-count form.
func countingCallback(cType string) *Kind {
	return &Kind{Class: CallbackClass, C: cType, LargeC: cType + "_c", Family: Callbacks}
}

// opaque is a C type that has no more meaning here.
func opaque(cType string) *Kind { return &Kind{Class: OpaqueClass, C: cType} }
