package main

import (
	"slices"

	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca/spml"
)

// row is a routine, or a family of them with one for each type.
type row struct {
	// In the prototype and the body, T is the type. A name's # is where a size goes.
	// The body may use the macros of shmem_glue.h, and R for the routine's description.
	prototype string
	types     []element
	traits    traits
	op        uint8
	body      string
}

type traits uint8

const (
	contexts    traits = 1 << iota // there is a second form, with a context first
	generic                        // there is a C11 macro
	nonBlocking                    // of a wait: it is a test
	bare                           // the name does not begin with shmem_

	remote = contexts | generic
)

type section struct {
	title string
	rows  []row
}

func one(prototype, body string) row { return row{prototype: prototype, body: body} }

func oneBare(prototype, body string) row { return row{prototype: prototype, traits: bare, body: body} }

func family[Op ~uint8](types []element, t traits, prototype string, op Op, body string) row {
	return row{prototype, types, t, uint8(op), body}
}

const (
	noOp = uint8(0)

	transfer = "(T *dest, const T *source, size_t nelems, int pe)"
	spaced   = "(T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe)"
	signaled = "(T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe)"
	update   = "(T *dest, T value, int pe)"
	updateTo = "(T *fetch, T *dest, T value, int pe)"
	exchange = "(T *dest, T cond, T value, int pe)"
	set      = "int PE_start, int logPE_stride, int PE_size"
	onTeam   = "(shmem_team_t team, T *dest, const T *source, size_t nelems)"
	onSet    = "(T *dest, const T *source, size_t nelems, " + set + ", long *pSync)"

	put       = "osh_put(R, ctx, dest, source, nelems, pe);"
	get       = "osh_get(R, ctx, dest, source, nelems, pe);"
	putSignal = "osh_put_signal(R, ctx, dest, source, nelems, sig_addr, signal, sig_op, pe);"
	load      = "return VALUE(T, osh_fetch(R, ctx, source, 0, 0, pe));"
	fetch     = "return VALUE(T, osh_fetch(R, ctx, dest, BITS(value), 0, pe));"
	fetchInc  = "return osh_fetch(R, ctx, dest, 1, 0, pe);"
	fetchSwap = "return osh_fetch(R, ctx, dest, value, cond, pe);"
	fetchInto = "osh_fetch_into(R, ctx, fetch, dest, BITS(value), 0, pe);"
	apply     = "osh_apply(R, ctx, dest, BITS(value), pe);"
	inc       = "osh_apply(R, ctx, dest, 1, pe);"
	waitUntil = "osh_wait(R, ivar, cmp, cmp_value);"
	waitOther = "osh_wait(R, ivar, SHMEM_CMP_NE, cmp_value);"
	allocate  = "return osh_Alloc(R, 1, size, 0);"
	align     = "return osh_Alloc(R, 1, size, alignment);"
	resize    = "return osh_Realloc(R, ptr, size);"
	release   = "if (ptr) osh_Realloc(R, ptr, 0);"
)

func fetching(types []element, name string, op spml.AtomicOp) []row {
	return []row{
		family(types, remote, "void atomic_"+name+update, op, apply),
		family(types, remote, "T atomic_fetch_"+name+update, op, fetch),
		family(types, remote, "void atomic_fetch_"+name+"_nbi"+updateTo, op, fetchInto),
	}
}

// looks is the waits and tests for one quorum.
func looks(name string, quorum oshmem.Quorum, waitResult, testResult string) (rows []row) {
	parameter, indices := "", "NULL"
	if quorum == oshmem.Some {
		parameter, indices = "size_t *indices, ", "indices"
	}
	for _, form := range []struct{ suffix, parameter, arguments string }{
		{"", "T cmp_value", "cmp_value, false, NULL"},
		{"_vector", "T *cmp_values", "0, true, cmp_values"},
	} {
		rest := name + form.suffix + "(T *ivars, size_t nelems, " + parameter + "const int *status, int cmp, " + form.parameter + ")"
		call := "osh_Look(R, ivars, nelems, " + indices + ", status, cmp, " + form.arguments + ");"
		wait := "return " + call
		if waitResult == "void" {
			wait = call
		}
		rows = append(rows,
			family(waitable, generic, waitResult+" wait_until_"+rest, quorum, wait),
			family(waitable, generic|nonBlocking, testResult+" test_"+rest, quorum, "return "+call))
	}
	return rows
}

func reductions(name string, op reduce.Kind, types, oldTypes []element) []row {
	return []row{
		family(types, generic, "int "+name+"_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce)", op, "osh_Reduce(R, TEAM(team), dest, source, nreduce); return 0;"),
		family(oldTypes, 0, "void "+name+"_to_all(T *dest, const T *source, int nreduce, "+set+", T *pWrk, long *pSync)", op, "osh_Reduce(R, ACTIVE_SET, dest, source, nreduce);"),
	}
}

// table is all of OpenSHMEM 1.5.
var table = []section{
	{"Setup and queries", []row{
		one("void init(void)", "osh_init(R);"),
		one("int init_thread(int requested, int *provided)", "osh_init(R); OUT(provided, SHMEM_THREAD_MULTIPLE); return 0;"),
		one("void query_thread(int *provided)", "OUT(provided, SHMEM_THREAD_MULTIPLE);"),
		one("void finalize(void)", "if (!gomca_interrupted()) osh_Finalize(R);"),
		one("SHMEM_NORETURN_ void global_exit(int status)", "osh_global_exit(R, status);"),
		one("int my_pe(void)", "return osh_my_pe(R);"),
		one("int n_pes(void)", "return osh_n_pes(R);"),
		one("int pe_accessible(int pe)", "return pe >= 0 && pe < osh_n_pes(R);"),
		one("int addr_accessible(const void *addr, int pe)", "return osh_Accessible(R, addr, pe);"),
		one("void *ptr(const void *dest, int pe)", "return osh_Pointer(R, SHMEM_TEAM_WORLD, dest, pe);"),
		one("void info_get_version(int *major, int *minor)", "OUT(major, SHMEM_MAJOR_VERSION); OUT(minor, SHMEM_MINOR_VERSION);"),
		one("void info_get_name(char *name)", "OUT(name, 0); strcpy(name, SHMEM_VENDOR_STRING);"),
		one("void pcontrol(int level, ...)", ""),
	}},
	{"The symmetric heap", []row{
		one("void *malloc(size_t size)", allocate),
		one("void *malloc_with_hints(size_t size, long hints)", "return hints == SHMEM_MALLOC_ATOMICS_REMOTE ? osh_AllocForAtomics(R, size) : osh_Alloc(R, 1, size, 0);"),
		one("void *calloc(size_t count, size_t size)", "return osh_Alloc(R, count, size, 0);"),
		one("void *align(size_t alignment, size_t size)", align),
		one("void *realloc(void *ptr, size_t size)", resize),
		one("void free(void *ptr)", release),
	}},
	{"Teams and contexts", []row{
		one("int team_my_pe(shmem_team_t team)", "return osh_TeamPE(R, team);"),
		one("int team_n_pes(shmem_team_t team)", "return osh_TeamNPEs(R, team);"),
		one("int team_get_config(shmem_team_t team, long config_mask, shmem_team_config_t *config)", "return osh_TeamConfig(R, team, config_mask, config);"),
		one("int team_translate_pe(shmem_team_t src_team, int src_pe, shmem_team_t dest_team)", "return osh_Translate(R, src_team, src_pe, dest_team);"),
		one("int team_split_strided(shmem_team_t parent_team, int start, int stride, int size, const shmem_team_config_t *config, long config_mask, shmem_team_t *new_team)",
			"return osh_SplitStrided(R, parent_team, start, stride, size, config, config_mask, new_team);"),
		one("int team_split_2d(shmem_team_t parent_team, int xrange, const shmem_team_config_t *xaxis_config, long xaxis_mask, shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config, long yaxis_mask, shmem_team_t *yaxis_team)",
			"return osh_Split2D(R, parent_team, xrange, xaxis_config, xaxis_mask, xaxis_team, yaxis_config, yaxis_mask, yaxis_team);"),
		one("void team_destroy(shmem_team_t team)", "osh_DestroyTeam(R, team);"),
		one("int ctx_create(long options, shmem_ctx_t *ctx)", "return osh_NewContext(R, SHMEM_TEAM_WORLD, ctx);"),
		one("int team_create_ctx(shmem_team_t team, long options, shmem_ctx_t *ctx)", "return osh_NewContext(R, team, ctx);"),
		one("void ctx_destroy(shmem_ctx_t ctx)", "osh_DestroyContext(R, ctx);"),
		one("int ctx_get_team(shmem_ctx_t ctx, shmem_team_t *team)", "return osh_ContextTeam(R, ctx, team);"),
	}},
	{"From OpenSHMEM 1.6", []row{
		one("void *team_ptr(shmem_team_t team, const void *dest, int pe)", "return osh_Pointer(R, team, dest, pe);"),
	}},
	{"Puts and gets", []row{
		family(contiguous, remote, "void put#"+transfer, noOp, put),
		family(contiguous, remote, "void get#"+transfer, noOp, get),
		family(contiguous, remote|nonBlocking, "void put#_nbi"+transfer, noOp, put),
		family(contiguous, remote|nonBlocking, "void get#_nbi"+transfer, noOp, get),
		family(rma, remote, "void p"+update, noOp, "osh_put(R, ctx, dest, &value, 1, pe);"),
		family(rma, remote, "T g(const T *source, int pe)", noOp, "T value; osh_get(R, ctx, &value, source, 1, pe); return value;"),
		family(strided, remote, "void iput#"+spaced, noOp, "osh_PutStrided(R, ctx, dest, source, dst, sst, nelems, pe);"),
		family(strided, remote, "void iget#"+spaced, noOp, "osh_GetStrided(R, ctx, dest, source, dst, sst, nelems, pe);"),
	}},
	{"Signals", []row{
		family(contiguous, remote, "void put#_signal"+signaled, noOp, putSignal),
		family(contiguous, remote|nonBlocking, "void put#_signal_nbi"+signaled, noOp, putSignal),
		family(signalWord, 0, "T signal_fetch(const T *sig_addr)", spml.Load, "return osh_fetch(R, SHMEM_CTX_DEFAULT, sig_addr, 0, 0, osh_my_pe(R));"),
		family(signalWord, 0, "T signal_wait_until(T *sig_addr, int cmp, T cmp_value)", noOp, "return osh_wait(R, sig_addr, cmp, cmp_value);"),
	}},
	{"Atomic operations", slices.Concat([]row{
		family(extendedAMO, remote, "T atomic_fetch(const T *source, int pe)", spml.Load, load),
		family(extendedAMO, remote, "void atomic_fetch_nbi(T *fetch, const T *source, int pe)", spml.Load, "osh_fetch_into(R, ctx, fetch, source, 0, 0, pe);"),
		family(extendedAMO, remote, "void atomic_set"+update, spml.Swap, apply),
		family(extendedAMO, remote, "T atomic_swap"+update, spml.Swap, fetch),
		family(extendedAMO, remote, "void atomic_swap_nbi"+updateTo, spml.Swap, fetchInto),
		family(standardAMO, remote, "T atomic_compare_swap"+exchange, spml.CompareSwap, fetchSwap),
		family(standardAMO, remote, "void atomic_compare_swap_nbi(T *fetch, T *dest, T cond, T value, int pe)", spml.CompareSwap, "osh_fetch_into(R, ctx, fetch, dest, value, cond, pe);"),
		family(standardAMO, remote, "void atomic_inc(T *dest, int pe)", spml.Add, inc),
		family(standardAMO, remote, "T atomic_fetch_inc(T *dest, int pe)", spml.Add, fetchInc),
		family(standardAMO, remote, "void atomic_fetch_inc_nbi(T *fetch, T *dest, int pe)", spml.Add, "osh_fetch_into(R, ctx, fetch, dest, 1, 0, pe);")},
		fetching(standardAMO, "add", spml.Add),
		fetching(bitwiseAMO, "and", spml.And),
		fetching(bitwiseAMO, "or", spml.Or),
		fetching(bitwiseAMO, "xor", spml.Xor),
	)},
	{"Order and locks", []row{
		{prototype: "void fence(void)", traits: contexts, body: "osh_fence(R, ctx);"},
		{prototype: "void quiet(void)", traits: contexts, body: "osh_quiet(R, ctx);"},
		one("void set_lock(long *lock)", "osh_SetLock(R, lock);"),
		one("int test_lock(long *lock)", "return !osh_TryLock(R, lock);"),
		one("void clear_lock(long *lock)", "osh_ClearLock(R, lock);"),
	}},
	{"Waits and tests", slices.Concat([]row{
		family(waitable, generic, "void wait_until(T *ivar, int cmp, T cmp_value)", noOp, waitUntil),
		family(waitable, generic|nonBlocking, "int test(T *ivar, int cmp, T cmp_value)", oshmem.All, "return osh_Look(R, ivar, 1, NULL, NULL, cmp, cmp_value, false, NULL);")},
		looks("all", oshmem.All, "void", "int"),
		looks("any", oshmem.Any, "size_t", "size_t"),
		looks("some", oshmem.Some, "size_t", "size_t"),
	)},
	{"Collectives", []row{
		one("void barrier_all(void)", "osh_Barrier(R, TEAM(SHMEM_TEAM_WORLD));"),
		one("void sync_all(void)", "osh_Sync(R, TEAM(SHMEM_TEAM_WORLD));"),
		one("int team_sync(shmem_team_t team)", "osh_Sync(R, TEAM(team)); return 0;"),
		family(collective, generic, "int broadcast#(shmem_team_t team, T *dest, const T *source, size_t nelems, int PE_root)", noOp, "osh_Broadcast(R, TEAM(team), dest, source, nelems, PE_root); return 0;"),
		family(collective, generic, "int collect#"+onTeam, noOp, "osh_Collect(R, TEAM(team), dest, source, nelems); return 0;"),
		family(collective, generic, "int fcollect#"+onTeam, noOp, "osh_Fcollect(R, TEAM(team), dest, source, nelems); return 0;"),
		family(collective, generic, "int alltoall#"+onTeam, noOp, "osh_Alltoall(R, TEAM(team), dest, source, nelems); return 0;"),
		family(collective, generic, "int alltoalls#(shmem_team_t team, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems)", noOp,
			"osh_AlltoallStrided(R, TEAM(team), dest, source, dst, sst, nelems); return 0;"),
	}},
	{"Reductions; the _to_all forms are deprecated", slices.Concat(
		reductions("and", reduce.BAnd, bitwise, oldInteger),
		reductions("or", reduce.BOr, bitwise, oldInteger),
		reductions("xor", reduce.BXor, bitwise, oldInteger),
		reductions("max", reduce.Max, rma, oldOrdered),
		reductions("min", reduce.Min, rma, oldOrdered),
		reductions("sum", reduce.Sum, arithmetic, oldArithmetic),
		reductions("prod", reduce.Prod, arithmetic, oldArithmetic),
	)},
	{"Deprecated", []row{
		oneBare("void start_pes(int npes)", "osh_init(R);"),
		oneBare("int _my_pe(void)", "return osh_my_pe(R);"),
		oneBare("int _num_pes(void)", "return osh_n_pes(R);"),
		oneBare("void *shmalloc(size_t size)", allocate),
		oneBare("void *shmemalign(size_t alignment, size_t size)", align),
		oneBare("void *shrealloc(void *ptr, size_t size)", resize),
		oneBare("void shfree(void *ptr)", release),
		family(extendedAMO, generic, "T fetch(const T *source, int pe)", spml.Load, load),
		family(extendedAMO, generic, "void set"+update, spml.Swap, apply),
		family(extendedAMO, generic, "T swap"+update, spml.Swap, fetch),
		family(standardAMO, generic, "T cswap"+exchange, spml.CompareSwap, fetchSwap),
		family(standardAMO, generic, "void inc(T *dest, int pe)", spml.Add, inc),
		family(standardAMO, generic, "T finc(T *dest, int pe)", spml.Add, fetchInc),
		family(standardAMO, generic, "void add"+update, spml.Add, apply),
		family(standardAMO, generic, "T fadd"+update, spml.Add, fetch),
		family(oldInteger, 0, "void wait(T *ivar, T cmp_value)", noOp, waitOther),
		family(plainLong, 0, "void wait(T *ivar, T cmp_value)", noOp, waitOther),
		family(plainLong, 0, "void wait_until(T *ivar, int cmp, T cmp_value)", noOp, waitUntil),
		one("void barrier("+set+", long *pSync)", "osh_Barrier(R, ACTIVE_SET);"),
		one("void sync("+set+", long *pSync)", "osh_Sync(R, ACTIVE_SET);"),
		family(oldSized, 0, "void broadcast#(T *dest, const T *source, size_t nelems, int PE_root, "+set+", long *pSync)", noOp, "osh_Broadcast(R, ACTIVE_SET, dest, source, nelems, PE_root);"),
		family(oldSized, 0, "void collect#"+onSet, noOp, "osh_Collect(R, ACTIVE_SET, dest, source, nelems);"),
		family(oldSized, 0, "void fcollect#"+onSet, noOp, "osh_Fcollect(R, ACTIVE_SET, dest, source, nelems);"),
		family(oldSized, 0, "void alltoall#"+onSet, noOp, "osh_Alltoall(R, ACTIVE_SET, dest, source, nelems);"),
		family(oldSized, 0, "void alltoalls#(T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, "+set+", long *pSync)", noOp,
			"osh_AlltoallStrided(R, ACTIVE_SET, dest, source, dst, sst, nelems);"),
	}},
}
