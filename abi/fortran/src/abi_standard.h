// The standard ABI, as our own mpif.h and modules show it to Fortran.
#pragma once

#include <stdbool.h>

#include "mpi.h"

// A handle's low half is its number, so a Fortran procedure can be given its address.
#define HANDLES_ARE_NUMBERS true
#define CONVERT(name, type)                                                  \
    static inline type name##_f2c(int n) { return (type)(intptr_t)n; }       \
    static inline int name##_c2f(type handle) { return (int)(intptr_t)handle; }
#define CONVERT_FILE CONVERT

#define COMMON_BLOCKS(COMMON)                                                                   \
    COMMON(gomca_bottom_, 4) COMMON(gomca_in_place_, 4) COMMON(gomca_buffer_automatic_, 4)      \
    COMMON(gomca_unweighted_, 4) COMMON(gomca_weights_empty_, 4) COMMON(gomca_errcodes_ignore_, 4) \
    COMMON(gomca_status_ignore_, 32) COMMON(gomca_statuses_ignore_, 32)                         \
    COMMON(gomca_argv_null_, 4) COMMON(gomca_argvs_null_, 4)

#define F_BOTTOM gomca_bottom_
#define F_IN_PLACE gomca_in_place_
#define F_BUFFER_AUTOMATIC gomca_buffer_automatic_
#define F_UNWEIGHTED gomca_unweighted_
#define F_WEIGHTS_EMPTY gomca_weights_empty_
#define F_ERRCODES_IGNORE gomca_errcodes_ignore_
#define F_STATUS_IGNORE gomca_status_ignore_
#define F_STATUSES_IGNORE gomca_statuses_ignore_
#define F_ARGV_NULL gomca_argv_null_
#define F_ARGVS_NULL gomca_argvs_null_

static inline bool is_f08_status_ignore(const void *status) {
    return status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE;
}

static inline bool is_predefined_key(int key) { return MPI_TAG_UB <= key && key <= MPI_WIN_MODEL; }
static inline int key_f2c(int key) { return key; }
