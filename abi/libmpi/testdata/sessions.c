// Sessions start without the other ranks, and after MPI_Finalize. The argument is a directory for files.
#include "check.h"

#include <unistd.h>

static char *in(const char *directory, const char *name) {
    char *path;
    CHECK(asprintf(&path, "%s/%s", directory, name) > 0);
    return path;
}

// use has a message, a collective, a window and a file on a new communicator of every rank.
static void use(MPI_Session session, const char *directory) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Win win;
    MPI_File file;
    MPI_Offset length;
    int sum, *shown, got;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "use", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank), MPI_Comm_size(comm, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(&rank, 1, MPI_INT, next, 0, comm);
    MPI_Recv(&got, 1, MPI_INT, previous, 0, comm, IGNORE);
    MPI_Buffer_detach(&shown, &sum);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK(got == previous && sum == size * (size - 1) / 2);

    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, comm, &shown, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK(*shown == previous);
    MPI_Win_free(&win);

    CHECK(!MPI_File_open(comm, in(directory, "data"), MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
    MPI_File_write_shared(file, &rank, 1, MPI_INT, IGNORE);
    MPI_Barrier(comm);
    MPI_File_get_position_shared(file, &length);
    CHECK(length == 4 * size);
    MPI_File_close(&file), MPI_Comm_free(&comm), MPI_Group_free(&group);
}

static MPI_Session open_session(void) {
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return session;
}

int main(int argc, char **argv) {
    const char *directory = argv[argc - 1], *own = getenv("PMI_RANK");
    int first = !own || !strcmp(own, "0");

    // The others start only once the first rank has.
    while (!first && access(in(directory, "started"), F_OK)) usleep(1000);
    MPI_Session session = open_session();
    fclose(fopen(in(directory, "started"), "w"));
    use(session, directory);
    MPI_Session_finalize(&session);

    start(MPI_THREAD_SINGLE);
    MPI_Finalize();

    // One that only asks needs no other rank.
    if (argc == 2 || first) {
        MPI_Info info;
        char text[16];
        int room = sizeof text, found;
        session = open_session();
        MPI_Session_get_pset_info(session, "mpi://world", &info);
        MPI_Info_get_string(info, "mpi_size", &room, text, &found);
        CHECK(found && atoi(text) == size);
        if (argc == 2) use(session, directory);
        MPI_Session_finalize(&session);
    }
    if (rank == 0) puts("ok");
    return 0;
}
