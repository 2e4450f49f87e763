package spec

var partitioned = Chapter{Number: 4, Title: "Partitioned communication", File: "partitioned", Rows: []Function{
	{
		Name: "Psend_init", Large: true,
		Params: []Param{
			in("buf", Buffer), in("partitions", Int), in("count", Count), in("datatype", Datatype), in("dest", Rank),
			in("tag", Tag), in("comm", Comm), in("info", Hints), out("request", Request),
		},
		Go: "preparePartitioned(pml.Send, data{buf, count, datatype}, partitions, dest, tag, comm, request)",
	},
	{
		Name: "Precv_init", Large: true,
		Params: []Param{
			out("buf", Buffer), in("partitions", Int), in("count", Count), in("datatype", Datatype), in("dest", Rank),
			in("tag", ReceiveTag), in("comm", Comm), in("info", Hints), out("request", Request),
		},
		Go: "preparePartitioned(pml.Recv, data{buf, count, datatype}, partitions, dest, tag, comm, request)",
	},
	{
		Name:   "Pready",
		Params: []Param{in("partition", Int), in("request", Request)},
		Go:     "pready(partition, partition, request)",
		Try:    "tryPready(partition, request)",
	},
	{
		Name:   "Pready_range",
		Params: []Param{in("partition_low", Int), in("partition_high", Int), in("request", Request)},
		Go:     "pready(partition_low, partition_high, request)",
	},
	{
		Name:   "Pready_list",
		Params: []Param{in("length", Int), in("array_of_partitions", Int).array("length"), in("request", Request)},
		Go:     "preadyList(length, array_of_partitions, request)",
	},
	{
		Name:   "Parrived",
		Params: []Param{in("request", Request).unchecked(), in("partition", Int), out("flag", Logical)},
		Go:     "parrived(request, partition, flag)",
	},
}}
