package spec

// The kinds that only windows have.
var (
	Win       = &Kind{Class: HandleClass, C: "MPI_Win", Family: Wins, Find: "windows.get", Subject: "winSubject"}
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
		Go:  "put(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, win, nil)",
		Try: "tryPut(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, win)",
	},
	{
		Name: "Rput", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("win", Win),
			out("request", Request),
		},
		Go: "put(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, win, request)",
	},
	{
		Name: "Get", Large: true,
		Params: []Param{
			out("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("win", Win),
		},
		Go:  "get(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, win, nil)",
		Try: "tryGet(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, win)",
	},
	{
		Name: "Rget", Large: true,
		Params: []Param{
			out("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("win", Win),
			out("request", Request),
		},
		Go: "get(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, win, request)",
	},
	{
		Name: "Accumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("op", Op).unchecked(), in("win", Win),
		},
		Go:  "accumulate(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, op, win, nil)",
		Try: "tryAccumulate(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, op, win)",
	},
	{
		Name: "Raccumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("target_count", Count), in("target_datatype", Datatype), in("op", Op).unchecked(), in("win", Win),
			out("request", Request),
		},
		Go: "accumulate(data{origin_addr, origin_count, origin_datatype}, remote{target_rank, target_disp, target_count, target_datatype}, op, win, request)",
	},
	{
		Name: "Get_accumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), out("result_addr", Buffer),
			in("result_count", Count), in("result_datatype", Datatype), in("target_rank", Rank), in("target_disp", Aint),
			in("target_count", Count), in("target_datatype", Datatype), in("op", Op).unchecked(), in("win", Win),
		},
		Go: "getAccumulate(data{origin_addr, origin_count, origin_datatype}, data{result_addr, result_count, result_datatype}, " +
			"remote{target_rank, target_disp, target_count, target_datatype}, op, win, nil)",
	},
	{
		Name: "Rget_accumulate", Large: true,
		Params: []Param{
			in("origin_addr", Buffer), in("origin_count", Count), in("origin_datatype", Datatype), out("result_addr", Buffer),
			in("result_count", Count), in("result_datatype", Datatype), in("target_rank", Rank), in("target_disp", Aint),
			in("target_count", Count), in("target_datatype", Datatype), in("op", Op).unchecked(), in("win", Win), out("request", Request),
		},
		Go: "getAccumulate(data{origin_addr, origin_count, origin_datatype}, data{result_addr, result_count, result_datatype}, " +
			"remote{target_rank, target_disp, target_count, target_datatype}, op, win, request)",
	},
	{
		Name: "Fetch_and_op",
		Params: []Param{
			in("origin_addr", Buffer), out("result_addr", Buffer), in("datatype", Datatype), in("target_rank", Rank),
			in("target_disp", Aint), in("op", Op).unchecked(), in("win", Win),
		},
		Go:  "fetchAndOp(element{origin_addr, result_addr, datatype, target_rank, target_disp}, op, win)",
		Try: "tryFetchAndOp(element{origin_addr, result_addr, datatype, target_rank, target_disp}, op, win)",
	},
	{
		Name: "Compare_and_swap",
		Params: []Param{
			in("origin_addr", Buffer), in("compare_addr", Buffer), out("result_addr", Buffer), in("datatype", Datatype),
			in("target_rank", Rank), in("target_disp", Aint), in("win", Win),
		},
		Go:  "compareAndSwap(element{origin_addr, result_addr, datatype, target_rank, target_disp}, compare_addr, win)",
		Try: "tryCompareAndSwap(element{origin_addr, result_addr, datatype, target_rank, target_disp}, compare_addr, win)",
	},
	{
		Name: "Win_create", Large: true,
		Params: []Param{
			in("base", Memory), in("size", Aint), in("disp_unit", Displacement), in("info", Hints), in("comm", Comm),
			out("win", Win),
		},
		Go: "winCreate(base, size, disp_unit, info, comm, win)",
	},
	{
		Name: "Win_allocate", Large: true,
		Params: []Param{
			in("size", Aint), in("disp_unit", Displacement), in("info", Hints), in("comm", Comm), out("baseptr", Memory),
			out("win", Win),
		},
		Go: "winAllocate(false, size, disp_unit, info, comm, baseptr, win)",
	},
	{
		Name: "Win_allocate_shared", Large: true,
		Params: []Param{
			in("size", Aint), in("disp_unit", Displacement), in("info", Hints), in("comm", Comm), out("baseptr", Memory),
			out("win", Win),
		},
		Go: "winAllocate(true, size, disp_unit, info, comm, baseptr, win)",
	},
	{
		Name:   "Win_create_dynamic",
		Params: []Param{in("info", Hints), in("comm", Comm), out("win", Win)},
		Go:     "winCreateDynamic(info, comm, win)",
	},
	{
		Name: "Win_shared_query", Large: true,
		Params: []Param{in("win", Win), in("rank", Rank), out("size", Aint), out("disp_unit", Displacement), out("baseptr", Memory)},
		Go:     "winSharedQuery(win, rank, size, disp_unit, baseptr)",
	},
	{
		Name:   "Win_attach",
		Params: []Param{in("win", Win), in("base", Memory), in("size", Aint)},
		Go:     "winAttach(win, base, size)",
	},
	{
		Name:   "Win_detach",
		Params: []Param{in("win", Win), in("base", Buffer)},
		Go:     "winDetach(win, base)",
	},
	{
		Name:   "Win_free",
		Params: []Param{inout("win", Win)},
		Go:     "winFree(win)",
	},
	{
		Name:   "Win_fence",
		Params: []Param{in("assert", Assertion), in("win", Win)},
		Go:     "winFence(assert, win)",
		Try:    "tryFence(assert, win)",
	},
	{
		Name:   "Win_start",
		Params: []Param{in("group", Group), in("assert", Assertion), in("win", Win)},
		Go:     "winStart(group, assert, win)",
	},
	{
		Name:   "Win_post",
		Params: []Param{in("group", Group), in("assert", Assertion), in("win", Win)},
		Go:     "winPost(group, assert, win)",
	},
	{
		Name:   "Win_complete",
		Params: []Param{in("win", Win)},
		Go:     "winComplete(win)",
	},
	{
		Name:   "Win_wait",
		Params: []Param{in("win", Win)},
		Go:     "winWait(win)",
	},
	{
		Name:   "Win_test",
		Params: []Param{in("win", Win), out("flag", Logical)},
		Go:     "winTest(win, flag)",
	},
	{
		Name:   "Win_lock",
		Params: []Param{in("lock_type", LockType), in("rank", Rank), in("assert", Assertion), in("win", Win)},
		Go:     "winLock(lock_type, rank, assert, win)",
	},
	{
		Name:   "Win_unlock",
		Params: []Param{in("rank", Rank), in("win", Win)},
		Go:     "winUnlock(rank, win)",
	},
	{
		Name:   "Win_lock_all",
		Params: []Param{in("assert", Assertion), in("win", Win)},
		Go:     "winLockAll(assert, win)",
	},
	{
		Name:   "Win_unlock_all",
		Params: []Param{in("win", Win)},
		Go:     "winUnlockAll(win)",
	},
	{
		Name:     "Win_flush",
		Params:   []Param{in("rank", Rank), in("win", Win)},
		Go:       "winFlush(rank, win, false)",
		Try:      "tryFlush(rank, win)",
		Shortcut: "if (gomca_flush(rank, win)) return MPI_SUCCESS;",
	},
	{
		Name:     "Win_flush_local",
		Params:   []Param{in("rank", Rank), in("win", Win)},
		Go:       "winFlush(rank, win, true)",
		Try:      "tryFlush(rank, win)",
		Shortcut: "if (gomca_flush(rank, win)) return MPI_SUCCESS;",
	},
	{
		Name:     "Win_flush_all",
		Params:   []Param{in("win", Win)},
		Go:       "winFlushAll(win, false)",
		Try:      "tryFlushAll(win)",
		Shortcut: "if (gomca_flush(0, win)) return MPI_SUCCESS;",
	},
	{
		Name:     "Win_flush_local_all",
		Params:   []Param{in("win", Win)},
		Go:       "winFlushAll(win, true)",
		Try:      "tryFlushAll(win)",
		Shortcut: "if (gomca_flush(0, win)) return MPI_SUCCESS;",
	},
	{
		Name:     "Win_sync",
		Params:   []Param{in("win", Win)},
		Go:       "winSync(win)",
		Try:      "tryFlushAll(win)",
		Shortcut: "if (gomca_flush(0, win)) return MPI_SUCCESS;",
	},
	{
		Name:   "Win_get_group",
		Params: []Param{in("win", Win), out("group", Group)},
		Go:     "winGetGroup(win, group)",
	},
	{
		Name:   "Win_set_info",
		Params: []Param{in("win", Win), in("info", Hints)},
		Go:     "winSetInfo(win, info)",
	},
	{
		Name:   "Win_get_info",
		Params: []Param{in("win", Win), out("info_used", Info)},
		Go:     "winGetInfo(win, info_used)",
	},
	{
		Name:   "Win_set_name",
		Params: []Param{in("win", Win), in("win_name", String)},
		Go:     "setName(win, win_name)",
	},
	{
		Name:   "Win_get_name",
		Params: []Param{in("win", Win).unchecked(), out("win_name", String).room("MAX_OBJECT_NAME"), out("resultlen", Int)},
		Go:     "getName(&windows, win, win_name, resultlen)",
	},
	{
		Name: "Win_create_keyval",
		Params: []Param{
			in("win_copy_attr_fn", callback("MPI_Win_copy_attr_function")),
			in("win_delete_attr_fn", callback("MPI_Win_delete_attr_function")), out("win_keyval", Keyval),
			in("extra_state", Value),
		},
		Go: "createKeyval(base.Win, win_copy_attr_fn, win_delete_attr_fn, win_keyval, extra_state)",
	},
	{
		Name:   "Win_free_keyval",
		Params: []Param{inout("win_keyval", Keyval)},
		Go:     "freeKeyval(base.Win, win_keyval)",
	},
	{
		Name:   "Win_set_attr",
		Params: []Param{in("win", Win), in("win_keyval", Keyval), in("attribute_val", Value)},
		Go:     "setAttr(win, win_keyval, attribute_val)",
	},
	{
		Name:   "Win_get_attr",
		Params: []Param{in("win", Win), in("win_keyval", Keyval), out("attribute_val", Value), out("flag", Logical)},
		Go:     "winGetAttr(win, win_keyval, attribute_val, flag)",
	},
	{
		Name:   "Win_delete_attr",
		Params: []Param{in("win", Win), in("win_keyval", Keyval)},
		Go:     "deleteAttr(win, win_keyval)",
	},
	{
		Name:   "Win_create_errhandler",
		Params: []Param{in("win_errhandler_fn", callback("MPI_Win_errhandler_function")), out("errhandler", Errhandler)},
		Go:     "createErrhandler(base.Win, win_errhandler_fn, errhandler)",
	},
	{
		Name:   "Win_set_errhandler",
		Params: []Param{in("win", Win), in("errhandler", Errhandler)},
		Go:     "setErrhandler(win, errhandler)",
	},
	{
		Name:   "Win_get_errhandler",
		Params: []Param{in("win", Win), out("errhandler", Errhandler)},
		Go:     "getErrhandler(win, errhandler)",
	},
	{
		Name:   "Win_call_errhandler",
		Params: []Param{in("win", Win), in("errorcode", ErrorCode)},
		Go:     "callErrhandler(win, errorcode)",
	},
}}
