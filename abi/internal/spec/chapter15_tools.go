package spec

// The numbers of MPI_T.
var (
	ToolVerbosity = &Kind{C: "int", Family: ToolVerbosities}
	ToolBinding   = &Kind{C: "int", Family: ToolBindings}
	ToolScope     = &Kind{C: "int", Family: ToolScopes}
	ToolClass     = &Kind{C: "int", Family: ToolClasses}
)

// described makes every result optional, as in the calls of MPI_T that describe something.
func described(params ...Param) []Param {
	for i, p := range params {
		params[i].Optional = p.Direction != In
	}
	return params
}

var tools = Chapter{Number: 15, Title: "Tool support", File: "tools", Rows: []Function{
	{
		Name: "Pcontrol", Variadic: true,
		Params: []Param{in("level", opaque("const int"))},
		Body:   "return MPI_SUCCESS;",
	},
	{
		Name:   "T_init_thread",
		Params: []Param{in("required", ThreadLevel), out("provided", ThreadLevel)},
		Go:     "toolInit(required, provided)",
	},
	{
		Name: "T_finalize",
		Go:   "toolFinalize()",
	},
	{
		Name: "T_enum_get_info",
		Params: described(
			in("enumtype", opaque("MPI_T_enum")), out("num", Int), out("name", String).room("name_len"), inout("name_len", Int),
		),
		Go: "enumGetInfo(enumtype, num, toolText{name, name_len})",
	},
	{
		Name: "T_enum_get_item",
		Params: described(
			in("enumtype", opaque("MPI_T_enum")), in("index", Int), out("value", Int), out("name", String).room("name_len"),
			inout("name_len", Int),
		),
		Go: "enumGetItem(enumtype, index, value, toolText{name, name_len})",
	},
	{
		Name:   "T_category_changed",
		Params: []Param{out("update_number", Int)},
		Go:     "categoryChanged(update_number)",
	},
	{
		Name:   "T_category_get_num",
		Params: []Param{out("num_cat", Int)},
		Go:     "categoryGetNum(num_cat)",
	},
	{
		Name:   "T_category_get_index",
		Params: []Param{in("name", String), out("cat_index", Int)},
		Go:     "categoryGetIndex(name, cat_index)",
	},
	{
		Name: "T_category_get_info",
		Params: described(
			in("cat_index", Int), out("name", String).room("name_len"), inout("name_len", Int),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("num_cvars", Int), out("num_pvars", Int),
			out("num_categories", Int),
		),
		Go: "categoryGetInfo(cat_index, toolText{name, name_len}, toolText{desc, desc_len}, num_cvars, num_pvars, num_categories)",
	},
	{
		Name:   "T_category_get_num_events",
		Params: []Param{in("cat_index", Int), out("num_events", Int)},
		Go:     "categoryGetNumEvents(cat_index, num_events)",
	},
	{
		Name:   "T_category_get_categories",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
		Go:     "categoryGetMembers(categoryMembers, cat_index, len, indices)",
	},
	{
		Name:   "T_category_get_cvars",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
		Go:     "categoryGetMembers(controlMembers, cat_index, len, indices)",
	},
	{
		Name:   "T_category_get_pvars",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
		Go:     "categoryGetMembers(performanceMembers, cat_index, len, indices)",
	},
	{
		Name:   "T_category_get_events",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
		Go:     "categoryGetMembers(eventMembers, cat_index, len, indices)",
	},
	{
		Name:   "T_cvar_get_num",
		Params: []Param{out("num_cvar", Int)},
		Go:     "cvarGetNum(num_cvar)",
	},
	{
		Name:   "T_cvar_get_index",
		Params: []Param{in("name", String), out("cvar_index", Int)},
		Go:     "cvarGetIndex(name, cvar_index)",
	},
	{
		Name: "T_cvar_get_info",
		Params: described(
			in("cvar_index", Int), out("name", String).room("name_len"), inout("name_len", Int), out("verbosity", ToolVerbosity),
			out("datatype", Datatype), out("enumtype", opaque("MPI_T_enum")), out("desc", String).room("desc_len"),
			inout("desc_len", Int), out("bind", ToolBinding), out("scope", ToolScope),
		),
		Go: "cvarGetInfo(cvar_index, about{toolText{name, name_len}, toolText{desc, desc_len}, verbosity, bind, datatype, enumtype}, scope)",
	},
	{
		Name:   "T_cvar_handle_alloc",
		Params: []Param{in("cvar_index", Int), in("obj_handle", Value), out("handle", opaque("MPI_T_cvar_handle")), out("count", Int)},
		Go:     "cvarHandleAlloc(cvar_index, handle, count)",
	},
	{
		Name:   "T_cvar_handle_free",
		Params: []Param{inout("handle", opaque("MPI_T_cvar_handle"))},
		Go:     "cvarHandleFree(handle)",
	},
	{
		Name:   "T_cvar_read",
		Params: []Param{in("handle", opaque("MPI_T_cvar_handle")), out("buf", Buffer)},
		Go:     "cvarRead(handle, buf)",
	},
	{
		Name:   "T_cvar_write",
		Params: []Param{in("handle", opaque("MPI_T_cvar_handle")), in("buf", Buffer)},
		Go:     "cvarWrite(handle, buf)",
	},
	{
		Name:   "T_pvar_get_num",
		Params: []Param{out("num_pvar", Int)},
		Go:     "pvarGetNum(num_pvar)",
	},
	{
		Name:   "T_pvar_get_index",
		Params: []Param{in("name", String), in("var_class", ToolClass), out("pvar_index", Int)},
		Go:     "pvarGetIndex(name, var_class, pvar_index)",
	},
	{
		Name: "T_pvar_get_info",
		Params: described(
			in("pvar_index", Int), out("name", String).room("name_len"), inout("name_len", Int), out("verbosity", ToolVerbosity),
			out("var_class", ToolClass), out("datatype", Datatype), out("enumtype", opaque("MPI_T_enum")),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("bind", ToolBinding), out("readonly", Logical),
			out("continuous", Logical), out("atomic", Logical),
		),
		Go: "pvarGetInfo(pvar_index, about{toolText{name, name_len}, toolText{desc, desc_len}, verbosity, bind, datatype, enumtype}, var_class, readonly, continuous, atomic)",
	},
	{
		Name:   "T_pvar_session_create",
		Params: []Param{out("session", opaque("MPI_T_pvar_session"))},
		Go:     "pvarSessionCreate(session)",
	},
	{
		Name:   "T_pvar_session_free",
		Params: []Param{inout("session", opaque("MPI_T_pvar_session"))},
		Go:     "pvarSessionFree(session)",
	},
	{
		Name: "T_pvar_handle_alloc",
		Params: []Param{
			in("session", opaque("MPI_T_pvar_session")), in("pvar_index", Int), in("obj_handle", Value),
			out("handle", opaque("MPI_T_pvar_handle")), out("count", Int),
		},
		Go: "pvarHandleAlloc(session, pvar_index, handle, count)",
	},
	{
		Name:   "T_pvar_handle_free",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), inout("handle", opaque("MPI_T_pvar_handle"))},
		Go:     "pvarHandleFree(session, handle)",
	},
	{
		Name:   "T_pvar_start",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle"))},
		Go:     "pvarSetStarted(true, session, handle)",
	},
	{
		Name:   "T_pvar_stop",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle"))},
		Go:     "pvarSetStarted(false, session, handle)",
	},
	{
		Name:   "T_pvar_reset",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle"))},
		Go:     "pvarReset(session, handle)",
	},
	{
		Name:   "T_pvar_read",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle")), out("buf", Buffer)},
		Go:     "pvarRead(session, handle, buf)",
	},
	{
		Name:   "T_pvar_readreset",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle")), out("buf", Buffer)},
		Go:     "pvarReadReset(session, handle, buf)",
	},
	{
		Name:   "T_pvar_write",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle")), in("buf", Buffer)},
		Go:     "pvarWrite(session, handle, buf)",
	},
	{
		Name:   "T_source_get_num",
		Params: []Param{out("num_sources", Int)},
		Go:     "countEvents(num_sources)",
	},
	{
		Name: "T_source_get_info",
		Params: described(
			in("source_index", Int), out("name", String).room("name_len"), inout("name_len", Int),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("ordering", opaque("MPI_T_source_order")),
			out("ticks_per_second", LargeCount), out("max_ticks", LargeCount), out("info", Info),
		),
		Go: `checkIndex("source", source_index, 0)`,
	},
	{
		Name:   "T_source_get_timestamp",
		Params: []Param{in("source_index", Int), out("timestamp", LargeCount)},
		Go:     `checkIndex("source", source_index, 0)`,
	},
	{
		Name:   "T_event_get_num",
		Params: []Param{out("num_events", Int)},
		Go:     "countEvents(num_events)",
	},
	{
		Name:   "T_event_get_index",
		Params: []Param{in("name", String), out("event_index", Int)},
		Go:     `noSuchName("event", name)`,
	},
	{
		Name: "T_event_get_info",
		Params: described(
			in("event_index", Int), out("name", String).room("name_len"), inout("name_len", Int), out("verbosity", ToolVerbosity),
			out("array_of_datatypes", Datatype).array("num_elements"), out("array_of_displacements", Aint).array("num_elements"),
			inout("num_elements", Int), out("enumtype", opaque("MPI_T_enum")), out("info", Info),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("bind", ToolBinding),
		),
		Go: `checkIndex("event", event_index, 0)`,
	},
	{
		Name: "T_event_handle_alloc",
		Params: []Param{
			in("event_index", Int), in("obj_handle", Value), in("info", Hints),
			out("event_registration", opaque("MPI_T_event_registration")),
		},
		Go: `checkIndex("event", event_index, 0)`,
	},
	{
		Name: "T_event_handle_free",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")), in("user_data", Value),
			in("free_cb_function", callback("MPI_T_event_free_cb_function")),
		},
		Go: "noEventHandle()",
	},
	{
		Name:   "T_event_handle_set_info",
		Params: []Param{in("event_registration", opaque("MPI_T_event_registration")), in("info", Hints)},
		Go:     "noEventHandle()",
	},
	{
		Name: "T_event_handle_get_info",
		Params: described(
			in("event_registration", opaque("MPI_T_event_registration")), out("info_used", Info),
		),
		Go: "noEventHandle()",
	},
	{
		Name: "T_event_register_callback",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")), in("cb_safety", opaque("MPI_T_cb_safety")),
			in("info", Hints), in("user_data", Value), in("event_cb_function", callback("MPI_T_event_cb_function")),
		},
		Go: "noEventHandle()",
	},
	{
		Name: "T_event_callback_set_info",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")), in("cb_safety", opaque("MPI_T_cb_safety")),
			in("info", Hints),
		},
		Go: "noEventHandle()",
	},
	{
		Name: "T_event_callback_get_info",
		Params: described(
			in("event_registration", opaque("MPI_T_event_registration")), in("cb_safety", opaque("MPI_T_cb_safety")),
			out("info_used", Info),
		),
		Go: "noEventHandle()",
	},
	{
		Name: "T_event_set_dropped_handler",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")),
			in("dropped_cb_function", callback("MPI_T_event_dropped_cb_function")),
		},
		Go: "noEventHandle()",
	},
	{
		Name:   "T_event_read",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), in("element_index", Int), out("buffer", Buffer)},
		Go:     "noEventHandle()",
	},
	{
		Name:   "T_event_copy",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), out("buffer", Buffer)},
		Go:     "noEventHandle()",
	},
	{
		Name:   "T_event_get_source",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), out("source_index", Int)},
		Go:     "noEventHandle()",
	},
	{
		Name:   "T_event_get_timestamp",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), out("event_timestamp", LargeCount)},
		Go:     "noEventHandle()",
	},
}}
