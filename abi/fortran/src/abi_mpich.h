// What the bindings need to know of MPICH's ABI, and of its mpif.h.
#pragma once

#include "abi_peer.h"

typedef int MPI_Comm, MPI_Datatype, MPI_Errhandler, MPI_Group, MPI_Info, MPI_Message, MPI_Op, MPI_Request, MPI_Session, MPI_Win;
typedef void *MPI_File;

#define CONVERT(name, type)                            \
    static inline type name##_f2c(int n) { return n; } \
    static inline int name##_c2f(type handle) { return handle; }
#define CONVERT_FILE CONVERT_BY_CALL

extern int *const MPI_UNWEIGHTED, *const MPI_WEIGHTS_EMPTY;

#define COMMON_BLOCKS(COMMON) \
    COMMON(mpipriv1_, 28) COMMON(mpipriv2_, 24) COMMON(mpiprivc_, 2) COMMON(mpifcmb5_, 4) COMMON(mpifcmb9_, 4) COMMON(mpifcmba_, 4)

#define F_BOTTOM mpipriv1_
#define F_IN_PLACE (mpipriv1_ + 4)
#define F_STATUS_IGNORE (mpipriv1_ + 8)
#define F_STATUSES_IGNORE mpipriv2_
#define F_ERRCODES_IGNORE (mpipriv2_ + 20)
#define F_ARGVS_NULL mpiprivc_
#define F_ARGV_NULL (mpiprivc_ + 1)
#define F_UNWEIGHTED mpifcmb5_
#define F_WEIGHTS_EMPTY mpifcmb9_
#define F_BUFFER_AUTOMATIC mpifcmba_

// Fortran's number for a predefined key is one more than C's.
static inline bool is_predefined_key(int key) { return key >> 4 == MPI_TAG_UB >> 4 || key >> 4 == MPI_WIN_BASE >> 4; }
static inline int key_f2c(int key) { return is_predefined_key(key) ? key - 1 : key; }
