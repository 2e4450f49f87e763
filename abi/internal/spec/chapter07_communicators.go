package spec

var communicators = Chapter{Number: 7, Title: "Groups, communicators and attributes", File: "communicators", Rows: []Function{
	{
		Name: "Comm_create_from_group",
		Params: []Param{
			in("group", Group), in("stringtag", String), in("info", Hints), in("errhandler", Errhandler), out("newcomm", Comm),
		},
		Go: "commCreateFromGroup(group, stringtag, info, errhandler, newcomm)",
	},
	{
		Name: "Intercomm_create_from_groups",
		Params: []Param{
			in("local_group", Group), in("local_leader", Rank), in("remote_group", Group).unchecked(), in("remote_leader", Rank),
			in("stringtag", String), in("info", Hints), in("errhandler", Errhandler), out("newintercomm", Comm),
		},
		Go: "intercommCreateFromGroups(local_group, local_leader, remote_group, remote_leader, stringtag, info, errhandler, newintercomm)",
	},

	// Groups
	{
		Name:   "Group_size",
		Params: []Param{in("group", Group), out("size", Int)},
		Go:     "groupSize(group, size)",
	},
	{
		Name:   "Group_rank",
		Params: []Param{in("group", Group), out("rank", Rank)},
		Go:     "groupRank(group, rank)",
	},
	{
		Name:   "Group_compare",
		Params: []Param{in("group1", Group), in("group2", Group), out("result", Comparison)},
		Go:     "groupCompare(group1, group2, result)",
	},
	{
		Name: "Group_translate_ranks",
		Params: []Param{
			in("group1", Group), in("n", Int), in("ranks1", Rank).array("n"), in("group2", Group), out("ranks2", Rank).array("n"),
		},
		Go: "groupTranslateRanks(group1, n, ranks1, group2, ranks2)",
	},
	{
		Name:   "Group_union",
		Params: []Param{in("group1", Group), in("group2", Group), out("newgroup", Group)},
		Go:     "combineGroups((*comm.Group).Union, group1, group2, newgroup)",
	},
	{
		Name:   "Group_intersection",
		Params: []Param{in("group1", Group), in("group2", Group), out("newgroup", Group)},
		Go:     "combineGroups((*comm.Group).Intersection, group1, group2, newgroup)",
	},
	{
		Name:   "Group_difference",
		Params: []Param{in("group1", Group), in("group2", Group), out("newgroup", Group)},
		Go:     "combineGroups((*comm.Group).Difference, group1, group2, newgroup)",
	},
	{
		Name:   "Group_incl",
		Params: []Param{in("group", Group), in("n", Int), in("ranks", Rank).array("n"), out("newgroup", Group)},
		Go:     "selectRanks((*comm.Group).Incl, group, n, ranks, newgroup)",
	},
	{
		Name:   "Group_excl",
		Params: []Param{in("group", Group), in("n", Int), in("ranks", Rank).array("n"), out("newgroup", Group)},
		Go:     "selectRanks((*comm.Group).Excl, group, n, ranks, newgroup)",
	},
	{
		Name:   "Group_range_incl",
		Params: []Param{in("group", Group), in("n", Int), in("ranges", RankRange).array("n"), out("newgroup", Group)},
		Go:     "selectRanges((*comm.Group).Incl, group, n, ranges, newgroup)",
	},
	{
		Name:   "Group_range_excl",
		Params: []Param{in("group", Group), in("n", Int), in("ranges", RankRange).array("n"), out("newgroup", Group)},
		Go:     "selectRanges((*comm.Group).Excl, group, n, ranges, newgroup)",
	},
	{
		Name:   "Group_free",
		Params: []Param{inout("group", Group)},
		Go:     "groupFree(group)",
	},

	// Communicators
	{
		Name:     "Comm_rank",
		Params:   []Param{in("comm", Comm), out("rank", Rank)},
		Go:       "commRank(comm, rank)",
		Shortcut: "const struct gomca_place *p = gomca_place(comm); if (p && rank) return *rank = p->rank, MPI_SUCCESS;",
	},
	{
		Name:     "Comm_size",
		Params:   []Param{in("comm", Comm), out("size", Int)},
		Go:       "commSize(comm, size)",
		Shortcut: "const struct gomca_place *p = gomca_place(comm); if (p && size) return *size = p->size, MPI_SUCCESS;",
	},
	{
		Name:   "Comm_group",
		Params: []Param{in("comm", Comm), out("group", Group)},
		Go:     "commGroup(comm, group)",
	},
	{
		Name:   "Comm_compare",
		Params: []Param{in("comm1", Comm), in("comm2", Comm), out("result", Comparison)},
		Go:     "commCompare(comm1, comm2, result)",
	},
	{
		Name:   "Comm_dup",
		Params: []Param{in("comm", Comm), out("newcomm", Comm)},
		Go:     "commDup(comm, nil, newcomm)",
	},
	{
		Name:   "Comm_dup_with_info",
		Params: []Param{in("comm", Comm), in("info", Hints), out("newcomm", Comm)},
		Go:     "commDup(comm, info, newcomm)",
	},
	{
		Name:   "Comm_idup",
		Params: []Param{in("comm", Comm), out("newcomm", Comm), out("request", Request)},
		Go:     "commIdup(comm, nil, newcomm, request)",
	},
	{
		Name:   "Comm_idup_with_info",
		Params: []Param{in("comm", Comm), in("info", Hints), out("newcomm", Comm), out("request", Request)},
		Go:     "commIdup(comm, info, newcomm, request)",
	},
	{
		Name:   "Comm_create",
		Params: []Param{in("comm", Comm), in("group", Group).unchecked(), out("newcomm", Comm)},
		Go:     "commCreate(comm, group, newcomm)",
	},
	{
		Name:   "Comm_create_group",
		Params: []Param{in("comm", Comm), in("group", Group), in("tag", Tag), out("newcomm", Comm)},
		Go:     "commCreateGroup(comm, group, tag, newcomm)",
	},
	{
		Name:   "Comm_split",
		Params: []Param{in("comm", Comm), in("color", Int), in("key", Int), out("newcomm", Comm)},
		Go:     "commSplit(comm, color, key, newcomm)",
	},
	{
		Name:   "Comm_split_type",
		Params: []Param{in("comm", Comm), in("split_type", SplitType), in("key", Int), in("info", Hints), out("newcomm", Comm)},
		Go:     "commSplitType(comm, split_type, key, info, newcomm)",
	},
	{
		Name:   "Comm_free",
		Params: []Param{inout("comm", Comm)},
		Go:     "commFree(comm)",
	},
	{
		Name:   "Comm_set_info",
		Params: []Param{in("comm", AnyComm), in("info", Hints)},
		Go:     "commSetInfo(comm, info)",
	},
	{
		Name:   "Comm_get_info",
		Params: []Param{in("comm", AnyComm), out("info_used", Info)},
		Go:     "commGetInfo(comm, info_used)",
	},
	{
		Name:   "Comm_set_name",
		Params: []Param{in("comm", AnyComm), in("comm_name", String)},
		Go:     "setName(comm, comm_name)",
	},
	{
		Name:   "Comm_get_name",
		Params: []Param{in("comm", Comm).unchecked(), out("comm_name", String).room("MAX_OBJECT_NAME"), out("resultlen", Int)},
		Go:     "getName(&comms, comm, comm_name, resultlen)",
	},
	{
		Name:   "Comm_test_inter",
		Params: []Param{in("comm", Comm), out("flag", Logical)},
		Go:     "commTestInter(comm, flag)",
	},
	{
		Name:   "Comm_remote_size",
		Params: []Param{in("comm", Comm), out("size", Int)},
		Go:     "commRemoteSize(comm, size)",
	},
	{
		Name:   "Comm_remote_group",
		Params: []Param{in("comm", Comm), out("group", Group)},
		Go:     "commRemoteGroup(comm, group)",
	},
	{
		Name: "Intercomm_create",
		Params: []Param{
			in("local_comm", Comm), in("local_leader", Rank), in("peer_comm", Comm).unchecked(), in("remote_leader", Rank),
			in("tag", Tag), out("newintercomm", Comm),
		},
		Go: "intercommCreate(local_comm, local_leader, peer_comm, remote_leader, tag, newintercomm)",
	},
	{
		Name:   "Intercomm_merge",
		Params: []Param{in("intercomm", Comm), in("high", Logical), out("newintracomm", Comm)},
		Go:     "intercommMerge(intercomm, high, newintracomm)",
	},
	{
		Name:   "Type_set_name",
		Params: []Param{in("datatype", Datatype), in("type_name", String)},
		Go:     "setName(datatype, type_name)",
	},
	{
		Name:   "Type_get_name",
		Params: []Param{in("datatype", Datatype).unchecked(), out("type_name", String).room("MAX_OBJECT_NAME"), out("resultlen", Int)},
		Go:     "getName(&types, datatype, type_name, resultlen)",
	},

	// Attributes
	{
		Name: "Comm_create_keyval",
		Params: []Param{
			in("comm_copy_attr_fn", callback("MPI_Comm_copy_attr_function")),
			in("comm_delete_attr_fn", callback("MPI_Comm_delete_attr_function")), out("comm_keyval", Keyval),
			in("extra_state", Value),
		},
		Go: "createKeyval(base.Comm, comm_copy_attr_fn, comm_delete_attr_fn, comm_keyval, extra_state)",
	},
	{
		Name:   "Comm_free_keyval",
		Params: []Param{inout("comm_keyval", Keyval)},
		Go:     "freeKeyval(base.Comm, comm_keyval)",
	},
	{
		Name:   "Comm_set_attr",
		Params: []Param{in("comm", AnyComm), in("comm_keyval", Keyval), in("attribute_val", Value)},
		Go:     "setAttr(comm, comm_keyval, attribute_val)",
	},
	{
		Name:   "Comm_get_attr",
		Params: []Param{in("comm", AnyComm), in("comm_keyval", Keyval), out("attribute_val", Value), out("flag", Logical)},
		Go:     "commGetAttr(comm, comm_keyval, attribute_val, flag)",
	},
	{
		Name:   "Comm_delete_attr",
		Params: []Param{in("comm", AnyComm), in("comm_keyval", Keyval)},
		Go:     "deleteAttr(comm, comm_keyval)",
	},
	{
		Name: "Type_create_keyval",
		Params: []Param{
			in("type_copy_attr_fn", callback("MPI_Type_copy_attr_function")),
			in("type_delete_attr_fn", callback("MPI_Type_delete_attr_function")), out("type_keyval", Keyval),
			in("extra_state", Value),
		},
		Go: "createKeyval(base.Datatype, type_copy_attr_fn, type_delete_attr_fn, type_keyval, extra_state)",
	},
	{
		Name:   "Type_free_keyval",
		Params: []Param{inout("type_keyval", Keyval)},
		Go:     "freeKeyval(base.Datatype, type_keyval)",
	},
	{
		Name:   "Type_set_attr",
		Params: []Param{in("datatype", Datatype), in("type_keyval", Keyval), in("attribute_val", Value)},
		Go:     "setAttr(datatype, type_keyval, attribute_val)",
	},
	{
		Name:   "Type_get_attr",
		Params: []Param{in("datatype", Datatype), in("type_keyval", Keyval), out("attribute_val", Value), out("flag", Logical)},
		Go:     "getAttr(datatype, type_keyval, attribute_val, flag)",
	},
	{
		Name:   "Type_delete_attr",
		Params: []Param{in("datatype", Datatype), in("type_keyval", Keyval)},
		Go:     "deleteAttr(datatype, type_keyval)",
	},
}}
