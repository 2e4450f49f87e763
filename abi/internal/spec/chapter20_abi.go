package spec

var standardABI = Chapter{Number: 20, Title: "The standard ABI", File: "abi", Rows: []Function{
	{
		Name:   "Abi_get_version",
		Params: []Param{out("abi_major", Int), out("abi_minor", Int)},
		Go:     "abiGetVersion(abi_major, abi_minor)",
	},
	{
		Name:   "Abi_get_info",
		Params: []Param{out("info", Info)},
		Go:     "abiGetInfo(info)",
	},
	{
		Name:   "Comm_toint",
		Params: []Param{in("comm", Comm)},
		Body:   "return (int)(intptr_t)comm;",
	},
	{
		Name:   "Errhandler_toint",
		Params: []Param{in("errhandler", Errhandler)},
		Body:   "return (int)(intptr_t)errhandler;",
	},
	{
		Name:   "File_toint",
		Params: []Param{in("file", File)},
		Body:   "return (int)(intptr_t)file;",
	},
	{
		Name:   "Group_toint",
		Params: []Param{in("group", Group)},
		Body:   "return (int)(intptr_t)group;",
	},
	{
		Name:   "Info_toint",
		Params: []Param{in("info", Info)},
		Body:   "return (int)(intptr_t)info;",
	},
	{
		Name:   "Message_toint",
		Params: []Param{in("message", Message)},
		Body:   "return (int)(intptr_t)message;",
	},
	{
		Name:   "Op_toint",
		Params: []Param{in("op", Op)},
		Body:   "return (int)(intptr_t)op;",
	},
	{
		Name:   "Request_toint",
		Params: []Param{in("request", Request)},
		Body:   "return (int)(intptr_t)request;",
	},
	{
		Name:   "Session_toint",
		Params: []Param{in("session", Session)},
		Body:   "return (int)(intptr_t)session;",
	},
	{
		Name:   "Type_toint",
		Params: []Param{in("datatype", Datatype)},
		Body:   "return (int)(intptr_t)datatype;",
	},
	{
		Name:   "Win_toint",
		Params: []Param{in("win", Win)},
		Body:   "return (int)(intptr_t)win;",
	},
	{
		Name: "Comm_fromint", Result: Comm,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Comm)(intptr_t)n;",
	},
	{
		Name: "Errhandler_fromint", Result: Errhandler,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Errhandler)(intptr_t)n;",
	},
	{
		Name: "File_fromint", Result: File,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_File)(intptr_t)n;",
	},
	{
		Name: "Group_fromint", Result: Group,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Group)(intptr_t)n;",
	},
	{
		Name: "Info_fromint", Result: Info,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Info)(intptr_t)n;",
	},
	{
		Name: "Message_fromint", Result: Message,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Message)(intptr_t)n;",
	},
	{
		Name: "Op_fromint", Result: Op,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Op)(intptr_t)n;",
	},
	{
		Name: "Request_fromint", Result: Request,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Request)(intptr_t)n;",
	},
	{
		Name: "Session_fromint", Result: Session,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Session)(intptr_t)n;",
	},
	{
		Name: "Type_fromint", Result: Datatype,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Datatype)(intptr_t)n;",
	},
	{
		Name: "Win_fromint", Result: Win,
		Params: []Param{in("n", Int)},
		Body:   "return (MPI_Win)(intptr_t)n;",
	},
	{
		Name:   "Abi_set_fortran_info",
		Params: []Param{in("info", Info)},
		Go:     "abiSetFortran()",
	},
	{
		Name:   "Abi_get_fortran_info",
		Params: []Param{out("info", Info)},
		Go:     "abiGetFortranInfo(info)",
	},
	{
		Name:   "Abi_set_fortran_booleans",
		Params: []Param{in("logical_size", Int), inout("logical_true", Buffer), inout("logical_false", Buffer)},
		Go:     "abiSetFortran()",
	},
	{
		Name:   "Abi_get_fortran_booleans",
		Params: []Param{in("logical_size", Int), out("logical_true", Buffer), out("logical_false", Buffer), out("is_set", Logical)},
		Go:     "abiGetFortranBooleans(logical_size, logical_true, logical_false, is_set)",
	},
}}
