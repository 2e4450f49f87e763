package errclass

// Code is an error class of the standard, or a class or a code that the program
// has added. The standard's have the numbers of its ABI, which others translate.
type Code int

// The standard's classes.
const (
	Success Code = iota
	Buffer
	Count
	Type
	Tag
	Comm
	Rank
	Request
	Root
	Group
	Op
	Topology
	Dims
	Arg
	Unknown
	Truncate
	Other
	Intern
	Pending
	InStatus
	Access
	Amode
	Assert
	BadFile
	Base
	Conversion
	Disp
	DupDatarep
	FileExists
	FileInUse
	File
	InfoKey
	InfoNokey
	InfoValue
	Info
	IO
	Keyval
	Locktype
	Name
	NoMem
	NotSame
	NoSpace
	NoSuchFile
	Port
	Quota
	ReadOnly
	RMAAttach
	RMAConflict
	RMARange
	RMAShared
	RMASync
	Service
	Size
	Spawn
	UnsupportedDatarep
	UnsupportedOperation
	Win
	RMAFlavor
	ProcAborted
	ValueTooLarge
	Session
	Errhandler
	ABI

	// The classes of mpi-ext.h, which the standard ABI has no numbers for.
	ProcFailed        Code = 101
	ProcFailedPending Code = 102
	Revoked           Code = 103

	// LastCode is above them all, and below every code that a program adds.
	LastCode Code = 0x3fff
)

var names = map[Code]string{
	Success: "SUCCESS", Buffer: "ERR_BUFFER", Count: "ERR_COUNT", Type: "ERR_TYPE", Tag: "ERR_TAG", Comm: "ERR_COMM",
	Rank: "ERR_RANK", Request: "ERR_REQUEST", Root: "ERR_ROOT", Group: "ERR_GROUP", Op: "ERR_OP", Topology: "ERR_TOPOLOGY",
	Dims: "ERR_DIMS", Arg: "ERR_ARG", Unknown: "ERR_UNKNOWN", Truncate: "ERR_TRUNCATE", Other: "ERR_OTHER", Intern: "ERR_INTERN",
	Pending: "ERR_PENDING", InStatus: "ERR_IN_STATUS", Access: "ERR_ACCESS", Amode: "ERR_AMODE", Assert: "ERR_ASSERT",
	BadFile: "ERR_BAD_FILE", Base: "ERR_BASE", Conversion: "ERR_CONVERSION", Disp: "ERR_DISP", DupDatarep: "ERR_DUP_DATAREP",
	FileExists: "ERR_FILE_EXISTS", FileInUse: "ERR_FILE_IN_USE", File: "ERR_FILE", InfoKey: "ERR_INFO_KEY", InfoNokey: "ERR_INFO_NOKEY",
	InfoValue: "ERR_INFO_VALUE", Info: "ERR_INFO", IO: "ERR_IO", Keyval: "ERR_KEYVAL", Locktype: "ERR_LOCKTYPE",
	Name: "ERR_NAME", NoMem: "ERR_NO_MEM", NotSame: "ERR_NOT_SAME", NoSpace: "ERR_NO_SPACE", NoSuchFile: "ERR_NO_SUCH_FILE",
	Port: "ERR_PORT", Quota: "ERR_QUOTA", ReadOnly: "ERR_READ_ONLY", RMAAttach: "ERR_RMA_ATTACH", RMAConflict: "ERR_RMA_CONFLICT",
	RMARange: "ERR_RMA_RANGE", RMAShared: "ERR_RMA_SHARED", RMASync: "ERR_RMA_SYNC", Service: "ERR_SERVICE", Size: "ERR_SIZE",
	Spawn: "ERR_SPAWN", UnsupportedDatarep: "ERR_UNSUPPORTED_DATAREP", UnsupportedOperation: "ERR_UNSUPPORTED_OPERATION",
	Win: "ERR_WIN", RMAFlavor: "ERR_RMA_FLAVOR", ProcAborted: "ERR_PROC_ABORTED", ValueTooLarge: "ERR_VALUE_TOO_LARGE",
	Session: "ERR_SESSION", Errhandler: "ERR_ERRHANDLER", ABI: "ERR_ABI",
	ProcFailed: "ERR_PROC_FAILED", ProcFailedPending: "ERR_PROC_FAILED_PENDING", Revoked: "ERR_REVOKED",
}
