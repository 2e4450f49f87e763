package spec

var external = Chapter{Number: 13, Title: "Generalized requests", File: "external", Rows: []Function{
	{
		Name: "Grequest_start",
		Params: []Param{
			in("query_fn", callback("MPI_Grequest_query_function")), in("free_fn", callback("MPI_Grequest_free_function")),
			in("cancel_fn", callback("MPI_Grequest_cancel_function")), in("extra_state", Value), out("request", Request),
		},
		Go: "grequestStart(query_fn, free_fn, cancel_fn, extra_state, request)",
	},
	{
		Name:   "Grequest_complete",
		Params: []Param{in("request", Request).unchecked()},
		Go:     "grequestComplete(request)",
	},
	{
		Name:   "Status_set_source",
		Params: []Param{inout("status", Status), in("source", Rank)},
		Go:     "statusSet(sourceField, status, source)",
	},
	{
		Name:   "Status_set_tag",
		Params: []Param{inout("status", Status), in("tag", Tag)},
		Go:     "statusSet(tagField, status, tag)",
	},
	{
		Name:   "Status_set_error",
		Params: []Param{inout("status", Status), in("error", ErrorCode)},
		Go:     "statusSet(errorField, status, error)",
	},
	{
		Name:   "Status_set_cancelled",
		Params: []Param{inout("status", Status), in("flag", Logical)},
		Go:     "statusSetCancelled(status, flag)",
	},
	{
		Name: "Status_set_elements", Large: true,
		Params: []Param{inout("status", Status), in("datatype", Datatype), in("count", Count)},
		Go:     "statusSetElements(status, datatype, count)",
	},
}}
