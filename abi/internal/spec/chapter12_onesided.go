package spec

// The kinds that only windows have.
var (
	Win       = &Kind{Class: HandleClass, C: "MPI_Win", Family: Wins}
	Assertion = &Kind{C: "int", Family: Assertions}
	LockType  = &Kind{C: "int", Family: LockTypes}
)

// This chapter also has the names, attributes and error handlers of windows.
var oneSided = Chapter{Number: 12, Title: "One-sided communication", File: "onesided", Rows: []Function{
	{
		Name: "Put", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("win", Win),
		},
	},
	{
		Name: "Rput", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("win", Win),
			out("request", Request),
		},
	},
	{
		Name: "Get", Large: true,
		Params: []Param{
			out("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("win", Win),
		},
	},
	{
		Name: "Rget", Large: true,
		Params: []Param{
			out("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("win", Win),
			out("request", Request),
		},
	},
	{
		Name: "Accumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("op", Op), in("win", Win),
		},
	},
	{
		Name: "Raccumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("op", Op), in("win", Win),
			out("request", Request),
		},
	},
	{
		Name: "Get_accumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), out("result_addr", Buffer),
			in("result_count", Count), in("result_datatype", Datatype), in("target_rank", Rank), in("target_disp", Aint),
			in("target_count", Count), in("target_datatype", Datatype), in("op", Op), in("win", Win),
		},
	},
	{
		Name: "Rget_accumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), out("result_addr", Buffer),
			in("result_count", Count), in("result_datatype", Datatype), in("target_rank", Rank), in("target_disp", Aint),
			in("target_count", Count), in("target_datatype", Datatype), in("op", Op), in("win", Win), out("request", Request),
		},
	},
	{
		Name: "Fetch_and_op",
		Params: []Param{
			in("origin_addr", Buffer), out("result_addr", Buffer), in("datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("op", Op), in("win", Win),
		},
	},
	{
		Name: "Compare_and_swap",
		Params: []Param{
			in("origin_addr", Buffer), in("compare_addr", Buffer), out("result_addr", Buffer), in("datatype", Datatype),
			in("target_rank", Rank), in("target_disp", Aint), in("win", Win),
		},
	},
	{
		Name: "Win_create", Large: true,
		Params: []Param{
			in("base", Memory), in("size", Aint), in("disp_unit", Displacement), in("info", Hints), in("comm", Comm),
			out("win", Win),
		},
	},
	{
		Name: "Win_allocate", Large: true,
		Params: []Param{
			in("size", Aint), in("disp_unit", Displacement), in("info", Hints), in("comm", Comm), out("baseptr", Memory),
			out("win", Win),
		},
	},
	{
		Name: "Win_allocate_shared", Large: true,
		Params: []Param{
			in("size", Aint), in("disp_unit", Displacement), in("info", Hints), in("comm", Comm), out("baseptr", Memory),
			out("win", Win),
		},
	},
	{
		Name:   "Win_create_dynamic",
		Params: []Param{in("info", Hints), in("comm", Comm), out("win", Win)},
	},
	{
		Name: "Win_shared_query", Large: true,
		Params: []Param{in("win", Win), in("rank", Rank), out("size", Aint), out("disp_unit", Displacement), out("baseptr", Memory)},
	},
	{
		Name:   "Win_attach",
		Params: []Param{in("win", Win), in("base", Memory), in("size", Aint)},
	},
	{
		Name:   "Win_detach",
		Params: []Param{in("win", Win), in("base", Buffer)},
	},
	{
		Name:   "Win_free",
		Params: []Param{inout("win", Win)},
	},
	{
		Name:   "Win_fence",
		Params: []Param{in("assert", Assertion), in("win", Win)},
	},
	{
		Name:   "Win_start",
		Params: []Param{in("group", Group), in("assert", Assertion), in("win", Win)},
	},
	{
		Name:   "Win_post",
		Params: []Param{in("group", Group), in("assert", Assertion), in("win", Win)},
	},
	{
		Name:   "Win_complete",
		Params: []Param{in("win", Win)},
	},
	{
		Name:   "Win_wait",
		Params: []Param{in("win", Win)},
	},
	{
		Name:   "Win_test",
		Params: []Param{in("win", Win), out("flag", Logical)},
	},
	{
		Name:   "Win_lock",
		Params: []Param{in("lock_type", LockType), in("rank", Rank), in("assert", Assertion), in("win", Win)},
	},
	{
		Name:   "Win_unlock",
		Params: []Param{in("rank", Rank), in("win", Win)},
	},
	{
		Name:   "Win_lock_all",
		Params: []Param{in("assert", Assertion), in("win", Win)},
	},
	{
		Name:   "Win_unlock_all",
		Params: []Param{in("win", Win)},
	},
	{
		Name:   "Win_flush",
		Params: []Param{in("rank", Rank), in("win", Win)},
	},
	{
		Name:   "Win_flush_local",
		Params: []Param{in("rank", Rank), in("win", Win)},
	},
	{
		Name:   "Win_flush_all",
		Params: []Param{in("win", Win)},
	},
	{
		Name:   "Win_flush_local_all",
		Params: []Param{in("win", Win)},
	},
	{
		Name:   "Win_sync",
		Params: []Param{in("win", Win)},
	},
	{
		Name:   "Win_get_group",
		Params: []Param{in("win", Win), out("group", Group)},
	},
	{
		Name:   "Win_set_info",
		Params: []Param{in("win", Win), in("info", Hints)},
	},
	{
		Name:   "Win_get_info",
		Params: []Param{in("win", Win), out("info_used", Info)},
	},
	{
		Name:   "Win_set_name",
		Params: []Param{in("win", Win), in("win_name", String)},
	},
	{
		Name:   "Win_get_name",
		Params: []Param{in("win", Win), out("win_name", String).room("MAX_OBJECT_NAME"), out("resultlen", Int)},
	},
	{
		Name: "Win_create_keyval",
		Params: []Param{
			in("win_copy_attr_fn", callback("MPI_Win_copy_attr_function")),
			in("win_delete_attr_fn", callback("MPI_Win_delete_attr_function")), out("win_keyval", Keyval),
			in("extra_state", Value),
		},
	},
	{
		Name:   "Win_free_keyval",
		Params: []Param{inout("win_keyval", Keyval)},
	},
	{
		Name:   "Win_set_attr",
		Params: []Param{in("win", Win), in("win_keyval", Keyval), in("attribute_val", Value)},
	},
	{
		Name:   "Win_get_attr",
		Params: []Param{in("win", Win), in("win_keyval", Keyval), out("attribute_val", Value), out("flag", Logical)},
	},
	{
		Name:   "Win_delete_attr",
		Params: []Param{in("win", Win), in("win_keyval", Keyval)},
	},
	{
		Name:   "Win_create_errhandler",
		Params: []Param{in("win_errhandler_fn", callback("MPI_Win_errhandler_function")), out("errhandler", Errhandler)},
	},
	{
		Name:   "Win_set_errhandler",
		Params: []Param{in("win", Win), in("errhandler", Errhandler)},
	},
	{
		Name:   "Win_get_errhandler",
		Params: []Param{in("win", Win), out("errhandler", Errhandler)},
	},
	{
		Name:   "Win_call_errhandler",
		Params: []Param{in("win", Win), in("errorcode", ErrorCode)},
	},
}}
