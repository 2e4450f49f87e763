#include "callbacks.h"

// The extra state goes by address, as in other MPIs, where programs count on changing it.
struct request_state {
    procedure *query, *free, *cancel;
    MPI_Aint *extra;
};

void *request_state(procedure *query, procedure *free, procedure *cancel, MPI_Aint *extra) {
    struct request_state *state = allocate(sizeof *state);
    *state = (struct request_state){query, free, cancel, extra};
    return state;
}

int query_request(void *state, MPI_Status *status) {
    struct request_state *s = state;
    int code = 0;
    s->query(s->extra, status, &code);
    return code;
}

int free_request(void *state) {
    struct request_state *s = state;
    int code = 0;
    s->free(s->extra, &code);
    free(s);
    return code;
}

int cancel_request(void *state, int complete) {
    struct request_state *s = state;
    int code = 0;
    s->cancel(s->extra, &(int){complete != 0}, &code);
    return code;
}

// A representation stays registered for the life of the process.
struct datarep_state {
    procedure *read, *write, *extent;
    MPI_Aint extra;
};

void *datarep_state(procedure *read, procedure *write, procedure *extent, MPI_Aint extra) {
    struct datarep_state *state = allocate(sizeof *state);
    *state = (struct datarep_state){read, write, extent, extra};
    return state;
}

int datarep_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state) {
    struct datarep_state *s = state;
    int code = 0;
    s->extent(&(int){Type_c2f(datatype)}, extent, &s->extra, &code);
    return code;
}

static void no_conversion(void) {}
NAME(mpi_conversion_fn_null_, no_conversion);
NAME(mpi_conversion_fn_null_c_, no_conversion);

// The count goes by address, and is little-endian, so one function serves both forms.
#define DEFINE_CONVERSION(name, field)                                                                                       \
    static int name(void *memory, MPI_Datatype datatype, MPI_Count count, void *file, MPI_Offset position, void *state) {    \
        struct datarep_state *s = state;                                                                                     \
        int code = 0;                                                                                                        \
        s->field(memory, &(int){Type_c2f(datatype)}, &count, file, &position, &s->extra, &code);                             \
        return code;                                                                                                         \
    }                                                                                                                        \
    void *name##_f2c(procedure *target) {                                                                                    \
        return target == mpi_conversion_fn_null_ || target == mpi_conversion_fn_null_c_ ? NULL : name;                       \
    }
DEFINE_CONVERSION(reader, read)
DEFINE_CONVERSION(writer, write)
