package spec

// plainExtent spares a call of Go to programs that ask with each message, as mpi4py does.
const plainExtent = "if (lb && extent && gomca_plain_size(datatype)) return *lb = 0, *extent = gomca_plain_size(datatype), MPI_SUCCESS;"

var datatypes = Chapter{Number: 5, Title: "Datatypes", File: "datatypes", Rows: []Function{
	{
		Name: "Aint_add", Result: Aint,
		Params: []Param{in("base", Aint), in("disp", Aint)},
		Body:   "return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);",
	},
	{
		Name: "Aint_diff", Result: Aint,
		Params: []Param{in("addr1", Aint), in("addr2", Aint)},
		Body:   "return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);",
	},
	{
		Name:     "Get_address",
		Params:   []Param{in("location", Buffer), out("address", Aint)},
		Go:       "getAddress(location, address)",
		Shortcut: "if (address) return *address = (MPI_Aint)location, MPI_SUCCESS;",
	},
	{
		Name: "Get_elements", Large: true,
		Params: []Param{in("status", Status), in("datatype", Datatype), out("count", Count)},
		Go:     "getElements(status, datatype, count)",
	},
	{
		Name: "Type_contiguous", Large: true,
		Params: []Param{in("count", Count), in("oldtype", Datatype), out("newtype", Datatype)},
		Go:     "typeContiguous(count, oldtype, newtype, wide)",
	},
	{
		Name: "Type_vector", Large: true,
		Params: []Param{
			in("count", Count), in("blocklength", Count), in("stride", Count), in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeVector(datatype.Vector, count, blocklength, stride, oldtype, newtype, wide)",
	},
	{
		Name: "Type_create_hvector", Large: true,
		Params: []Param{
			in("count", Count), in("blocklength", Count), in("stride", Bytes), in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeVector(datatype.Hvector, count, blocklength, stride, oldtype, newtype, wide)",
	},
	{
		Name: "Type_indexed", Large: true,
		Params: []Param{
			in("count", Count), in("array_of_blocklengths", Count).array("count"),
			in("array_of_displacements", Count).array("count"), in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeIndexed(datatype.Indexed, count, array_of_blocklengths, array_of_displacements, oldtype, newtype, wide)",
	},
	{
		Name: "Type_create_hindexed", Large: true,
		Params: []Param{
			in("count", Count), in("array_of_blocklengths", Count).array("count"),
			in("array_of_displacements", Bytes).array("count"), in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeIndexed(datatype.Hindexed, count, array_of_blocklengths, array_of_displacements, oldtype, newtype, wide)",
	},
	{
		Name: "Type_create_indexed_block", Large: true,
		Params: []Param{
			in("count", Count), in("blocklength", Count), in("array_of_displacements", Count).array("count"),
			in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeCreateIndexedBlock(datatype.IndexedBlock, count, blocklength, array_of_displacements, oldtype, newtype, wide)",
	},
	{
		Name: "Type_create_hindexed_block", Large: true,
		Params: []Param{
			in("count", Count), in("blocklength", Count), in("array_of_displacements", Bytes).array("count"),
			in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeCreateIndexedBlock(datatype.HindexedBlock, count, blocklength, array_of_displacements, oldtype, newtype, wide)",
	},
	{
		Name: "Type_create_struct", Large: true,
		Params: []Param{
			in("count", Count), in("array_of_blocklengths", Count).array("count"),
			in("array_of_displacements", Bytes).array("count"), in("array_of_types", Datatype).array("count"),
			out("newtype", Datatype),
		},
		Go: "typeCreateStruct(count, array_of_blocklengths, array_of_displacements, array_of_types, newtype, wide)",
	},
	{
		Name: "Type_create_subarray", Large: true,
		Params: []Param{
			in("ndims", Int), in("array_of_sizes", Count).array("ndims"), in("array_of_subsizes", Count).array("ndims"),
			in("array_of_starts", Count).array("ndims"), in("order", Order), in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeCreateSubarray(ndims, array_of_sizes, array_of_subsizes, array_of_starts, order, oldtype, newtype, wide)",
	},
	{
		Name: "Type_create_darray", Large: true,
		Params: []Param{
			in("size", Int), in("rank", Rank), in("ndims", Int), in("array_of_gsizes", Count).array("ndims"),
			in("array_of_distribs", Distribution).array("ndims"), in("array_of_dargs", BlockSize).array("ndims"),
			in("array_of_psizes", Int).array("ndims"), in("order", Order), in("oldtype", Datatype), out("newtype", Datatype),
		},
		Go: "typeCreateDarray(size, rank, ndims, array_of_gsizes, array_of_distribs, array_of_dargs, array_of_psizes, order, oldtype, newtype, wide)",
	},
	{
		Name: "Type_create_resized", Large: true,
		Params: []Param{in("oldtype", Datatype), in("lb", Bytes), in("extent", Bytes), out("newtype", Datatype)},
		Go:     "typeCreateResized(oldtype, lb, extent, newtype, wide)",
	},
	{
		Name:   "Type_get_value_index",
		Params: []Param{in("value_type", Datatype), in("index_type", Datatype), out("pair_type", Datatype)},
		Go:     "typeGetValueIndex(value_type, index_type, pair_type)",
	},
	{
		Name:   "Type_dup",
		Params: []Param{in("oldtype", Datatype), out("newtype", Datatype)},
		Go:     "typeDup(oldtype, newtype)",
	},
	{
		Name:   "Type_commit",
		Params: []Param{inout("datatype", Datatype)},
		Go:     "typeCommit(datatype)",
	},
	{
		Name:   "Type_free",
		Params: []Param{inout("datatype", Datatype)},
		Go:     "typeFree(datatype)",
	},
	{
		Name: "Type_size", Large: true,
		Params:   []Param{in("datatype", Datatype), out("size", Count)},
		Go:       "typeSize(datatype, size)",
		Shortcut: "if (size && gomca_plain_size(datatype)) return *size = gomca_plain_size(datatype), MPI_SUCCESS;",
	},
	{
		Name: "Type_get_extent", Large: true,
		Params:   []Param{in("datatype", Datatype), out("lb", Bytes), out("extent", Bytes)},
		Go:       "typeGetExtent((*datatype.Type).Extent, datatype, lb, extent)",
		Shortcut: plainExtent,
	},
	{
		Name: "Type_get_true_extent", Large: true,
		Params: []Param{in("datatype", Datatype), out("true_lb", Bytes), out("true_extent", Bytes)},
		Go:     "typeGetExtent((*datatype.Type).TrueExtent, datatype, true_lb, true_extent)",
	},
	{
		Name: "Type_get_envelope",
		Params: []Param{
			in("datatype", Datatype), out("num_integers", Count), out("num_addresses", Count), out("num_datatypes", Count),
			out("combiner", Combiner),
		},
		Go: "typeGetEnvelope(datatype, num_integers, num_addresses, number{}, num_datatypes, combiner)",
	},
	{
		Name: "Type_get_envelope_c",
		Params: []Param{
			in("datatype", Datatype), out("num_integers", LargeCount), out("num_addresses", LargeCount),
			out("num_large_counts", LargeCount), out("num_datatypes", LargeCount), out("combiner", Combiner),
		},
		Go: "typeGetEnvelope(datatype, num_integers, num_addresses, num_large_counts, num_datatypes, combiner)",
	},
	{
		Name: "Type_get_contents",
		Params: []Param{
			in("datatype", Datatype), in("max_integers", Int), in("max_addresses", Int), in("max_datatypes", Int),
			out("array_of_integers", Int).array("max_integers"), out("array_of_addresses", Aint).array("max_addresses"),
			out("array_of_datatypes", Datatype).array("max_datatypes"),
		},
		Go: "typeGetContents(datatype, max_integers, max_addresses, 0, max_datatypes, array_of_integers, array_of_addresses, list{}, array_of_datatypes)",
	},
	{
		Name: "Type_get_contents_c",
		Params: []Param{
			in("datatype", Datatype), in("max_integers", LargeCount), in("max_addresses", LargeCount),
			in("max_large_counts", LargeCount), in("max_datatypes", LargeCount),
			out("array_of_integers", Int).array("max_integers"), out("array_of_addresses", Aint).array("max_addresses"),
			out("array_of_large_counts", LargeCount).array("max_large_counts"),
			out("array_of_datatypes", Datatype).array("max_datatypes"),
		},
		Go: "typeGetContents(datatype, max_integers, max_addresses, max_large_counts, max_datatypes, array_of_integers, array_of_addresses, array_of_large_counts, array_of_datatypes)",
	},
	{
		Name: "Pack", Large: true,
		Params: []Param{
			in("inbuf", Buffer), in("incount", Count), in("datatype", Datatype), out("outbuf", Buffer), in("outsize", Count),
			inout("position", Count), in("comm", Comm),
		},
		Go: "pack(data{inbuf, incount, datatype}, outbuf, outsize, position)",
	},
	{
		Name: "Unpack", Large: true,
		Params: []Param{
			in("inbuf", Buffer), in("insize", Count), inout("position", Count), out("outbuf", Buffer), in("outcount", Count),
			in("datatype", Datatype), in("comm", Comm),
		},
		Go: "unpack(inbuf, insize, position, data{outbuf, outcount, datatype})",
	},
	{
		Name: "Pack_size", Large: true,
		Params: []Param{in("incount", Count), in("datatype", Datatype), in("comm", Comm), out("size", Count)},
		Go:     "packSize(incount, datatype, size)",
	},
	{
		Name: "Pack_external", Large: true,
		Params: []Param{
			in("datarep", String), in("inbuf", Buffer), in("incount", Count), in("datatype", Datatype), out("outbuf", Buffer),
			in("outsize", Bytes), inout("position", Bytes),
		},
		Go: "packExternal(datarep, data{inbuf, incount, datatype}, outbuf, outsize, position)",
	},
	{
		Name: "Unpack_external", Large: true,
		Params: []Param{
			in("datarep", String), in("inbuf", Buffer), in("insize", Bytes), inout("position", Bytes), out("outbuf", Buffer),
			in("outcount", Count), in("datatype", Datatype),
		},
		Go: "unpackExternal(datarep, inbuf, insize, position, data{outbuf, outcount, datatype})",
	},
	{
		Name: "Pack_external_size", Large: true,
		Params: []Param{in("datarep", String), in("incount", Count), in("datatype", Datatype), out("size", Bytes)},
		Go:     "packExternalSize(datarep, incount, datatype, size)",
	},
}}
