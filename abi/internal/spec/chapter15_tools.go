package spec

var tools = Chapter{Number: 15, Title: "Tool support", File: "tools", Rows: []Function{
	{
		Name: "Pcontrol", Variadic: true,
		Params: []Param{in("level", opaque("const int"))},
		Body:   "return MPI_SUCCESS;",
	},
	{
		Name:   "T_init_thread",
		Params: []Param{in("required", ThreadLevel), out("provided", ThreadLevel)},
	},
	{
		Name: "T_finalize",
	},
	{
		Name: "T_enum_get_info",
		Params: []Param{
			in("enumtype", opaque("MPI_T_enum")), out("num", Int), out("name", String).room("name_len"), inout("name_len", Int),
		},
	},
	{
		Name: "T_enum_get_item",
		Params: []Param{
			in("enumtype", opaque("MPI_T_enum")), in("index", Int), out("value", Int), out("name", String).room("name_len"),
			inout("name_len", Int),
		},
	},
	{
		Name:   "T_category_changed",
		Params: []Param{out("update_number", Int)},
	},
	{
		Name:   "T_category_get_num",
		Params: []Param{out("num_cat", Int)},
	},
	{
		Name:   "T_category_get_index",
		Params: []Param{in("name", String), out("cat_index", Int)},
	},
	{
		Name: "T_category_get_info",
		Params: []Param{
			in("cat_index", Int), out("name", String).room("name_len"), inout("name_len", Int),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("num_cvars", Int), out("num_pvars", Int),
			out("num_categories", Int),
		},
	},
	{
		Name:   "T_category_get_num_events",
		Params: []Param{in("cat_index", Int), out("num_events", Int)},
	},
	{
		Name:   "T_category_get_categories",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
	},
	{
		Name:   "T_category_get_cvars",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
	},
	{
		Name:   "T_category_get_pvars",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
	},
	{
		Name:   "T_category_get_events",
		Params: []Param{in("cat_index", Int), in("len", Int), out("indices", Int).array("len")},
	},
	{
		Name:   "T_cvar_get_num",
		Params: []Param{out("num_cvar", Int)},
	},
	{
		Name:   "T_cvar_get_index",
		Params: []Param{in("name", String), out("cvar_index", Int)},
	},
	{
		Name: "T_cvar_get_info",
		Params: []Param{
			in("cvar_index", Int), out("name", String).room("name_len"), inout("name_len", Int), out("verbosity", Int),
			out("datatype", Datatype), out("enumtype", opaque("MPI_T_enum")), out("desc", String).room("desc_len"),
			inout("desc_len", Int), out("bind", Int), out("scope", Int),
		},
	},
	{
		Name:   "T_cvar_handle_alloc",
		Params: []Param{in("cvar_index", Int), in("obj_handle", Value), out("handle", opaque("MPI_T_cvar_handle")), out("count", Int)},
	},
	{
		Name:   "T_cvar_handle_free",
		Params: []Param{inout("handle", opaque("MPI_T_cvar_handle"))},
	},
	{
		Name:   "T_cvar_read",
		Params: []Param{in("handle", opaque("MPI_T_cvar_handle")), out("buf", Buffer)},
	},
	{
		Name:   "T_cvar_write",
		Params: []Param{in("handle", opaque("MPI_T_cvar_handle")), in("buf", Buffer)},
	},
	{
		Name:   "T_pvar_get_num",
		Params: []Param{out("num_pvar", Int)},
	},
	{
		Name:   "T_pvar_get_index",
		Params: []Param{in("name", String), in("var_class", Int), out("pvar_index", Int)},
	},
	{
		Name: "T_pvar_get_info",
		Params: []Param{
			in("pvar_index", Int), out("name", String).room("name_len"), inout("name_len", Int), out("verbosity", Int),
			out("var_class", Int), out("datatype", Datatype), out("enumtype", opaque("MPI_T_enum")),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("bind", Int), out("readonly", Logical),
			out("continuous", Logical), out("atomic", Logical),
		},
	},
	{
		Name:   "T_pvar_session_create",
		Params: []Param{out("session", opaque("MPI_T_pvar_session"))},
	},
	{
		Name:   "T_pvar_session_free",
		Params: []Param{inout("session", opaque("MPI_T_pvar_session"))},
	},
	{
		Name: "T_pvar_handle_alloc",
		Params: []Param{
			in("session", opaque("MPI_T_pvar_session")), in("pvar_index", Int), in("obj_handle", Value),
			out("handle", opaque("MPI_T_pvar_handle")), out("count", Int),
		},
	},
	{
		Name:   "T_pvar_handle_free",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), inout("handle", opaque("MPI_T_pvar_handle"))},
	},
	{
		Name:   "T_pvar_start",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle"))},
	},
	{
		Name:   "T_pvar_stop",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle"))},
	},
	{
		Name:   "T_pvar_reset",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle"))},
	},
	{
		Name:   "T_pvar_read",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle")), out("buf", Buffer)},
	},
	{
		Name:   "T_pvar_readreset",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle")), out("buf", Buffer)},
	},
	{
		Name:   "T_pvar_write",
		Params: []Param{in("session", opaque("MPI_T_pvar_session")), in("handle", opaque("MPI_T_pvar_handle")), in("buf", Buffer)},
	},
	{
		Name:   "T_source_get_num",
		Params: []Param{out("num_sources", Int)},
	},
	{
		Name: "T_source_get_info",
		Params: []Param{
			in("source_index", Int), out("name", String).room("name_len"), inout("name_len", Int),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("ordering", opaque("MPI_T_source_order")),
			out("ticks_per_second", LargeCount), out("max_ticks", LargeCount), out("info", Info),
		},
	},
	{
		Name:   "T_source_get_timestamp",
		Params: []Param{in("source_index", Int), out("timestamp", LargeCount)},
	},
	{
		Name:   "T_event_get_num",
		Params: []Param{out("num_events", Int)},
	},
	{
		Name:   "T_event_get_index",
		Params: []Param{in("name", String), out("event_index", Int)},
	},
	{
		Name: "T_event_get_info",
		Params: []Param{
			in("event_index", Int), out("name", String).room("name_len"), inout("name_len", Int), out("verbosity", Int),
			out("array_of_datatypes", Datatype).array("num_elements"), out("array_of_displacements", Aint).array("num_elements"),
			inout("num_elements", Int), out("enumtype", opaque("MPI_T_enum")), out("info", Info),
			out("desc", String).room("desc_len"), inout("desc_len", Int), out("bind", Int),
		},
	},
	{
		Name: "T_event_handle_alloc",
		Params: []Param{
			in("event_index", Int), in("obj_handle", Value), in("info", Info),
			out("event_registration", opaque("MPI_T_event_registration")),
		},
	},
	{
		Name: "T_event_handle_free",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")), in("user_data", Value),
			in("free_cb_function", callback("MPI_T_event_free_cb_function")),
		},
	},
	{
		Name:   "T_event_handle_set_info",
		Params: []Param{in("event_registration", opaque("MPI_T_event_registration")), in("info", Info)},
	},
	{
		Name:   "T_event_handle_get_info",
		Params: []Param{in("event_registration", opaque("MPI_T_event_registration")), out("info_used", Info)},
	},
	{
		Name: "T_event_register_callback",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")), in("cb_safety", opaque("MPI_T_cb_safety")),
			in("info", Info), in("user_data", Value), in("event_cb_function", callback("MPI_T_event_cb_function")),
		},
	},
	{
		Name: "T_event_callback_set_info",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")), in("cb_safety", opaque("MPI_T_cb_safety")),
			in("info", Info),
		},
	},
	{
		Name: "T_event_callback_get_info",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")), in("cb_safety", opaque("MPI_T_cb_safety")),
			out("info_used", Info),
		},
	},
	{
		Name: "T_event_set_dropped_handler",
		Params: []Param{
			in("event_registration", opaque("MPI_T_event_registration")),
			in("dropped_cb_function", callback("MPI_T_event_dropped_cb_function")),
		},
	},
	{
		Name:   "T_event_read",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), in("element_index", Int), out("buffer", Buffer)},
	},
	{
		Name:   "T_event_copy",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), out("buffer", Buffer)},
	},
	{
		Name:   "T_event_get_source",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), out("source_index", Int)},
	},
	{
		Name:   "T_event_get_timestamp",
		Params: []Param{in("event_instance", opaque("MPI_T_event_instance")), out("event_timestamp", LargeCount)},
	},
}}
