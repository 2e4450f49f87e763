// What the generated entry points use to turn Fortran's arguments into C's.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "abi.h" // generated: one of abi_*.h, and C's prototypes

#define EXPORT __attribute__((visibility("default")))
// NAME exports a function under a name that a profiler may take for itself.
#define NAME(name, function) extern EXPORT __typeof__(function) name __attribute__((weak, alias(#function)))

CONVERT(Comm, MPI_Comm)
CONVERT(Errhandler, MPI_Errhandler)
CONVERT(Group, MPI_Group)
CONVERT(Info, MPI_Info)
CONVERT(Message, MPI_Message)
CONVERT(Op, MPI_Op)
CONVERT(Request, MPI_Request)
CONVERT(Session, MPI_Session)
CONVERT(Type, MPI_Datatype)
CONVERT(Win, MPI_Win)
CONVERT_FILE(File, MPI_File)

// Constants such as MPI_IN_PLACE are variables in common blocks, known by their addresses.
#ifndef MPI_F_STATUS_IGNORE
typedef char common_unit;
#else
typedef MPI_Fint common_unit; // as mpi.h declares two of them
#endif
#define DECLARE_COMMON(name, bytes) extern EXPORT common_unit name[];
COMMON_BLOCKS(DECLARE_COMMON)

static inline void *buffer_f2c(void *buffer) {
    if (buffer == F_IN_PLACE) return MPI_IN_PLACE;
    return buffer == F_BOTTOM ? NULL : buffer;
}

static inline void *memory_f2c(void *memory) {
#ifdef F_BUFFER_AUTOMATIC
    if (memory == F_BUFFER_AUTOMATIC) return MPI_BUFFER_AUTOMATIC;
#endif
    return buffer_f2c(memory);
}

static inline int *weights_f2c(void *weights) {
    if (weights == F_UNWEIGHTED) return MPI_UNWEIGHTED;
    return weights == F_WEIGHTS_EMPTY ? MPI_WEIGHTS_EMPTY : weights;
}

static inline MPI_Status *status_f2c(void *status) {
    bool ignored = status == F_STATUS_IGNORE || status == F_STATUSES_IGNORE || is_f08_status_ignore(status);
    return ignored ? MPI_STATUS_IGNORE : status;
}

static inline int *errcodes_f2c(void *codes) { return codes == F_ERRCODES_IGNORE ? NULL : codes; }

static inline int index_c2f(int index) { return index < 0 ? index : index + 1; }

// The error argument is optional in mpi_f08.
static inline void set_error(int *ierror, int code) {
    if (ierror) *ierror = code;
}

// allocate ends the process if there is no memory.
void *allocate(size_t bytes);
_Noreturn void give_up(const char *why);

// A scratch is memory that lasts until its entry point returns.
struct scratch {
    struct block *blocks;
    size_t used;
    _Alignas(8) char local[512];
};
void *take_block(struct scratch *, size_t bytes);
void free_blocks(struct block *);

static inline void release(struct scratch *s) {
    if (s->blocks) free_blocks(s->blocks);
}

#define SCRATCH                                             \
    struct scratch scratch __attribute__((cleanup(release))); \
    scratch.blocks = NULL, scratch.used = 0

static inline void *take(struct scratch *s, ptrdiff_t count, size_t size) {
    size_t bytes = count > 0 ? (count * size + 7) & -8 : 0;
    if (bytes > sizeof s->local - s->used) return take_block(s, bytes);
    s->used += bytes;
    return s->local + s->used - bytes;
}

// A Fortran string has no terminator, and is padded with blanks. Its length is a hidden last argument.
char *string_f2c(struct scratch *, const char *text, size_t length);
// word_f2c drops leading blanks too.
char *word_f2c(struct scratch *, const char *text, size_t length);
void string_c2f(const char *text, char *to, size_t length);
// LONGEST_STRING is room for any string that a constant limits, in every ABI.
enum { LONGEST_STRING = 8192 };

char **commands_f2c(struct scratch *, const char *commands, size_t length, int count);
char **argv_f2c(struct scratch *, const char *argv, size_t length);
char ***argvs_f2c(struct scratch *, const char *argvs, size_t length, int count);
bool is_root(int comm, int root);

// These give the lengths of the arrays of datatypes in a collective.
int peer_count(int comm);
int neighbor_count(int comm, bool sending);

// flush_units writes out what the program's Fortran files still hold.
void flush_units(void);
