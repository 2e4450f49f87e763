package spec

var pointToPoint = Chapter{Number: 3, Title: "Point-to-point communication", File: "pointtopoint", Rows: []Function{
	{
		Name: "Send", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
		},
		Go:  "send(pml.Send, data{buf, count, datatype}, dest, tag, comm)",
		Try: "trySend(data{buf, count, datatype}, dest, tag, comm)",
	},
	{
		Name: "Ssend", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
		},
		Go: "send(pml.SendSync, data{buf, count, datatype}, dest, tag, comm)",
	},
	{
		Name: "Rsend", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
		},
		Go:  "send(pml.SendReady, data{buf, count, datatype}, dest, tag, comm)",
		Try: "trySend(data{buf, count, datatype}, dest, tag, comm)",
	},
	{
		Name: "Bsend", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
		},
		Go: "send(pml.SendBuffered, data{buf, count, datatype}, dest, tag, comm)",
	},
	{
		Name: "Recv", Large: true,
		Params: []Param{
			out("buf", Buffer), in("count", Count), in("datatype", Datatype), in("source", Rank), in("tag", ReceiveTag),
			in("comm", Comm), out("status", Status).optional(),
		},
		Go:  "recv(data{buf, count, datatype}, source, tag, comm, status)",
		Try: "tryRecv(data{buf, count, datatype}, source, tag, comm, status)",
	},
	{
		Name: "Isend", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go:  "begin(pml.Send, data{buf, count, datatype}, dest, tag, comm, request)",
		Try: "tryIsend(data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Issend", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go: "begin(pml.SendSync, data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Irsend", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go:  "begin(pml.SendReady, data{buf, count, datatype}, dest, tag, comm, request)",
		Try: "tryIsend(data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Ibsend", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go: "begin(pml.SendBuffered, data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Irecv", Large: true,
		Params: []Param{
			out("buf", Buffer), in("count", Count), in("datatype", Datatype), in("source", Rank), in("tag", ReceiveTag),
			in("comm", Comm), out("request", Request),
		},
		Go:  "begin(pml.Recv, data{buf, count, datatype}, source, tag, comm, request)",
		Try: "tryIrecv(data{buf, count, datatype}, source, tag, comm, request)",
	},
	{
		Name: "Send_init", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go: "prepare(pml.Send, data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Ssend_init", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go: "prepare(pml.SendSync, data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Rsend_init", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go: "prepare(pml.SendReady, data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Bsend_init", Large: true,
		Params: []Param{
			in("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("tag", Tag), in("comm", Comm),
			out("request", Request),
		},
		Go: "prepare(pml.SendBuffered, data{buf, count, datatype}, dest, tag, comm, request)",
	},
	{
		Name: "Recv_init", Large: true,
		Params: []Param{
			out("buf", Buffer), in("count", Count), in("datatype", Datatype), in("source", Rank), in("tag", ReceiveTag),
			in("comm", Comm), out("request", Request),
		},
		Go: "prepare(pml.Recv, data{buf, count, datatype}, source, tag, comm, request)",
	},
	{
		Name: "Sendrecv", Large: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), in("dest", Rank), in("sendtag", Tag),
			out("recvbuf", Buffer), in("recvcount", Count), in("recvtype", Datatype), in("source", Rank),
			in("recvtag", ReceiveTag), in("comm", Comm), out("status", Status).optional(),
		},
		Go:  "sendrecv(data{sendbuf, sendcount, sendtype}, dest, sendtag, data{recvbuf, recvcount, recvtype}, source, recvtag, comm, status)",
		Try: "trySendrecv(data{sendbuf, sendcount, sendtype}, &dest, sendtag, data{recvbuf, recvcount, recvtype}, source, recvtag, comm, status)",
	},
	{
		Name: "Isendrecv", Large: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), in("dest", Rank), in("sendtag", Tag),
			out("recvbuf", Buffer), in("recvcount", Count), in("recvtype", Datatype), in("source", Rank),
			in("recvtag", ReceiveTag), in("comm", Comm), out("request", Request),
		},
		Go: "isendrecv(data{sendbuf, sendcount, sendtype}, dest, sendtag, data{recvbuf, recvcount, recvtype}, source, recvtag, comm, request)",
	},
	{
		Name: "Sendrecv_replace", Large: true,
		Params: []Param{
			inout("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("sendtag", Tag),
			in("source", Rank), in("recvtag", ReceiveTag), in("comm", Comm), out("status", Status).optional(),
		},
		Go:  "sendrecvReplace(data{buf, count, datatype}, dest, sendtag, source, recvtag, comm, status)",
		Try: "trySendrecv(data{buf, count, datatype}, &dest, sendtag, data{buf, count, datatype}, source, recvtag, comm, status)",
	},
	{
		Name: "Isendrecv_replace", Large: true,
		Params: []Param{
			inout("buf", Buffer), in("count", Count), in("datatype", Datatype), in("dest", Rank), in("sendtag", Tag),
			in("source", Rank), in("recvtag", ReceiveTag), in("comm", Comm), out("request", Request),
		},
		Go: "isendrecvReplace(data{buf, count, datatype}, dest, sendtag, source, recvtag, comm, request)",
	},
	{
		Name:   "Probe",
		Params: []Param{in("source", Rank), in("tag", ReceiveTag), in("comm", Comm), out("status", Status).optional()},
		Go:     "probe(pml.Probe, source, tag, comm, nil, status)",
		Try:    "tryProbe(source, tag, comm, status)",
	},
	{
		Name: "Iprobe",
		Params: []Param{
			in("source", Rank), in("tag", ReceiveTag), in("comm", Comm), out("flag", Logical), out("status", Status).optional(),
		},
		Go:  "probe(pml.TryProbe, source, tag, comm, flag, status)",
		Try: "tryIprobe(source, tag, comm, flag, status)",
	},
	{
		Name: "Mprobe",
		Params: []Param{
			in("source", Rank), in("tag", ReceiveTag), in("comm", Comm), out("message", Message), out("status", Status).optional(),
		},
		Go: "claim(pml.Claim, source, tag, comm, nil, message, status)",
	},
	{
		Name: "Improbe",
		Params: []Param{
			in("source", Rank), in("tag", ReceiveTag), in("comm", Comm), out("flag", Logical), out("message", Message),
			out("status", Status).optional(),
		},
		Go: "claim(pml.TryClaim, source, tag, comm, flag, message, status)",
	},
	{
		Name: "Mrecv", Large: true,
		Params: []Param{
			out("buf", Buffer), in("count", Count), in("datatype", Datatype), inout("message", Message),
			out("status", Status).optional(),
		},
		Go: "mrecv(data{buf, count, datatype}, message, status)",
	},
	{
		Name: "Imrecv", Large: true,
		Params: []Param{
			out("buf", Buffer), in("count", Count), in("datatype", Datatype), inout("message", Message), out("request", Request),
		},
		Go: "imrecv(data{buf, count, datatype}, message, request)",
	},

	// Buffers for buffered sends
	{
		Name: "Buffer_attach", Large: true,
		Params: []Param{in("buffer", Memory), in("size", Count)},
		Go:     "attach(&processRoom, buffer, size)",
	},
	{
		Name: "Buffer_detach", Large: true,
		Params: []Param{out("buffer_addr", Memory), out("size", Count)},
		Go:     "detach(&processRoom, buffer_addr, size)",
	},
	{
		Name: "Buffer_flush",
		Go:   "flush(&processRoom, nil)",
	},
	{
		Name:   "Buffer_iflush",
		Params: []Param{out("request", Request)},
		Go:     "flush(&processRoom, request)",
	},
	{
		Name: "Comm_attach_buffer", Large: true,
		Params: []Param{in("comm", Comm), in("buffer", Memory), in("size", Count)},
		Go:     "attach(comm, buffer, size)",
	},
	{
		Name: "Comm_detach_buffer", Large: true,
		Params: []Param{in("comm", Comm), out("buffer_addr", Memory), out("size", Count)},
		Go:     "detach(comm, buffer_addr, size)",
	},
	{
		Name:   "Comm_flush_buffer",
		Params: []Param{in("comm", Comm)},
		Go:     "flush(comm, nil)",
	},
	{
		Name:   "Comm_iflush_buffer",
		Params: []Param{in("comm", Comm), out("request", Request)},
		Go:     "flush(comm, request)",
	},
	{
		Name: "Session_attach_buffer", Large: true,
		Params: []Param{in("session", Session), in("buffer", Memory), in("size", Count)},
		Go:     "attach(session, buffer, size)",
	},
	{
		Name: "Session_detach_buffer", Large: true,
		Params: []Param{in("session", Session), out("buffer_addr", Memory), out("size", Count)},
		Go:     "detach(session, buffer_addr, size)",
	},
	{
		Name:   "Session_flush_buffer",
		Params: []Param{in("session", Session)},
		Go:     "flush(session, nil)",
	},
	{
		Name:   "Session_iflush_buffer",
		Params: []Param{in("session", Session), out("request", Request)},
		Go:     "flush(session, request)",
	},

	// Requests and statuses
	{
		Name:     "Wait",
		Params:   []Param{inout("request", Request), out("status", Status).optional()},
		Go:       "wait(request, status)",
		Try:      "tryWait(request, status)",
		Shortcut: "if (gomca_end_sent(request, status)) return MPI_SUCCESS;",
	},
	{
		Name:   "Test",
		Params: []Param{inout("request", Request), out("flag", Logical), out("status", Status).optional()},
		Go:     "test(request, flag, status)",
		Try:    "tryTest(request, flag, status)",
	},
	{
		Name: "Waitall",
		Params: []Param{
			in("count", Int), inout("array_of_requests", Request).array("count"), out("array_of_statuses", Status).array("count"),
		},
		Go:  "waitall(requestList{count, array_of_requests}, array_of_statuses)",
		Try: "tryWaitall(requestList{count, array_of_requests}, array_of_statuses)",
	},
	{
		Name: "Testall",
		Params: []Param{
			in("count", Int), inout("array_of_requests", Request).array("count"), out("flag", Logical),
			out("array_of_statuses", Status).array("count"),
		},
		Go:  "testall(taking, requestList{count, array_of_requests}, flag, array_of_statuses)",
		Try: "tryTestall(requestList{count, array_of_requests}, flag, array_of_statuses)",
	},
	{
		Name: "Waitany",
		Params: []Param{
			in("count", Int), inout("array_of_requests", Request).array("count"), out("index", Index),
			out("status", Status).optional(),
		},
		Go:  "findAny(waiting, requestList{count, array_of_requests}, index, nil, status)",
		Try: "tryWaitany(requestList{count, array_of_requests}, index, status)",
	},
	{
		Name: "Testany",
		Params: []Param{
			in("count", Int), inout("array_of_requests", Request).array("count"), out("index", Index), out("flag", Logical),
			out("status", Status).optional(),
		},
		Go:  "findAny(taking, requestList{count, array_of_requests}, index, flag, status)",
		Try: "tryTestany(requestList{count, array_of_requests}, index, flag, status)",
	},
	{
		Name: "Waitsome",
		Params: []Param{
			in("incount", Int), inout("array_of_requests", Request).array("incount"), out("outcount", Int),
			out("array_of_indices", Index).array("incount"), out("array_of_statuses", Status).array("incount"),
		},
		Go: "findSome(waiting, requestList{incount, array_of_requests}, outcount, array_of_indices, array_of_statuses)",
	},
	{
		Name: "Testsome",
		Params: []Param{
			in("incount", Int), inout("array_of_requests", Request).array("incount"), out("outcount", Int),
			out("array_of_indices", Index).array("incount"), out("array_of_statuses", Status).array("incount"),
		},
		Go: "findSome(taking, requestList{incount, array_of_requests}, outcount, array_of_indices, array_of_statuses)",
	},
	{
		Name:   "Request_get_status",
		Params: []Param{in("request", Request).unchecked(), out("flag", Logical), out("status", Status).optional()},
		Go:     "requestGetStatus(request, flag, status)",
	},
	{
		Name: "Request_get_status_all",
		Params: []Param{
			in("count", Int), in("array_of_requests", Request).array("count"), out("flag", Logical),
			out("array_of_statuses", Status).array("count"),
		},
		Go: "testall(peeking, requestList{count, array_of_requests}, flag, array_of_statuses)",
	},
	{
		Name: "Request_get_status_any",
		Params: []Param{
			in("count", Int), in("array_of_requests", Request).array("count"), out("index", Index), out("flag", Logical),
			out("status", Status).optional(),
		},
		Go: "findAny(peeking, requestList{count, array_of_requests}, index, flag, status)",
	},
	{
		Name: "Request_get_status_some",
		Params: []Param{
			in("incount", Int), in("array_of_requests", Request).array("incount"), out("outcount", Int),
			out("array_of_indices", Index).array("incount"), out("array_of_statuses", Status).array("incount"),
		},
		Go: "findSome(peeking, requestList{incount, array_of_requests}, outcount, array_of_indices, array_of_statuses)",
	},
	{
		Name:   "Start",
		Params: []Param{inout("request", Request)},
		Go:     "start(request)",
		Try:    "tryStart(request)",
	},
	{
		Name:   "Startall",
		Params: []Param{in("count", Int), inout("array_of_requests", Request).array("count")},
		Go:     "startall(requestList{count, array_of_requests})",
	},
	{
		Name:   "Cancel",
		Params: []Param{inout("request", Request)},
		Go:     "cancel(request)",
	},
	{
		Name:   "Request_free",
		Params: []Param{inout("request", Request)},
		Go:     "requestFree(request)",
	},
	{
		Name: "Get_count", Large: true,
		Params: []Param{in("status", Status), in("datatype", Datatype), out("count", Count)},
		Go:     "getCount(status, datatype, count)",
		Try:    "tryGetCount(status, datatype, count)",
	},
	{
		Name:   "Test_cancelled",
		Params: []Param{in("status", Status), out("flag", Logical)},
		Go:     "testCancelled(status, flag)",
	},
	{
		Name:   "Status_get_source",
		Params: []Param{in("status", Status), out("source", Rank)},
		Go:     "statusGet(sourceField, status, source)",
	},
	{
		Name:   "Status_get_tag",
		Params: []Param{in("status", Status), out("tag", Tag)},
		Go:     "statusGet(tagField, status, tag)",
	},
	{
		Name:   "Status_get_error",
		Params: []Param{in("status", Status), out("error", ErrorCode)},
		Go:     "statusGet(errorField, status, error)",
	},
}}
