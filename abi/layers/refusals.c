// What a layer says to a program that it cannot serve.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "layer.h"

CORE(Comm_call_errhandler);
CORE(Comm_get_errhandler);
CORE(Errhandler_free);

static _Noreturn void quit(void) {
    fflush(NULL);
    _exit(1);
}

int refuse_extension(const char *name, abi_handle comm) {
    MPI_Errhandler handler;
    int code = gomca_mpi_Comm_get_errhandler(comms_in(comm), &handler);
    if (code != MPI_SUCCESS) return errors_out(code);
    if (handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_ABORT)
        fprintf(stderr, "gomca: %s: not supported: it is an extension of another MPI\n", name);
    gomca_mpi_Errhandler_free(&handler);
    gomca_mpi_Comm_call_errhandler(comms_in(comm), MPI_ERR_UNSUPPORTED_OPERATION);
    return ABI_ERR_UNSUPPORTED_OPERATION;
}

void refuse_private(const char *name) {
    fprintf(stderr, "gomca: the program needs %s, a private symbol of its own MPI, as the callbacks of the C++ bindings do. Run it on that MPI, without --abi.\n", name);
    quit();
}

// abi_of returns the value of --abi that serves a library, or NULL if it is no MPI. Package launch/abi has the same list.
static const char *abi_of(const char *soname) {
    if (!strcmp(soname, "libmpi.so.12") || !strcmp(soname, "libmpich.so.12")) return "mpich";
    if (!strcmp(soname, "libmpi.so.40")) return "openmpi";
    return strcmp(soname, "libmpi_abi.so.1") ? NULL : "none";
}

static int same_directory(const char *a, const char *b) {
    const char *end = strrchr(a, '/');
    return end && !strncmp(a, b, end - a + 1) && !strchr(b + (end - a) + 1, '/');
}

static int check_library(struct dl_phdr_info *library, size_t size, void *layer) {
    const ElfW(Dyn) *entries = NULL;
    uintptr_t strings = 0;
    if (same_directory(layer, library->dlpi_name)) return 0;
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC) entries = (void *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (strings < library->dlpi_addr) strings += library->dlpi_addr; // the loader relocates only a writable table

    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++) {
        const char *needed = entry->d_tag == DT_NEEDED ? (char *)strings + entry->d_un.d_val : "", *abi = abi_of(needed);
        if (abi && strcmp(abi, ABI_NAME)) {
            fprintf(stderr, "gomca: %s was built for %s, which --abi " ABI_NAME " does not serve. Use --abi %s.\n",
                    *library->dlpi_name ? library->dlpi_name : program_invocation_name, needed, abi);
            quit();
        }
    }
    return 0;
}

// check_libraries ends a process that holds code for another ABI, whose calls would come
// here. mcarun checks the program, but cannot see what a script or an interpreter loads.
void check_libraries(void) {
    Dl_info layer;
    if (dladdr(check_libraries, &layer)) dl_iterate_phdr(check_library, (void *)layer.dli_fname);
}
