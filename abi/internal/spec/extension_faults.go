package spec

import "slices"

// faults is User-Level Failure Mitigation, which the standard does not have yet.
var faults = Chapter{Number: 21, Title: "Fault tolerance (mpi-ext.h)", File: "faults", Extension: true, Rows: []Function{
	{
		Name:   "Comm_revoke",
		Params: []Param{in("comm", Comm)},
		Go:     "commRevoke(comm)",
	},
	{
		Name:   "Comm_is_revoked",
		Params: []Param{in("comm", Comm), out("flag", Logical)},
		Go:     "commIsRevoked(comm, flag)",
	},
	{
		Name:   "Comm_shrink",
		Params: []Param{in("comm", Comm), out("newcomm", Comm)},
		Go:     "commShrink(comm, newcomm)",
	},
	{
		Name:   "Comm_ishrink",
		Params: []Param{in("comm", Comm), out("newcomm", Comm), out("request", Request)},
		Go:     "commIshrink(comm, newcomm, request)",
	},
	{
		Name:   "Comm_agree",
		Params: []Param{in("comm", Comm), inout("flag", Int)},
		Go:     "commAgree(comm, flag)",
	},
	{
		Name:   "Comm_iagree",
		Params: []Param{in("comm", Comm), inout("flag", Int), out("request", Request)},
		Go:     "commIagree(comm, flag, request)",
	},
	{
		Name:   "Comm_get_failed",
		Params: []Param{in("comm", Comm), out("failedgrp", Group)},
		Go:     "commGetFailed(comm, failedgrp)",
	},
	{
		Name:   "Comm_ack_failed",
		Params: []Param{in("comm", Comm), in("num_to_ack", Int), out("num_acked", Int)},
		Go:     "commAckFailed(comm, num_to_ack, num_acked)",
	},
	{
		Name:   "Comm_failure_ack",
		Params: []Param{in("comm", Comm)},
		Go:     "commFailureAck(comm)",
	},
	{
		Name:   "Comm_failure_get_acked",
		Params: []Param{in("comm", Comm), out("failedgrp", Group)},
		Go:     "commFailureGetAcked(comm, failedgrp)",
	},
}}

// Extensions are the constants of mpi-ext.h. The standard ABI leaves their values free.
var Extensions = []Definition{
	{Errors, Macro, "", []Constant{{"ERR_PROC_FAILED", 101}, {"ERR_PROC_FAILED_PENDING", 102}, {"ERR_REVOKED", 103}}},
	{Keyvals, Macro, "", []Constant{{"FT", 508}}},
}

// AllConstants are those of mpi.h and of mpi-ext.h.
var AllConstants = slices.Concat(StandardABI, Extensions)
