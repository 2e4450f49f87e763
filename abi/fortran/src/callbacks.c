#include "callbacks.h"

#include <pthread.h>

// Operations and error handlers have no extra state to carry the procedure, so each
// procedure gets one of a fixed number of functions, which differ in the slot that they read.
enum { SLOTS = 256 };

// An adapter calls a procedure, given C's first four arguments.
typedef void adapter(procedure *, void *a, void *b, void *c, void *d);

static struct slot {
    procedure *target;
    adapter *adapt;
} slots[SLOTS];
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;

#define FOUR(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define SIXTEEN(X, n) FOUR(X, n##0) FOUR(X, n##1) FOUR(X, n##2) FOUR(X, n##3)
#define SIXTY_FOUR(X, n) SIXTEEN(X, n##0) SIXTEEN(X, n##1) SIXTEEN(X, n##2) SIXTEEN(X, n##3)
// EACH_SLOT names the slots in base 4, written as hexadecimal digits.
#define EACH_SLOT(X) SIXTY_FOUR(X, 0x0) SIXTY_FOUR(X, 0x1) SIXTY_FOUR(X, 0x2) SIXTY_FOUR(X, 0x3)
#define SLOT(n) slots[(n >> 6 & 0xc0) | (n >> 4 & 0x30) | (n >> 2 & 0xc) | (n & 3)]
#define DEFINE_CALLER(n) \
    static void call_##n(void *a, void *b, void *c, void *d) { SLOT(n).adapt(SLOT(n).target, a, b, c, d); }
#define LIST_CALLER(n) call_##n,

#if HANDLES_ARE_NUMBERS
static void *const callers[SLOTS];
#else
EACH_SLOT(DEFINE_CALLER)
static void *const callers[SLOTS] = {EACH_SLOT(LIST_CALLER)};
#endif

static void *caller_of(procedure *target, adapter *adapt) {
    if (HANDLES_ARE_NUMBERS || !target) return target;
    pthread_mutex_lock(&slots_lock);
    int i = 0;
    while (i < SLOTS && slots[i].target && (slots[i].target != target || slots[i].adapt != adapt)) i++;
    if (i == SLOTS) give_up("a Fortran program can have 256 different procedures as operations and error handlers under --abi: rebuild it with mpifort");
    if (!slots[i].target) slots[i] = (struct slot){target, adapt};
    pthread_mutex_unlock(&slots_lock);
    return callers[i];
}

static void adapt_operation(procedure *target, void *in, void *inout, void *count, void *datatype) {
    target(in, inout, count, &(int){Type_c2f(*(MPI_Datatype *)datatype)});
}

void *operation_f2c(procedure *target) { return caller_of(target, adapt_operation); }

#define DEFINE_HANDLER(name)                                                                    \
    static void adapt_##name(procedure *target, void *object, void *code, void *c, void *d) {   \
        target(&(int){name##_c2f(*(MPI_##name *)object)}, code);                                \
    }                                                                                           \
    void *name##_handler_f2c(procedure *target) { return caller_of(target, adapt_##name); }
DEFINE_HANDLER(Comm)
DEFINE_HANDLER(File)
DEFINE_HANDLER(Session)
DEFINE_HANDLER(Win)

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
