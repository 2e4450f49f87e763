// C functions that stand in for the Fortran procedures that a program gives to MPI.
#pragma once

#include "arguments.h"

// A procedure takes all its arguments by address.
typedef void procedure();

// Operations and error handlers have no extra state, and get a handle by its address.
#if HANDLES_ARE_NUMBERS
#define AS_IT_IS(name) static inline void *name##_f2c(procedure *target) { return target; }
AS_IT_IS(operation) AS_IT_IS(Comm_handler) AS_IT_IS(File_handler) AS_IT_IS(Session_handler) AS_IT_IS(Win_handler)
#else
// These are in peer_adapters.c.
void *operation_f2c(procedure *);
void *Comm_handler_f2c(procedure *), *File_handler_f2c(procedure *), *Session_handler_f2c(procedure *), *Win_handler_f2c(procedure *);
#endif

// Each *_state is the extra state that the functions after it need.
void *request_state(procedure *query, procedure *free, procedure *cancel, MPI_Aint *extra);
int query_request(void *state, MPI_Status *);
int free_request(void *state);
int cancel_request(void *state, int complete);

void *datarep_state(procedure *read, procedure *write, procedure *extent, MPI_Aint extra);
int datarep_extent(MPI_Datatype, MPI_Aint *extent, void *state);
// These two give null for MPI_CONVERSION_FN_NULL.
void *reader_f2c(procedure *), *writer_f2c(procedure *);

// A narrow key is one of MPI_KEYVAL_CREATE, whose procedures take default integers.
void *key_state(procedure *copy, procedure *delete, MPI_Aint extra, bool narrow);
#define DECLARE_KEY_FUNCTIONS(name, type)                                              \
    int copy_##name##_attribute(type, int key, void *state, void *in, void *out, int *flag); \
    int delete_##name##_attribute(type, int key, void *value, void *state);
DECLARE_KEY_FUNCTIONS(Comm, MPI_Comm)
DECLARE_KEY_FUNCTIONS(Type, MPI_Datatype)
DECLARE_KEY_FUNCTIONS(Win, MPI_Win)

// Where Fortran sets an attribute to a number, C must get the address of that number.
void *attribute_f2c(int key, MPI_Aint value);
MPI_Aint attribute_c2f(int key, void *value);
// free_attribute undoes attribute_f2c. It leaves a value that C set alone.
void free_attribute(int key, void *value);
