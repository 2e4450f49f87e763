// What the bindings need to know of Open MPI's ABI, and of its mpif.h.
#pragma once

#include "abi_peer.h"

typedef void *MPI_Comm, *MPI_Datatype, *MPI_Errhandler, *MPI_File, *MPI_Group, *MPI_Info, *MPI_Message, *MPI_Op, *MPI_Request,
    *MPI_Session, *MPI_Win;

#define CONVERT CONVERT_BY_CALL
#define CONVERT_FILE CONVERT_BY_CALL

#define COMMON_BLOCKS(COMMON)                                                              \
    COMMON(mpi_fortran_bottom_, 4) COMMON(mpi_fortran_in_place_, 4)                        \
    COMMON(mpi_fortran_unweighted_, 4) COMMON(mpi_fortran_weights_empty_, 4)               \
    COMMON(mpi_fortran_status_ignore_, 24) COMMON(mpi_fortran_statuses_ignore_, 24)        \
    COMMON(mpi_fortran_errcodes_ignore_, 4) COMMON(mpi_fortran_argv_null_, 1) COMMON(mpi_fortran_argvs_null_, 1)

#define F_BOTTOM mpi_fortran_bottom_
#define F_IN_PLACE mpi_fortran_in_place_
#define F_UNWEIGHTED mpi_fortran_unweighted_
#define F_WEIGHTS_EMPTY mpi_fortran_weights_empty_
#define F_ERRCODES_IGNORE mpi_fortran_errcodes_ignore_
#define F_STATUS_IGNORE mpi_fortran_status_ignore_
#define F_STATUSES_IGNORE mpi_fortran_statuses_ignore_
#define F_ARGV_NULL mpi_fortran_argv_null_
#define F_ARGVS_NULL mpi_fortran_argvs_null_

static inline bool is_predefined_key(int key) { return MPI_TAG_UB <= key && key <= MPI_WIN_MODEL; }
static inline int key_f2c(int key) { return key; }
