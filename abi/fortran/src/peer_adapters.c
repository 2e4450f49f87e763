// Operations and error handlers of a program for another ABI. The core calls these
// adapters with its own handles and codes, so this file is built as a part of the layer is.
#include "layer.h"

typedef void procedure();

static int adapt_operation(uintptr_t target, const uintptr_t *arguments) {
    int datatype = datatypes_to_int(*(intptr_t *)arguments[3]);
    ((procedure *)target)(arguments[0], arguments[1], arguments[2], &datatype);
    return MPI_SUCCESS;
}

void *operation_f2c(procedure *target) { return (void *)gomca_adapt(adapt_operation, (uintptr_t)target); }

#define HANDLER(name, family)                                               \
    static int adapt_##name(uintptr_t target, const uintptr_t *arguments) { \
        int object = family##_to_int(*(intptr_t *)arguments[0]);            \
        int code = errors_out(*(int *)arguments[1]);                        \
        ((procedure *)target)(&object, &code);                              \
        return MPI_SUCCESS;                                                 \
    }                                                                       \
    void *name##_handler_f2c(procedure *target) { return (void *)gomca_adapt(adapt_##name, (uintptr_t)target); }
HANDLER(Comm, comms)
HANDLER(File, files)
HANDLER(Session, sessions)
HANDLER(Win, wins)
