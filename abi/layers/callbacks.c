// Adapters call the program's callbacks in its own ABI. Each has the name of the
// callback's type, and gets the arguments that the core would have passed.
#include "layer.h"

// Every callback takes at most six integers or pointers, which amd64 and arm64 pass in
// the same registers whatever their types.
static int call(uintptr_t function, uintptr_t a, uintptr_t b, const uintptr_t *rest) {
    return ((int (*)(uintptr_t, ...))function)(a, b, rest[2], rest[3], rest[4], rest[5]);
}

#define ADAPTER(type) HIDDEN int adapt_##type(uintptr_t function, const uintptr_t *arguments)

// The key, which follows the object, is one that the program made, and so the same in every ABI.
#define OBJECT_FIRST(type, family) \
    ADAPTER(type) { return errors_in(call(function, family##_out((void *)arguments[0]), arguments[1], arguments)); }

OBJECT_FIRST(MPI_Copy_function, comms)
OBJECT_FIRST(MPI_Delete_function, comms)
OBJECT_FIRST(MPI_Comm_copy_attr_function, comms)
OBJECT_FIRST(MPI_Comm_delete_attr_function, comms)
OBJECT_FIRST(MPI_Type_copy_attr_function, datatypes)
OBJECT_FIRST(MPI_Type_delete_attr_function, datatypes)
OBJECT_FIRST(MPI_Win_copy_attr_function, wins)
OBJECT_FIRST(MPI_Win_delete_attr_function, wins)
OBJECT_FIRST(MPI_Datarep_extent_function, datatypes)

ADAPTER(MPI_Datarep_conversion_function) { return errors_in(call(function, arguments[0], datatypes_out((void *)arguments[1]), arguments)); }

#define ERROR_HANDLER(type, family)                                      \
    ADAPTER(type) {                                                      \
        family##_type object = family##_out(*(void **)arguments[0]);     \
        int code = errors_out(*(int *)arguments[1]);                     \
        ((void (*)(void *, int *, ...))function)(&object, &code, NULL);  \
        return MPI_SUCCESS;                                              \
    }

ERROR_HANDLER(MPI_Comm_errhandler_function, comms)
ERROR_HANDLER(MPI_File_errhandler_function, files)
ERROR_HANDLER(MPI_Session_errhandler_function, sessions)
ERROR_HANDLER(MPI_Win_errhandler_function, wins)

ADAPTER(MPI_User_function) {
    abi_handle type = datatypes_out(*(MPI_Datatype *)arguments[3]);
    ((void (*)(uintptr_t, uintptr_t, uintptr_t, abi_handle *))function)(arguments[0], arguments[1], arguments[2], &type);
    return MPI_SUCCESS;
}

ADAPTER(MPI_Grequest_free_function) { return errors_in(call(function, arguments[0], 0, arguments)); }
ADAPTER(MPI_Grequest_cancel_function) { return errors_in(call(function, arguments[0], arguments[1], arguments)); }

ADAPTER(MPI_Grequest_query_function) {
    MPI_Status *core = (MPI_Status *)arguments[1];
    abi_status status = {0};
    status_out(core, &status, UNSET);
    int code = call(function, arguments[0], (uintptr_t)&status, arguments);
    status_in(&status, core);
    return errors_in(code);
}
