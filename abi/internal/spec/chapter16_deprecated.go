package spec

var deprecated = Chapter{Number: 16, Title: "Deprecated functions", File: "deprecated", Rows: []Function{
	{
		Name:   "Get_elements_x",
		Params: []Param{in("status", Status), in("datatype", Datatype), out("count", LargeCount)},
		Go:     "getElements(status, datatype, count)",
	},
	{
		Name:   "Status_set_elements_x",
		Params: []Param{inout("status", Status), in("datatype", Datatype), in("count", LargeCount)},
		Go:     "statusSetElements(status, datatype, count)",
	},
	{
		Name:   "Type_size_x",
		Params: []Param{in("datatype", Datatype), out("size", LargeCount)},
		Go:     "typeSize(datatype, size)",
	},
	{
		Name:     "Type_get_extent_x",
		Params:   []Param{in("datatype", Datatype), out("lb", LargeCount), out("extent", LargeCount)},
		Go:       "typeGetExtent((*datatype.Type).Extent, datatype, lb, extent)",
		Shortcut: plainExtent,
	},
	{
		Name:   "Type_get_true_extent_x",
		Params: []Param{in("datatype", Datatype), out("true_lb", LargeCount), out("true_extent", LargeCount)},
		Go:     "typeGetExtent((*datatype.Type).TrueExtent, datatype, true_lb, true_extent)",
	},
	{
		Name: "Keyval_create",
		Params: []Param{
			in("copy_fn", callback("MPI_Copy_function")), in("delete_fn", callback("MPI_Delete_function")), out("keyval", Keyval),
			in("extra_state", Value),
		},
		Go: "createKeyval(base.Comm, copy_fn, delete_fn, keyval, extra_state)",
	},
	{
		Name:   "Keyval_free",
		Params: []Param{inout("keyval", Keyval)},
		Go:     "freeKeyval(base.Comm, keyval)",
	},
	{
		Name:   "Attr_put",
		Params: []Param{in("comm", AnyComm), in("keyval", Keyval), in("attribute_val", Value)},
		Go:     "setAttr(comm, keyval, attribute_val)",
	},
	{
		Name:   "Attr_get",
		Params: []Param{in("comm", AnyComm), in("keyval", Keyval), out("attribute_val", Value), out("flag", Logical)},
		Go:     "commGetAttr(comm, keyval, attribute_val, flag)",
	},
	{
		Name:   "Attr_delete",
		Params: []Param{in("comm", AnyComm), in("keyval", Keyval)},
		Go:     "deleteAttr(comm, keyval)",
	},
	{
		Name: "Info_get",
		Params: []Param{
			in("info", Info), in("key", String), in("valuelen", Int), out("value", String).room("valuelen"), out("flag", Logical),
		},
		Go: "infoGet(info, key, valuelen, value, flag)",
	},
	{
		Name:   "Info_get_valuelen",
		Params: []Param{in("info", Info), in("key", String), out("valuelen", Int), out("flag", Logical)},
		Go:     "infoGetValuelen(info, key, valuelen, flag)",
	},
}}
