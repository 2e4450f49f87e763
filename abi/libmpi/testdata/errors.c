// Bad input: "return" checks the classes, and each other mode ends the job in some way.
#include "check.h"

#include <limits.h>

static int handled;
static MPI_Comm culprit;

static void handler(MPI_Comm *comm, int *code, ...) { culprit = *comm, handled = *code; }

#define GIVES(class, on, call) (handled = 0, CHECK(call == class && handled == class && culprit == on))

static int classes(void) {
    int x[2] = {0}, length;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Errhandler h;
    MPI_Comm copy, stale, self = MPI_COMM_SELF, world = WORLD;
    MPI_Datatype raw;
    MPI_Request r[2], used;
    MPI_Status s[2];
    MPI_Comm_create_errhandler(handler, &h);
    MPI_Comm_set_errhandler(WORLD, h), MPI_Comm_set_errhandler(self, h);
    MPI_Errhandler_free(&h);
    MPI_Comm_dup(WORLD, &copy);
    stale = copy;
    MPI_Comm_free(&copy), MPI_Comm_dup(WORLD, &copy);
    MPI_Type_contiguous(2, MPI_INT, &raw);

    GIVES(MPI_ERR_COMM, self, MPI_Comm_rank(stale, x));
    MPI_Datatype pair, freed;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    freed = pair;
    MPI_Type_free(&pair);
    GIVES(MPI_ERR_TYPE, self, MPI_Type_size(freed, x));
    MPI_Type_contiguous(2, MPI_INT, &pair);
    GIVES(MPI_ERR_TYPE, self, MPI_Type_size(freed, x));
    GIVES(MPI_ERR_COMM, self, MPI_Comm_size(MPI_COMM_NULL, x));
    GIVES(MPI_ERR_COMM, self, MPI_Barrier((MPI_Comm)raw));
    GIVES(MPI_ERR_COMM, self, MPI_Barrier((MPI_Comm)x));
    GIVES(MPI_ERR_COMM, WORLD, MPI_Comm_free(&world));
    GIVES(MPI_ERR_ARG, WORLD, MPI_Comm_rank(WORLD, NULL));
    GIVES(MPI_ERR_COUNT, copy, MPI_Send(x, -1, MPI_INT, 0, 0, copy));
    GIVES(MPI_ERR_RANK, copy, MPI_Isend(x, 1, MPI_INT, size, 0, copy, r));
    GIVES(MPI_ERR_RANK, copy, MPI_Send(x, 1, MPI_INT, MPI_ANY_SOURCE, 0, copy));
    GIVES(MPI_ERR_TAG, copy, MPI_Isend(x, 1, MPI_INT, 0, MPI_ANY_TAG, copy, r));
    GIVES(MPI_ERR_TAG, copy, MPI_Recv(x, 1, MPI_INT, 0, -1, copy, s));
    GIVES(MPI_ERR_TYPE, copy, MPI_Send(x, 1, MPI_DATATYPE_NULL, 0, 0, copy));
    GIVES(MPI_ERR_TYPE, copy, MPI_Send(x, 1, raw, 0, 0, copy));
    GIVES(MPI_ERR_BUFFER, copy, MPI_Send(NULL, 1, MPI_INT, 0, 0, copy));
    GIVES(MPI_ERR_BUFFER, copy, MPI_Ibsend(x, 1, MPI_INT, 0, 0, copy, r));
    GIVES(MPI_ERR_ROOT, copy, MPI_Ibcast(x, 1, MPI_INT, size, copy, r));
    GIVES(MPI_ERR_OP, copy, MPI_Allreduce(x, x + 1, 1, MPI_FLOAT, MPI_BAND, copy));
    GIVES(MPI_ERR_REQUEST, self, MPI_Waitall(INT_MAX, (MPI_Request[]){MPI_REQUEST_NULL, 0}, MPI_STATUSES_IGNORE));
    GIVES(MPI_ERR_GROUP, copy, MPI_Comm_create(copy, MPI_GROUP_NULL, &stale));
    GIVES(MPI_ERR_TOPOLOGY, copy, MPI_Cartdim_get(copy, x));
    GIVES(MPI_ERR_KEYVAL, copy, MPI_Comm_set_attr(copy, MPI_TAG_UB, x));
    GIVES(MPI_ERR_BASE, self, MPI_Free_mem(x));
    GIVES(MPI_ERR_PORT, copy, MPI_Comm_accept("port", MPI_INFO_NULL, 0, copy, &stale));
    MPI_Error_string(handled, text, &length);
    CHECK(strstr(text, "MPI_Comm_accept"));

    MPI_Isend(x, 2, MPI_INT, rank, 0, copy, &r[0]);
    MPI_Irecv(x, 1, MPI_INT, rank, 0, copy, &r[1]);
    used = r[1];
    GIVES(MPI_ERR_IN_STATUS, copy, MPI_Waitall(2, r, s));
    CHECK(s[0].MPI_ERROR == MPI_SUCCESS && s[1].MPI_ERROR == MPI_ERR_TRUNCATE);
    GIVES(MPI_ERR_REQUEST, self, MPI_Wait(&used, s));

    CHECK(MPI_Allreduce(x, x + 1, rank ? 1 : -1, MPI_INT, MPI_SUM, copy) != MPI_SUCCESS); // leaves nobody waiting
    CHECK(MPI_Allreduce(&rank, x, 1, MPI_INT, MPI_SUM, copy) == MPI_SUCCESS && x[0] == 1);
    return finish();
}

#define IS(name) (!strcmp(argv[argc - 1], name))

int main(int argc, char **argv) {
    if (IS("early")) MPI_Barrier(WORLD);
    start(MPI_THREAD_SINGLE);
    if (IS("return")) return classes();
    if (rank == 1) {
        if (IS("rank")) MPI_Send(&rank, 1, MPI_INT, 7, 0, WORLD);
        if (IS("collective")) MPI_Bcast_c(&rank, -1, MPI_INT, 0, WORLD);
        if (IS("replace")) MPI_Allreduce(&rank, &size, 1, MPI_INT, MPI_REPLACE, MPI_COMM_SELF);
        if (IS("join")) MPI_Comm_join(-1, &(MPI_Comm){MPI_COMM_NULL});
        if (IS("abort")) puts("last words"), MPI_Abort(WORLD, 42);
        if (IS("wild")) MPI_Send((void *)0x5000, 1, MPI_INT, 0, 0, WORLD);
    }
    MPI_Finalize();
    return MPI_Comm_rank(WORLD, &rank);
}
