package spec

// The kinds that only files have.
var (
	File       = &Kind{Class: HandleClass, C: "MPI_File", Family: Files}
	AccessMode = &Kind{C: "int", Family: AccessModes}
	Whence     = &Kind{C: "int", Family: Whences}
)

// This chapter also has the error handlers of files.
var fileIO = Chapter{Number: 14, Title: "I/O", File: "io", Rows: []Function{
	{
		Name:   "File_open",
		Params: []Param{in("comm", Comm), in("filename", String), in("amode", AccessMode), in("info", Hints), out("fh", File)},
	},
	{
		Name:   "File_close",
		Params: []Param{inout("fh", File)},
	},
	{
		Name:   "File_delete",
		Params: []Param{in("filename", String), in("info", Hints)},
	},
	{
		Name:   "File_sync",
		Params: []Param{in("fh", File)},
	},
	{
		Name:   "File_preallocate",
		Params: []Param{in("fh", File), in("size", Offset)},
	},
	{
		Name:   "File_set_size",
		Params: []Param{in("fh", File), in("size", Offset)},
	},
	{
		Name:   "File_get_size",
		Params: []Param{in("fh", File), out("size", Offset)},
	},
	{
		Name:   "File_get_amode",
		Params: []Param{in("fh", File), out("amode", AccessMode)},
	},
	{
		Name:   "File_get_group",
		Params: []Param{in("fh", File), out("group", Group)},
	},
	{
		Name:   "File_set_info",
		Params: []Param{in("fh", File), in("info", Hints)},
	},
	{
		Name:   "File_get_info",
		Params: []Param{in("fh", File), out("info_used", Info)},
	},
	{
		Name:   "File_set_atomicity",
		Params: []Param{in("fh", File), in("flag", Logical)},
	},
	{
		Name:   "File_get_atomicity",
		Params: []Param{in("fh", File), out("flag", Logical)},
	},
	{
		Name: "File_set_view",
		Params: []Param{
			in("fh", File), in("disp", Offset), in("etype", Datatype), in("filetype", Datatype), in("datarep", String),
			in("info", Hints),
		},
	},
	{
		Name: "File_get_view",
		Params: []Param{
			in("fh", File), out("disp", Offset), out("etype", Datatype), out("filetype", Datatype),
			out("datarep", String).room("MAX_DATAREP_STRING"),
		},
	},
	{
		Name: "File_get_type_extent", Large: true,
		Params: []Param{in("fh", File), in("datatype", Datatype), out("extent", Bytes)},
	},
	{
		Name:   "File_seek",
		Params: []Param{in("fh", File), in("offset", Offset), in("whence", Whence)},
	},
	{
		Name:   "File_seek_shared",
		Params: []Param{in("fh", File), in("offset", Offset), in("whence", Whence)},
	},
	{
		Name:   "File_get_position",
		Params: []Param{in("fh", File), out("offset", Offset)},
	},
	{
		Name:   "File_get_position_shared",
		Params: []Param{in("fh", File), out("offset", Offset)},
	},
	{
		Name:   "File_get_byte_offset",
		Params: []Param{in("fh", File), in("offset", Offset), out("disp", Offset)},
	},
	{
		Name: "File_read", Large: true,
		Params: []Param{
			in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_read_all", Large: true,
		Params: []Param{
			in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_read_shared", Large: true,
		Params: []Param{
			in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_read_ordered", Large: true,
		Params: []Param{
			in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_read_at", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), out("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("status", Status).optional(),
		},
	},
	{
		Name: "File_read_at_all", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), out("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("status", Status).optional(),
		},
	},
	{
		Name: "File_iread", Large: true,
		Params: []Param{in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype), out("request", Request)},
	},
	{
		Name: "File_iread_all", Large: true,
		Params: []Param{in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype), out("request", Request)},
	},
	{
		Name: "File_iread_shared", Large: true,
		Params: []Param{in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype), out("request", Request)},
	},
	{
		Name: "File_iread_at", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), out("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("request", Request),
		},
	},
	{
		Name: "File_iread_at_all", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), out("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("request", Request),
		},
	},
	{
		Name: "File_read_all_begin", Large: true,
		Params: []Param{in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype)},
	},
	{
		Name: "File_read_ordered_begin", Large: true,
		Params: []Param{in("fh", File), out("buf", Buffer), in("count", Count), in("datatype", Datatype)},
	},
	{
		Name: "File_read_at_all_begin", Large: true,
		Params: []Param{in("fh", File), in("offset", Offset), out("buf", Buffer), in("count", Count), in("datatype", Datatype)},
	},
	{
		Name:   "File_read_all_end",
		Params: []Param{in("fh", File), out("buf", Buffer), out("status", Status).optional()},
	},
	{
		Name:   "File_read_ordered_end",
		Params: []Param{in("fh", File), out("buf", Buffer), out("status", Status).optional()},
	},
	{
		Name:   "File_read_at_all_end",
		Params: []Param{in("fh", File), out("buf", Buffer), out("status", Status).optional()},
	},
	{
		Name: "File_write", Large: true,
		Params: []Param{
			in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_write_all", Large: true,
		Params: []Param{
			in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_write_shared", Large: true,
		Params: []Param{
			in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_write_ordered", Large: true,
		Params: []Param{
			in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype), out("status", Status).optional(),
		},
	},
	{
		Name: "File_write_at", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), in("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("status", Status).optional(),
		},
	},
	{
		Name: "File_write_at_all", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), in("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("status", Status).optional(),
		},
	},
	{
		Name: "File_iwrite", Large: true,
		Params: []Param{in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype), out("request", Request)},
	},
	{
		Name: "File_iwrite_all", Large: true,
		Params: []Param{in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype), out("request", Request)},
	},
	{
		Name: "File_iwrite_shared", Large: true,
		Params: []Param{in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype), out("request", Request)},
	},
	{
		Name: "File_iwrite_at", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), in("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("request", Request),
		},
	},
	{
		Name: "File_iwrite_at_all", Large: true,
		Params: []Param{
			in("fh", File), in("offset", Offset), in("buf", Buffer), in("count", Count), in("datatype", Datatype),
			out("request", Request),
		},
	},
	{
		Name: "File_write_all_begin", Large: true,
		Params: []Param{in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype)},
	},
	{
		Name: "File_write_ordered_begin", Large: true,
		Params: []Param{in("fh", File), in("buf", Buffer), in("count", Count), in("datatype", Datatype)},
	},
	{
		Name: "File_write_at_all_begin", Large: true,
		Params: []Param{in("fh", File), in("offset", Offset), in("buf", Buffer), in("count", Count), in("datatype", Datatype)},
	},
	{
		Name:   "File_write_all_end",
		Params: []Param{in("fh", File), in("buf", Buffer), out("status", Status).optional()},
	},
	{
		Name:   "File_write_ordered_end",
		Params: []Param{in("fh", File), in("buf", Buffer), out("status", Status).optional()},
	},
	{
		Name:   "File_write_at_all_end",
		Params: []Param{in("fh", File), in("buf", Buffer), out("status", Status).optional()},
	},
	{
		Name:   "File_create_errhandler",
		Params: []Param{in("file_errhandler_fn", callback("MPI_File_errhandler_function")), out("errhandler", Errhandler)},
	},
	{
		Name:   "File_set_errhandler",
		Params: []Param{in("file", File), in("errhandler", Errhandler)},
	},
	{
		Name:   "File_get_errhandler",
		Params: []Param{in("file", File), out("errhandler", Errhandler)},
	},
	{
		Name:   "File_call_errhandler",
		Params: []Param{in("fh", File), in("errorcode", ErrorCode)},
	},
	{
		Name: "Register_datarep", Large: true,
		Params: []Param{
			in("datarep", String), in("read_conversion_fn", countingCallback("MPI_Datarep_conversion_function")),
			in("write_conversion_fn", countingCallback("MPI_Datarep_conversion_function")),
			in("dtype_file_extent_fn", callback("MPI_Datarep_extent_function")), in("extra_state", Value),
		},
	},
}}
