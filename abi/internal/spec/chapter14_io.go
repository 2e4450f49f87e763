package spec

import (
	"fmt"
	"slices"
)

// The kinds that only files have.
var (
	File = &Kind{Class: HandleClass, C: "MPI_File", Family: Files, Find: "files.get", Subject: "fileSubject"}
	// FileOrNull may also be MPI_FILE_NULL, whose error handler new files inherit.
	FileOrNull = &Kind{Class: HandleClass, C: "MPI_File", Family: Files, Find: "fileOrNull", Subject: "fileSubject"}
	AccessMode = &Kind{C: "int", Family: AccessModes}
	Whence     = &Kind{C: "int", Family: Whences}
)

// This chapter also has the error handlers of files.
var fileIO = Chapter{Number: 14, Title: "I/O", File: "io", Rows: append([]Function{
	{
		Name: "File_open",
		Params: []Param{
			in("comm", Comm).unchecked(), in("filename", String), in("amode", AccessMode), in("info", Hints).unchecked(), out("fh", File),
		},
		Go: "fileOpen(comm, filename, amode, info, fh)",
	},
	{
		Name:   "File_close",
		Params: []Param{inout("fh", File)},
		Go:     "fileClose(fh)",
	},
	{
		Name:   "File_delete",
		Params: []Param{in("filename", String), in("info", Hints).unchecked()},
		Go:     "fileDelete(filename, info)",
	},
	{
		Name:   "File_sync",
		Params: []Param{in("fh", File)},
		Go:     "fileSync(fh)",
	},
	{
		Name:   "File_preallocate",
		Params: []Param{in("fh", File), in("size", Offset)},
		Go:     "filePreallocate(fh, size)",
	},
	{
		Name:   "File_set_size",
		Params: []Param{in("fh", File), in("size", Offset)},
		Go:     "fileSetSize(fh, size)",
	},
	{
		Name:   "File_get_size",
		Params: []Param{in("fh", File), out("size", Offset)},
		Go:     "fileGetSize(fh, size)",
	},
	{
		Name:   "File_get_amode",
		Params: []Param{in("fh", File), out("amode", AccessMode)},
		Go:     "fileGetAmode(fh, amode)",
	},
	{
		Name:   "File_get_group",
		Params: []Param{in("fh", File), out("group", Group)},
		Go:     "fileGetGroup(fh, group)",
	},
	{
		Name:   "File_set_info",
		Params: []Param{in("fh", File), in("info", Hints)},
		Go:     "fileSetInfo(fh, info)",
	},
	{
		Name:   "File_get_info",
		Params: []Param{in("fh", File), out("info_used", Info)},
		Go:     "fileGetInfo(fh, info_used)",
	},
	{
		Name:   "File_set_atomicity",
		Params: []Param{in("fh", File), in("flag", Logical)},
		Go:     "fileSetAtomicity(fh, flag)",
	},
	{
		Name:   "File_get_atomicity",
		Params: []Param{in("fh", File), out("flag", Logical)},
		Go:     "fileGetAtomicity(fh, flag)",
	},
	{
		Name: "File_set_view",
		Params: []Param{
			in("fh", File), in("disp", Offset), in("etype", Datatype).unchecked(), in("filetype", Datatype).unchecked(),
			in("datarep", String), in("info", Hints),
		},
		Go: "fileSetView(fh, disp, etype, filetype, datarep, info)",
	},
	{
		Name: "File_get_view",
		Params: []Param{
			in("fh", File), out("disp", Offset), out("etype", Datatype), out("filetype", Datatype),
			out("datarep", String).room("MAX_DATAREP_STRING"),
		},
		Go: "fileGetView(fh, disp, etype, filetype, datarep)",
	},
	{
		Name: "File_get_type_extent", Large: true,
		Params: []Param{in("fh", File), in("datatype", Datatype), out("extent", Bytes)},
		Go:     "fileGetTypeExtent(fh, datatype, extent)",
	},
	{
		Name:   "File_seek",
		Params: []Param{in("fh", File), in("offset", Offset), in("whence", Whence)},
		Go:     "fileSeek(fh, offset, whence)",
	},
	{
		Name:   "File_seek_shared",
		Params: []Param{in("fh", File), in("offset", Offset), in("whence", Whence)},
		Go:     "fileSeekShared(fh, offset, whence)",
	},
	{
		Name:   "File_get_position",
		Params: []Param{in("fh", File), out("offset", Offset)},
		Go:     "fileGetPosition(fh, offset)",
	},
	{
		Name:   "File_get_position_shared",
		Params: []Param{in("fh", File), out("offset", Offset)},
		Go:     "fileGetPositionShared(fh, offset)",
	},
	{
		Name:   "File_get_byte_offset",
		Params: []Param{in("fh", File), in("offset", Offset), out("disp", Offset)},
		Go:     "fileGetByteOffset(fh, offset, disp)",
	},
	{
		Name:   "File_create_errhandler",
		Params: []Param{in("file_errhandler_fn", callback("MPI_File_errhandler_function")), out("errhandler", Errhandler)},
		Go:     "createErrhandler(base.File, file_errhandler_fn, errhandler)",
	},
	{
		Name:   "File_set_errhandler",
		Params: []Param{in("file", FileOrNull), in("errhandler", Errhandler)},
		Go:     "setErrhandler(file, errhandler)",
	},
	{
		Name:   "File_get_errhandler",
		Params: []Param{in("file", FileOrNull), out("errhandler", Errhandler)},
		Go:     "getErrhandler(file, errhandler)",
	},
	{
		Name:   "File_call_errhandler",
		Params: []Param{in("fh", FileOrNull), in("errorcode", ErrorCode)},
		Go:     "callErrhandler(fh, errorcode)",
	},
	{
		Name: "Register_datarep", Large: true,
		Params: []Param{
			in("datarep", String), in("read_conversion_fn", countingCallback("MPI_Datarep_conversion_function")),
			in("write_conversion_fn", countingCallback("MPI_Datarep_conversion_function")),
			in("dtype_file_extent_fn", callback("MPI_Datarep_extent_function")), in("extra_state", Value),
		},
		Go: "registerDatarep(datarep, read_conversion_fn, write_conversion_fn, dtype_file_extent_fn, extra_state, wide)",
	},
}, slices.Concat(accesses("read", Out, "file.Reading"), accesses("write", In, "file.Writing"))...)}

// accesses returns every function that reads, or every one that writes.
func accesses(verb string, buffer Direction, direction string) (rows []Function) {
	for _, a := range []struct {
		suffix, pointer string
		collective      bool
	}{
		{"", "Individual", false}, {"_all", "Individual", true},
		{"_at", "Explicit", false}, {"_at_all", "Explicit", true},
		{"_shared", "Shared", false}, {"_ordered", "Shared", true},
	} {
		kind := fmt.Sprintf("file.Kind{Direction: %s, Pointer: file.%s, Collective: %t}", direction, a.pointer, a.collective)
		fh, buf := in("fh", File), Param{Name: "buf", Kind: Buffer, Direction: buffer}
		params, offset := []Param{fh}, "0"
		if a.pointer == "Explicit" {
			params, offset = append(params, in("offset", Offset)), "offset"
		}
		params = append(params, buf, in("count", Count), in("datatype", Datatype))
		call := func(function, result string) string {
			return fmt.Sprintf("%s(fh, %s, %s, data{buf, count, datatype}%s)", function, kind, offset, result)
		}
		with := func(last Param) []Param { return slices.Concat(params, []Param{last}) }
		name, status := verb+a.suffix, out("status", Status).optional()

		rows = append(rows, Function{Name: "File_" + name, Large: true, Params: with(status), Go: call("fileAccess", ", status")})
		if a.suffix != "_ordered" {
			rows = append(rows, Function{Name: "File_i" + name, Large: true, Params: with(out("request", Request)), Go: call("fileBegin", ", request")})
		}
		if a.collective {
			rows = append(rows,
				Function{Name: "File_" + name + "_begin", Large: true, Params: params, Go: call("fileBeginSplit", "")},
				Function{Name: "File_" + name + "_end", Params: []Param{fh, buf, status}, Go: "fileEndSplit(fh, " + kind + ", status)"})
		}
	}
	return rows
}
