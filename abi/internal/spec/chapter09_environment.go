package spec

var environment = Chapter{Number: 9, Title: "The environment and errors", File: "environment", Rows: []Function{
	{
		Name:   "Get_version",
		Params: []Param{out("version", Int), out("subversion", Int)},
		Go:     "getVersion(version, subversion)",
	},
	{
		Name:   "Get_library_version",
		Params: []Param{out("version", String).room("MAX_LIBRARY_VERSION_STRING"), out("resultlen", Int)},
		Go:     "getLibraryVersion(version, resultlen)",
	},
	{
		Name:   "Get_processor_name",
		Params: []Param{out("name", String).room("MAX_PROCESSOR_NAME"), out("resultlen", Int)},
		Go:     "getProcessorName(name, resultlen)",
	},
	{
		Name:   "Get_hw_resource_info",
		Params: []Param{out("hw_info", Info)},
		Go:     "infoCreate(hw_info)",
	},
	{
		Name:   "Alloc_mem",
		Params: []Param{in("size", Aint), in("info", Hints), out("baseptr", Memory)},
		Go:     "allocMem(size, baseptr)",
	},
	{
		Name:   "Free_mem",
		Params: []Param{in("base", Memory)},
		Go:     "freeMem(base)",
	},
	{
		Name: "Wtime", Result: opaque("double"),
		Body: "return gomca_seconds(clock_gettime);",
	},
	{
		Name: "Wtick", Result: opaque("double"),
		Body: "return gomca_seconds(clock_getres);",
	},

	// Errors
	{
		Name:   "Comm_create_errhandler",
		Params: []Param{in("comm_errhandler_fn", callback("MPI_Comm_errhandler_function")), out("errhandler", Errhandler)},
		Go:     "createErrhandler(base.Comm, comm_errhandler_fn, errhandler)",
	},
	{
		Name:   "Comm_set_errhandler",
		Params: []Param{in("comm", AnyComm), in("errhandler", Errhandler)},
		Go:     "setErrhandler(comm, errhandler)",
	},
	{
		Name:   "Comm_get_errhandler",
		Params: []Param{in("comm", AnyComm), out("errhandler", Errhandler)},
		Go:     "getErrhandler(comm, errhandler)",
	},
	{
		Name:   "Comm_call_errhandler",
		Params: []Param{in("comm", AnyComm), in("errorcode", ErrorCode)},
		Go:     "callErrhandler(comm, errorcode)",
	},
	{
		Name:   "Session_create_errhandler",
		Params: []Param{in("session_errhandler_fn", callback("MPI_Session_errhandler_function")), out("errhandler", Errhandler)},
		Go:     "createErrhandler(base.Session, session_errhandler_fn, errhandler)",
	},
	{
		Name:   "Session_set_errhandler",
		Params: []Param{in("session", Session), in("errhandler", Errhandler)},
		Go:     "setErrhandler(session, errhandler)",
	},
	{
		Name:   "Session_get_errhandler",
		Params: []Param{in("session", Session), out("errhandler", Errhandler)},
		Go:     "getErrhandler(session, errhandler)",
	},
	{
		Name:   "Session_call_errhandler",
		Params: []Param{in("session", Session), in("errorcode", ErrorCode)},
		Go:     "callErrhandler(session, errorcode)",
	},
	{
		Name:   "Errhandler_free",
		Params: []Param{inout("errhandler", Errhandler)},
		Go:     "errhandlerFree(errhandler)",
	},
	{
		Name:   "Error_class",
		Params: []Param{in("errorcode", ErrorCode), out("errorclass", ErrorCode)},
		Go:     "errorClass(errorcode, errorclass)",
	},
	{
		Name:   "Error_string",
		Params: []Param{in("errorcode", ErrorCode), out("string", String).room("MAX_ERROR_STRING"), out("resultlen", Int)},
		Go:     "errorString(errorcode, string, resultlen)",
	},
	{
		Name:   "Add_error_class",
		Params: []Param{out("errorclass", ErrorCode)},
		Go:     "addErrorClass(errorclass)",
	},
	{
		Name:   "Add_error_code",
		Params: []Param{in("errorclass", ErrorCode), out("errorcode", ErrorCode)},
		Go:     "addErrorCode(errorclass, errorcode)",
	},
	{
		Name:   "Add_error_string",
		Params: []Param{in("errorcode", ErrorCode), in("string", String)},
		Go:     "addErrorString(errorcode, string)",
	},
	{
		Name:   "Remove_error_class",
		Params: []Param{in("errorclass", ErrorCode)},
		Go:     "removeErrorCode(true, errorclass)",
	},
	{
		Name:   "Remove_error_code",
		Params: []Param{in("errorcode", ErrorCode)},
		Go:     "removeErrorCode(false, errorcode)",
	},
	{
		Name:   "Remove_error_string",
		Params: []Param{in("errorcode", ErrorCode)},
		Go:     "removeErrorString(errorcode)",
	},
}}
