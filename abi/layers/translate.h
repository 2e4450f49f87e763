// How each kind of argument passes between an ABI and the core. See layer.h.
#pragma once

// HANDLE defines the type and the two translations of a family of handles.
#define HANDLE(family, Core, type)                                                            \
    typedef type family##_type;                                                               \
    LOCAL Core family##_in(type handle) { return (Core)(intptr_t)HANDLE_IN(family, handle); } \
    LOCAL type family##_out(Core handle) { return HANDLE_OUT(family, (int)(intptr_t)handle); }

HANDLE(comms, MPI_Comm, abi_handle)
HANDLE(datatypes, MPI_Datatype, abi_handle)
HANDLE(errhandlers, MPI_Errhandler, abi_handle)
HANDLE(files, MPI_File, uintptr_t)
HANDLE(groups, MPI_Group, abi_handle)
HANDLE(infos, MPI_Info, abi_handle)
HANDLE(messages, MPI_Message, abi_handle)
HANDLE(ops, MPI_Op, abi_handle)
HANDLE(requests, MPI_Request, abi_handle)
HANDLE(sessions, MPI_Session, abi_handle)
HANDLE(wins, MPI_Win, abi_handle)

// The codes that a program adds follow MPI_ERR_LASTCODE, so they move with it. The
// numbers between the two ABIs' last codes take their place, and none is lost.
enum { ADDED_CODES = 1 << 24 };
LOCAL int move_added_codes(long code, long from, long to) {
    long low = from < to ? from : to, span = labs(to - from) + ADDED_CODES;
    return code < low || code >= low + span ? code : low + (code - low + to - from + span) % span;
}

LOCAL __attribute__((noinline)) int errors_in(int code) {
    int class = error_classes_in(code);
    return class != code && code < ABI_ERR_LASTCODE ? class : move_added_codes(code, ABI_ERR_LASTCODE, MPI_ERR_LASTCODE);
}

LOCAL __attribute__((noinline)) int errors_out(int code) {
    int class = error_classes_out(code);
    return class != code ? class : move_added_codes(code, MPI_ERR_LASTCODE, ABI_ERR_LASTCODE);
}

LOCAL inline int result_out(int code) { return __builtin_expect(code, MPI_SUCCESS) ? errors_out(code) : ABI_SUCCESS; }

LOCAL void *addresses_in(const void *address) {
#ifdef ABI_BUFFER_AUTOMATIC
    if (address == (void *)ABI_BUFFER_AUTOMATIC) return MPI_BUFFER_AUTOMATIC;
#endif
    return address == (void *)ABI_IN_PLACE ? MPI_IN_PLACE : (void *)address;
}

LOCAL void addresses_out(void *place) {
#ifdef ABI_BUFFER_AUTOMATIC
    if (*(void **)place == MPI_BUFFER_AUTOMATIC) *(void **)place = (void *)ABI_BUFFER_AUTOMATIC;
#endif
}

LOCAL MPI_Offset displacement_in(MPI_Offset place) {
    if (place == MPI_DISPLACEMENT_CURRENT) return ABI_DISPLACEMENT_CURRENT; // which stays invalid
    return place == ABI_DISPLACEMENT_CURRENT ? MPI_DISPLACEMENT_CURRENT : place;
}

// Open MPI's MPI_T_PVAR_ALL_HANDLES is -1. MPICH's is a variable, which holds the core's.
LOCAL inline MPI_T_pvar_handle pvar_handle_in(MPI_T_pvar_handle handle) { return (intptr_t)handle == -1 ? MPI_T_PVAR_ALL_HANDLES : handle; }

// What the core leaves alone, the layer must too. It finds UNSET still there.
enum { UNSET = INT_MIN };

// A value that the core writes. Each macro here declares c_NAME, the core's argument.
#define VALUE_OUT(name, Core, family) VALUE(name, Core, (Core)UNSET)
#define VALUE_INOUT(name, Core, family) VALUE(name, Core, name ? family##_in(*name) : (Core)UNSET)
#define VALUE(name, Core, initial) Core old_##name = initial, new_##name = old_##name, *c_##name = name ? &new_##name : NULL
#define END_VALUE(name, Core, family) \
    if (new_##name != old_##name) *name = family##_out(new_##name)

// A short array is copied to the stack. Without memory for a long one, the core reports a null pointer.
enum { SHORT_ARRAY = 128 };
#define ARRAY(name, Core, length, given)          \
    long length_##name = length;                  \
    Core stack_##name[SHORT_ARRAY];               \
    Core *c_##name = !(given) ? NULL : length_##name <= SHORT_ARRAY ? stack_##name : calloc(length_##name, sizeof(Core))
#define EACH(name) for (long i = 0, end = c_##name ? length_##name : 0; i < end; i++)
#define END_ARRAY(name) \
    if (length_##name > SHORT_ARRAY) free(c_##name)

#define ARRAY_IN(name, Core, family, length) \
    ARRAY(name, Core, length, name);         \
    EACH(name) c_##name[i] = family##_in(name[i])
#define END_ARRAY_IN(name, Core, family, length) END_ARRAY(name)

#define ARRAY_INOUT ARRAY_IN
#define END_ARRAY_INOUT(name, Core, family, length) \
    EACH(name) name[i] = family##_out(c_##name[i]); \
    END_ARRAY(name)

#define ARRAY_OUT(name, Core, family, length) \
    ARRAY(name, Core, length, name);          \
    EACH(name) c_##name[i] = (Core)UNSET
#define END_ARRAY_OUT(name, Core, family, length)                                  \
    EACH(name) if (c_##name[i] != (Core)UNSET) name[i] = family##_out(c_##name[i]); \
    END_ARRAY(name)

// The private fields of the core's status, as in cabi/status.go.
enum { CANCELLED, LOW_BYTES, HIGH_BYTES };

LOCAL int is_wanted(const abi_status *status) { return status && status != (void *)ABI_STATUS_IGNORE; }

LOCAL MPI_Status *blank_status(MPI_Status *core) {
    *core = (MPI_Status){MPI_ANY_SOURCE, MPI_ANY_TAG, UNSET, {[HIGH_BYTES] = UNSET}};
    return core;
}

LOCAL MPI_Status *status_in(const abi_status *status, MPI_Status *core) {
    uint64_t bytes = status_bytes(status);
    *core = (MPI_Status){ranks_in(status->source), tags_in(status->tag), status->error ? errors_in(status->error) : MPI_SUCCESS,
                         {[CANCELLED] = status_cancelled(status), [LOW_BYTES] = bytes, [HIGH_BYTES] = bytes >> 32}};
    return core;
}

// status_out stores the error only if it is no longer old_error.
LOCAL void status_out(const MPI_Status *core, abi_status *status, int old_error) {
    const int *private = core->MPI_internal;
    if (core->MPI_ERROR != old_error) status->error = result_out(core->MPI_ERROR);
    if (private[HIGH_BYTES] == UNSET) return;
    status->source = ranks_out(core->MPI_SOURCE);
    status->tag = tags_out(core->MPI_TAG);
    set_status(status, (uint64_t)private[HIGH_BYTES] << 32 | (uint32_t)private[LOW_BYTES], private[CANCELLED]);
}

#define STATUS_IN(name) MPI_Status core_##name, *c_##name = is_wanted(name) ? status_in(name, &core_##name) : NULL

#define STATUS_OUT(name) MPI_Status core_##name, *c_##name = is_wanted(name) ? blank_status(&core_##name) : NULL
#define END_STATUS_OUT(name) \
    if (c_##name) status_out(c_##name, name, UNSET)

#define STATUS_INOUT(name) \
    STATUS_IN(name);       \
    int error_##name = c_##name ? c_##name->MPI_ERROR : UNSET
#define END_STATUS_INOUT(name) \
    if (c_##name) status_out(c_##name, name, error_##name)

#define STATUSES_OUT(name, length)                    \
    ARRAY(name, MPI_Status, length, is_wanted(name)); \
    EACH(name) blank_status(&c_##name[i])
#define END_STATUSES_OUT(name, length)                    \
    EACH(name) status_out(&c_##name[i], &name[i], UNSET); \
    END_ARRAY(name)

LOCAL void string_out(const char *core, char *string, size_t room, int *length) {
    size_t kept = strnlen(core, room - 1);
    memcpy(string, core, kept);
    string[kept] = '\0';
    if (length) *length = kept;
}

#define STRING_OUT(name, room, length) char core_##name[MPI_##room], *c_##name = name ? core_##name : NULL
#define END_STRING_OUT(name, room, length) \
    if (outcome == MPI_SUCCESS) string_out(core_##name, name, ABI_##room, length)
