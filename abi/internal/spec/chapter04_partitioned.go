package spec

var partitioned = Chapter{Number: 4, Title: "Partitioned communication", File: "partitioned", Rows: []Function{
	{
		Name: "Psend_init", Large: true,
		Params: []Param{
			in("buf", Buffer), in("partitions", Int), in("count", Count), in("datatype", Datatype), in("dest", Rank),
			in("tag", Tag), in("comm", Comm), in("info", Hints), out("request", Request),
		},
	},
	{
		Name: "Precv_init", Large: true,
		Params: []Param{
			out("buf", Buffer), in("partitions", Int), in("count", Count), in("datatype", Datatype), in("dest", Rank),
			in("tag", ReceiveTag), in("comm", Comm), in("info", Hints), out("request", Request),
		},
	},
	{
		Name:   "Pready",
		Params: []Param{in("partition", Int), in("request", Request)},
	},
	{
		Name:   "Pready_range",
		Params: []Param{in("partition_low", Int), in("partition_high", Int), in("request", Request)},
	},
	{
		Name:   "Pready_list",
		Params: []Param{in("length", Int), in("array_of_partitions", Int).array("length"), in("request", Request)},
	},
	{
		Name:   "Parrived",
		Params: []Param{in("request", Request), in("partition", Int), out("flag", Logical)},
	},
}}
