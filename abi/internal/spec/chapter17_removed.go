package spec

var removed = Chapter{Number: 17, Title: "Removed functions, kept for old programs", File: "removed", Rows: []Function{
	{
		Name:   "Address",
		Params: []Param{in("location", Buffer), out("address", Aint)},
		Go:     "getAddress(location, address)",
	},
	{
		Name:   "Errhandler_create",
		Params: []Param{in("handler_fn", callback("MPI_Comm_errhandler_function")), out("errhandler", Errhandler)},
		Go:     "createErrhandler(base.Comm, handler_fn, errhandler)",
	},
	{
		Name:   "Errhandler_set",
		Params: []Param{in("comm", AnyComm), in("errhandler", Errhandler)},
		Go:     "setErrhandler(comm, errhandler)",
	},
	{
		Name:   "Errhandler_get",
		Params: []Param{in("comm", AnyComm), out("errhandler", Errhandler)},
		Go:     "getErrhandler(comm, errhandler)",
	},
	{
		Name: "Type_hvector",
		Params: []Param{
			in("count", Count), in("blocklength", Count), in("stride", Bytes), in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeVector(datatype.Hvector, count, blocklength, stride, oldtype, newtype, wide)",
	},
	{
		Name: "Type_hindexed",
		Params: []Param{
			in("count", Count), in("array_of_blocklengths", Count).array(""), in("array_of_displacements", Bytes).array(""),
			in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeIndexed(datatype.Hindexed, count, array_of_blocklengths, array_of_displacements, oldtype, newtype, wide)",
	},
	{
		Name: "Type_struct",
		Params: []Param{
			in("count", Count), in("array_of_blocklengths", Count).array(""), in("array_of_displacements", Bytes).array(""),
			in("array_of_types", Datatype).array(""), out("newtype", Datatype),
		},
		Go: "typeCreateStruct(count, array_of_blocklengths, array_of_displacements, array_of_types, newtype, wide)",
	},
	{
		Name:   "Type_extent",
		Params: []Param{in("datatype", Datatype), out("extent", Aint)},
		Go:     "typeExtent(datatype, extent)",
	},
	{
		Name:   "Type_lb",
		Params: []Param{in("datatype", Datatype), out("lb", Aint)},
		Go:     "typeLb(datatype, lb)",
	},
	{
		Name:   "Type_ub",
		Params: []Param{in("datatype", Datatype), out("ub", Aint)},
		Go:     "typeUb(datatype, ub)",
	},
}}
