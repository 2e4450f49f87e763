// What the library's own threads do while the program computes.
#include "check.h"

#include <sys/resource.h>
#include <unistd.h>

static void compute(double seconds) {
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) continue;
}

// wakeups counts how often the other threads have slept.
static long wakeups(void) {
    struct rusage all, own;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    return all.ru_nvcsw - own.ru_nvcsw;
}

// Left to itself, Go's monitor wakes several times between any two of these calls.
static void quiet(void) {
    compute(0.1);
    long before = wakeups();
    double began = MPI_Wtime();
    for (int i = 0; i < 500; i++) {
        MPI_Comm copy;
        compute(0.0005);
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        MPI_Comm_free(&copy);
    }
    CHECK(wakeups() - before < 1000 * (MPI_Wtime() - began));
}

// Rank 0 makes no call until rank 1 has its message, which is too long to be buffered.
static void transfer(const char *file) {
    enum { LENGTH = 64 << 20 };
    char *data = calloc(LENGTH, 1);
    MPI_Request request;
    if (rank == 0) {
        data[LENGTH - 1] = 7;
        MPI_Isend(data, LENGTH, MPI_CHAR, 1, 0, WORLD, &request);
        while (unlink(file)) compute(0.001);
        MPI_Wait(&request, IGNORE);
        return;
    }
    MPI_Recv(data, LENGTH, MPI_CHAR, 0, 0, WORLD, IGNORE);
    CHECK(data[LENGTH - 1] == 7 && fclose(fopen(file, "w")) == 0);
}

int main(int argc, char **argv) {
    start(MPI_THREAD_SINGLE);
    argc > 1 ? transfer(argv[1]) : quiet();
    return finish();
}
