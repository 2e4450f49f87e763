package errclass

import "maps"

// The return codes of MPI_T.
const (
	ToolCannotInit Code = 1001 + iota
	ToolNotAccessible
	ToolNotInitialized
	ToolNotSupported
	ToolMemory
	ToolInvalid
	ToolInvalidIndex
	ToolInvalidItem
	ToolInvalidSession
	ToolInvalidHandle
	ToolInvalidName
	ToolOutOfHandles
	ToolOutOfSessions
	ToolSetNotNow
	ToolSetNever
	ToolNoWrite
	ToolNoStartStop
	ToolNoAtomic
)

func init() {
	maps.Copy(names, map[Code]string{
		ToolCannotInit: "T_ERR_CANNOT_INIT", ToolNotAccessible: "T_ERR_NOT_ACCESSIBLE", ToolNotInitialized: "T_ERR_NOT_INITIALIZED",
		ToolNotSupported: "T_ERR_NOT_SUPPORTED", ToolMemory: "T_ERR_MEMORY", ToolInvalid: "T_ERR_INVALID",
		ToolInvalidIndex: "T_ERR_INVALID_INDEX", ToolInvalidItem: "T_ERR_INVALID_ITEM", ToolInvalidSession: "T_ERR_INVALID_SESSION",
		ToolInvalidHandle: "T_ERR_INVALID_HANDLE", ToolInvalidName: "T_ERR_INVALID_NAME", ToolOutOfHandles: "T_ERR_OUT_OF_HANDLES",
		ToolOutOfSessions: "T_ERR_OUT_OF_SESSIONS", ToolSetNotNow: "T_ERR_CVAR_SET_NOT_NOW", ToolSetNever: "T_ERR_CVAR_SET_NEVER",
		ToolNoWrite: "T_ERR_PVAR_NO_WRITE", ToolNoStartStop: "T_ERR_PVAR_NO_STARTSTOP", ToolNoAtomic: "T_ERR_PVAR_NO_ATOMIC",
	})
}

// OfTools reports whether c is a return code of MPI_T.
func (c Code) OfTools() bool { return c >= ToolCannotInit && c <= ToolNoAtomic }
