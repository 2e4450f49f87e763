package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gomca/gomca/abi/internal/cshmem"
	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/mca/spml"
)

// constants are named without SHMEM_. An old one has a deprecated twin that
// begins with an underscore.
var constants = []struct {
	name  string
	value string // in C
	old   bool
}{
	{"MAJOR_VERSION", strconv.Itoa(oshmem.MajorVersion), true},
	{"MINOR_VERSION", strconv.Itoa(oshmem.MinorVersion), true},
	{"MAX_NAME_LEN", "256", true},
	{"VENDOR_STRING", `"` + oshmem.Name + `"`, true},
	{"THREAD_SINGLE", "0", false},
	{"THREAD_FUNNELED", "1", false},
	{"THREAD_SERIALIZED", "2", false},
	{"THREAD_MULTIPLE", "3", false},
	{"TEAM_INVALID", handle("team", cshmem.TeamInvalid), false},
	{"TEAM_WORLD", handle("team", cshmem.TeamWorld), false},
	{"TEAM_SHARED", handle("team", cshmem.TeamShared), false},
	{"TEAM_NUM_CONTEXTS", long(cshmem.ConfigContexts), false},
	{"CTX_INVALID", handle("ctx", cshmem.ContextInvalid), false},
	{"CTX_DEFAULT", handle("ctx", cshmem.ContextDefault), false},
	{"CTX_SERIALIZED", long(1), false},
	{"CTX_PRIVATE", long(2), false},
	{"CTX_NOSTORE", long(4), false},
	{"MALLOC_ATOMICS_REMOTE", long(1), false},
	{"MALLOC_SIGNAL_REMOTE", long(2), false},
	{"SIGNAL_SET", strconv.Itoa(int(spml.Swap)), false},
	{"SIGNAL_ADD", strconv.Itoa(int(spml.Add)), false},
	{"CMP_EQ", strconv.Itoa(int(oshmem.EQ)), true},
	{"CMP_NE", strconv.Itoa(int(oshmem.NE)), true},
	{"CMP_LT", strconv.Itoa(int(oshmem.LT)), true},
	{"CMP_LE", strconv.Itoa(int(oshmem.LE)), true},
	{"CMP_GT", strconv.Itoa(int(oshmem.GT)), true},
	{"CMP_GE", strconv.Itoa(int(oshmem.GE)), true},
	// The collectives never touch pSync or pWrk.
	{"SYNC_VALUE", long(0), true},
	{"SYNC_SIZE", "1", false},
	{"BARRIER_SYNC_SIZE", "1", true},
	{"BCAST_SYNC_SIZE", "1", true},
	{"COLLECT_SYNC_SIZE", "1", true},
	{"REDUCE_SYNC_SIZE", "1", true},
	{"ALLTOALL_SYNC_SIZE", "1", false},
	{"ALLTOALLS_SYNC_SIZE", "1", false},
	{"REDUCE_MIN_WRKDATA_SIZE", "1", true},
}

func handle(kind string, h cshmem.Handle) string { return fmt.Sprintf("((shmem_%s_t)%d)", kind, h) }

func long(n int) string { return fmt.Sprintf("%dL", n) }

const headerBegin = `#include <stddef.h>
#include <stdint.h>

#define SHMEM_NORETURN_ __attribute__((__noreturn__))

typedef struct shmem_ctx_ *shmem_ctx_t;
typedef struct shmem_team_ *shmem_team_t;
typedef struct {
    int num_contexts;
} shmem_team_config_t;

`

const genericsBegin = `
#if defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L && !defined(__cplusplus)
#define SHMEM_FIRST_(a, ...) (a)
/* What the first argument after a context or a team points to. */
#define SHMEM_ELEMENT_(a, b, ...) *_Generic((a), shmem_ctx_t: (b), shmem_team_t: (b), default: (a))

#define shmem_sync(...) _Generic(SHMEM_FIRST_(__VA_ARGS__, 0), shmem_team_t: shmem_team_sync, default: shmem_sync)(__VA_ARGS__)
`

func guarded(name, about, text string) string {
	return fmt.Sprintf("/* %s */\n\n/* %s */\n#ifndef %s\n#define %[3]s\n\n%s\n#endif\n", notice, about, name, text)
}

func header() string {
	var out strings.Builder
	out.WriteString(headerBegin)
	for _, c := range constants {
		fmt.Fprintf(&out, "#define SHMEM_%s %s\n", c.name, c.value)
		if c.old {
			fmt.Fprintf(&out, "#define _SHMEM_%s SHMEM_%[1]s\n", c.name)
		}
	}
	out.WriteString(prototypes("") + genericsBegin)
	for _, s := range table {
		for _, r := range s.rows {
			if r.traits&generic != 0 {
				out.WriteString(r.macro())
			}
		}
	}
	return guarded("GOMCA_SHMEM_H", "OpenSHMEM 1.5, as gomca has it.", out.String()+"#endif\n")
}

func profilingHeader() string {
	return guarded("GOMCA_PSHMEM_H", "The second name of each OpenSHMEM routine, for profilers.", "#include \"shmem.h\"\n"+prototypes("p"))
}

func prototypes(prefix string) string {
	var out strings.Builder
	out.WriteString("\n#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wlong-long\"\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n")
	for _, s := range table {
		fmt.Fprintf(&out, "\n/* %s */\n", s.title)
		for _, r := range s.routines() {
			if strings.HasSuffix(r.c, "_Complex") {
				out.WriteString("__extension__ ") // C90 and C++ have no such type
			}
			out.WriteString(r.signature(prefix) + ";\n")
		}
	}
	return out.String() + "\n#ifdef __cplusplus\n}\n#endif\n#pragma GCC diagnostic pop\n"
}

// macro is the family's type-generic name.
func (r row) macro() string {
	choice := func(hasContext bool) string {
		text := "_Generic(SHMEM_ELEMENT_(__VA_ARGS__, 0)"
		for _, e := range distinct(r.types) {
			text += fmt.Sprintf(", \\\n    %s: %s", e.c, r.routine(e, hasContext).name)
		}
		return text + ")"
	}
	text := choice(false)
	if r.traits&contexts != 0 {
		text = fmt.Sprintf("_Generic(SHMEM_FIRST_(__VA_ARGS__, 0), \\\n  shmem_ctx_t: %s, \\\n  default: %s)", choice(true), text)
	}
	return fmt.Sprintf("#define %s(...) %s(__VA_ARGS__)\n", r.routine(element{}, false).name, text)
}
