package spec

var infoObjects = Chapter{Number: 10, Title: "Info objects", File: "info", Rows: []Function{
	{
		Name:   "Info_create",
		Params: []Param{out("info", Info)},
		Go:     "infoCreate(info)",
	},
	{
		Name:   "Info_create_env",
		Params: []Param{in("argc", Int), in("argv", opaque("char **")), out("info", Info)},
		Go:     "infoCreateEnv(info)",
	},
	{
		Name:   "Info_dup",
		Params: []Param{in("info", Info), out("newinfo", Info)},
		Go:     "infoDup(info, newinfo)",
	},
	{
		Name:   "Info_free",
		Params: []Param{inout("info", Info)},
		Go:     "infoFree(info)",
	},
	{
		Name:   "Info_set",
		Params: []Param{in("info", Info), in("key", String), in("value", String)},
		Go:     "infoSet(info, key, value)",
	},
	{
		Name:   "Info_delete",
		Params: []Param{in("info", Info), in("key", String)},
		Go:     "infoDelete(info, key)",
	},
	{
		Name: "Info_get_string",
		Params: []Param{
			in("info", Info), in("key", String), inout("buflen", Int), out("value", String).room("buflen").optional(),
			out("flag", Logical),
		},
		Go: "infoGetString(info, key, buflen, value, flag)",
	},
	{
		Name:   "Info_get_nkeys",
		Params: []Param{in("info", Info), out("nkeys", Int)},
		Go:     "infoGetNkeys(info, nkeys)",
	},
	{
		Name:   "Info_get_nthkey",
		Params: []Param{in("info", Info), in("n", Int), out("key", String).room("MAX_INFO_KEY")},
		Go:     "infoGetNthkey(info, n, key)",
	},
}}
