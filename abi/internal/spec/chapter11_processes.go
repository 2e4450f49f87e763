package spec

var processes = Chapter{Number: 11, Title: "Start-up, sessions and dynamic processes", File: "processes", Rows: []Function{
	{
		Name:   "Init",
		Params: []Param{inout("argc", Int).optional(), inout("argv", opaque("char **"))},
		Go:     "initSingle()",
	},
	{
		Name: "Init_thread",
		Params: []Param{
			inout("argc", Int).optional(), inout("argv", opaque("char **")), in("required", ThreadLevel),
			out("provided", ThreadLevel),
		},
		Go: "initThread(required, provided)",
	},
	{
		Name:     "Finalize",
		Go:       "finalize()",
		Shortcut: "if (gomca_interrupted()) return MPI_SUCCESS;",
	},
	{
		Name:     "Initialized",
		Params:   []Param{out("flag", Logical)},
		Go:       "readFlag(&facts.initialized, flag)",
		Shortcut: "if (flag) return *flag = gomca_facts.initialized, MPI_SUCCESS;",
	},
	{
		Name:     "Finalized",
		Params:   []Param{out("flag", Logical)},
		Go:       "readFlag(&facts.finalized, flag)",
		Shortcut: "if (flag) return *flag = gomca_facts.finalized, MPI_SUCCESS;",
	},
	{
		Name:     "Abort",
		Params:   []Param{in("comm", Comm).unchecked(), in("errorcode", Int)},
		Go:       "abortJob(errorcode)",
		Shortcut: `if (gomca_interrupted()) gomca_quit(errorcode, "MPI_Abort was called in a signal handler");`,
	},
	{
		Name:   "Query_thread",
		Params: []Param{out("provided", ThreadLevel)},
		Go:     "queryThread(provided)",
	},
	{
		Name:   "Is_thread_main",
		Params: []Param{out("flag", Logical)},
		Go:     "isThreadMain(flag)",
	},

	// Sessions
	{
		Name:   "Session_init",
		Params: []Param{in("info", Hints), in("errhandler", Errhandler), out("session", Session)},
		Go:     "sessionInit(errhandler, session)",
	},
	{
		Name:   "Session_finalize",
		Params: []Param{inout("session", Session)},
		Go:     "sessionFinalize(session)",
	},
	{
		Name:   "Session_get_info",
		Params: []Param{in("session", Session), out("info_used", Info)},
		Go:     "sessionGetInfo(info_used)",
	},
	{
		Name:   "Session_get_num_psets",
		Params: []Param{in("session", Session), in("info", Hints), out("npset_names", Int)},
		Go:     "sessionGetNumPsets(npset_names)",
	},
	{
		Name: "Session_get_nth_pset",
		Params: []Param{
			in("session", Session), in("info", Hints), in("n", Int), inout("pset_len", Int),
			out("pset_name", String).room("pset_len").optional(),
		},
		Go: "sessionGetNthPset(n, pset_len, pset_name)",
	},
	{
		Name:   "Session_get_pset_info",
		Params: []Param{in("session", Session), in("pset_name", String), out("info", Info)},
		Go:     "sessionGetPsetInfo(session, pset_name, info)",
	},
	{
		Name:   "Group_from_session_pset",
		Params: []Param{in("session", Session), in("pset_name", String), out("newgroup", Group)},
		Go:     "groupFromSessionPset(session, pset_name, newgroup)",
	},
	{
		Name:   "Comm_disconnect",
		Params: []Param{inout("comm", Comm)},
		Go:     "commDisconnect(comm)",
	},
	{
		Name:   "Comm_get_parent",
		Params: []Param{out("parent", Comm)},
		Go:     "commGetParent(parent)",
	},

	// Dynamic processes
	{
		Name: "Comm_spawn",
		Params: []Param{
			in("command", String).atRoot(), in("argv", opaque("char **")), in("maxprocs", Int), in("info", Hints).atRoot(), in("root", Rank),
			in("comm", Comm), out("intercomm", Comm), out("array_of_errcodes", ErrorCode).array(""),
		},
		Go: "commSpawn(command, argv, maxprocs, info, root, comm, intercomm, array_of_errcodes)",
	},
	{
		Name: "Comm_spawn_multiple",
		Params: []Param{
			in("count", Int), in("array_of_commands", opaque("char **")), in("array_of_argv", opaque("char ***")),
			in("array_of_maxprocs", Int).array("count"), in("array_of_info", Hints).array("count"), in("root", Rank),
			in("comm", Comm), out("intercomm", Comm), out("array_of_errcodes", ErrorCode).array(""),
		},
		Go: "commSpawnMultiple(count, array_of_commands, array_of_argv, array_of_maxprocs, array_of_info, root, comm, intercomm, array_of_errcodes)",
	},
	{
		Name:   "Comm_accept",
		Params: []Param{in("port_name", String).atRoot(), in("info", Hints).atRoot(), in("root", Rank), in("comm", Comm), out("newcomm", Comm)},
		Go:     "commAccept(port_name, info, root, comm, newcomm)",
	},
	{
		Name:   "Comm_connect",
		Params: []Param{in("port_name", String).atRoot(), in("info", Hints).atRoot(), in("root", Rank), in("comm", Comm), out("newcomm", Comm)},
		Go:     "commConnect(port_name, info, root, comm, newcomm)",
	},
	{
		Name:   "Comm_join",
		Params: []Param{in("fd", Int), out("intercomm", Comm)},
		Go:     "commJoin(fd, intercomm)",
	},
	{
		Name:   "Open_port",
		Params: []Param{in("info", Hints), out("port_name", String).room("MAX_PORT_NAME")},
		Go:     "openPort(port_name)",
	},
	{
		Name:   "Close_port",
		Params: []Param{in("port_name", String)},
		Go:     "closePort(port_name)",
	},
	{
		Name:   "Publish_name",
		Params: []Param{in("service_name", String), in("info", Hints), in("port_name", String)},
		Go:     "publishName(service_name, port_name)",
	},
	{
		Name:   "Unpublish_name",
		Params: []Param{in("service_name", String), in("info", Hints), in("port_name", String)},
		Go:     "unpublishName(service_name)",
	},
	{
		Name:   "Lookup_name",
		Params: []Param{in("service_name", String), in("info", Hints), out("port_name", String).room("MAX_PORT_NAME")},
		Go:     "lookupName(service_name, port_name)",
	},
}}
