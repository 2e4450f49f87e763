// Checks objects before they are ready, after they are freed, and across a fork.
// The argument is the program's number in the job.
#include "check.h"

#include <sys/wait.h>
#include <unistd.h>

static void freed_handles(void) {
    MPI_Datatype type, stale_type;
    MPI_Info info, stale_info;
    MPI_Request request, stale_request;
    int n;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int i = 0; i < 100; i++) {
        MPI_Type_contiguous(2, MPI_INT, &type);
        MPI_Info_create(&info);
        MPI_Recv_init(&n, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        if (i == 0) {
            stale_type = type, stale_info = info, stale_request = request;
        } else {
            CHECK(MPI_Type_size(stale_type, &n) == MPI_ERR_TYPE);
            CHECK(MPI_Info_get_nkeys(stale_info, &n) == MPI_ERR_INFO);
            CHECK(MPI_Start(&stale_request) == MPI_ERR_REQUEST);
        }
        MPI_Type_free(&type);
        MPI_Info_free(&info);
        MPI_Request_free(&request);
    }
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

// The others begin only after rank 0's calls, so its duplicate cannot be ready, unless it is alone.
static void pending_duplicate(void) {
    MPI_Comm dup;
    MPI_Request request;
    MPI_Errhandler handler;
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    if (rank != 0) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Comm_idup(WORLD, &dup, &request);
    MPI_Comm_set_errhandler(dup, MPI_ERRORS_RETURN);
    MPI_Comm_set_name(dup, "early");
    if (rank == 0 && size > 1) CHECK(MPI_Barrier(dup) == MPI_ERR_COMM);
    for (int other = 1; other < size && rank == 0; other++) MPI_Send(NULL, 0, MPI_INT, other, 0, WORLD);
    MPI_Wait(&request, IGNORE);
    MPI_Comm_get_errhandler(dup, &handler);
    MPI_Comm_get_name(dup, name, &length);
    CHECK(handler == MPI_ERRORS_RETURN && strcmp(name, "early") == 0 && MPI_Barrier(dup) == MPI_SUCCESS);
    MPI_Comm_free(&dup);
}

// The second block is too large for the mapping that holds the first.
static void memory_across_fork(void) {
    enum { LARGE = 40 << 20 };
    volatile char *small, *large;
    int go[2], status;
    MPI_Alloc_mem(100, MPI_INFO_NULL, &small);
    MPI_Alloc_mem(LARGE, MPI_INFO_NULL, &large);
    small[0] = small[1] = large[0] = large[LARGE - 1] = 1;
    CHECK(pipe(go) == 0);
    pid_t child = fork();
    if (child == 0) {
        int unchanged = read(go[0], &status, 1) == 1 && small[0] == 1 && large[0] == 1;
        small[1] = large[LARGE - 1] = 2;
        _exit(!unchanged);
    }
    small[0] = large[0] = 3;
    CHECK(write(go[1], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    CHECK(small[1] == 1 && large[LARGE - 1] == 1);
    MPI_Free_mem((void *)small);
    MPI_Free_mem((void *)large);
}

static void launcher_attributes(int program) {
    int *value, found;
    MPI_Comm_get_attr(WORLD, MPI_APPNUM, &value, &found);
    CHECK(found && *value == program);
    MPI_Comm_get_attr(WORLD, MPI_UNIVERSE_SIZE, &value, &found);
    const char *slots = getenv("OMPI_UNIVERSE_SIZE");
    CHECK(found && *value == (slots ? atoi(slots) : 1));
}

static void sized_types(void) {
    MPI_Datatype type;
    int bytes;
    CHECK(MPI_Type_match_size(MPI_TYPECLASS_REAL, 2, &type) == MPI_SUCCESS && type == MPI_REAL2);
    CHECK(MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 4, &type) == MPI_SUCCESS && type == MPI_COMPLEX4);
    MPI_Type_create_f90_real(6, 30, &type);
    CHECK(MPI_Type_size(type, &bytes) == MPI_SUCCESS && bytes == 4);
    MPI_Type_create_f90_complex(33, 4000, &type);
    CHECK(MPI_Type_size(type, &bytes) == MPI_SUCCESS && bytes == 32);
}

int main(int argc, char **argv) {
    start(MPI_THREAD_SINGLE);
    freed_handles();
    pending_duplicate();
    memory_across_fork();
    launcher_attributes(atoi(argv[argc - 1]));
    sized_types();
    return finish();
}
