// Two ranks exchange buffers in the ways that a fabric's component must take care over.
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: rank %d: %s\n", __LINE__, rank, #condition), exit(1)))

static int rank, other;

static char *map(void *at, size_t size) {
    char *memory = mmap(at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static void fill(char *data, int size, int seed) {
    for (int i = 0; i < size; i += 61) data[i] = seed + i / 61 + i / 65521;
}

static void verify(const char *data, int size, int seed) {
    for (int i = 0; i < size; i += 61) CHECK(data[i] == (char)(seed + i / 61 + i / 65521));
}

static int count_of(MPI_Status *status) {
    int count;
    MPI_Get_count(status, MPI_BYTE, &count);
    return count;
}

static void pass(char *data, int size, int seed) {
    if (rank == 0) {
        fill(data, size, seed);
        MPI_Send(data, size, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Recv(data, size, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        verify(data, size, seed);
    }
}

// Each address is used again for other pages.
static void replaced(void) {
    enum { SIZE = 256 << 10 };
    char *mapped = map(NULL, SIZE), *allocated;
    for (int i = 0; i < 5; i++) {
        pass(map(mapped, SIZE), SIZE, i);
        madvise(mapped, SIZE, MADV_DONTNEED);
        pass(mapped, SIZE, i + 50);
        pass(allocated = malloc(SIZE), SIZE, i);
        free(allocated);
        MPI_Alloc_mem(SIZE, MPI_INFO_NULL, &allocated);
        pass(allocated, SIZE, i);
        MPI_Free_mem(allocated);
    }
}

static void reused(void) {
    char *data = malloc(500000);
    for (int i = 0; i < 200; i++) pass(data, 500000, i);
}

// A direct call begins each of these, and most outlast it.
static void resumed(void) {
    static char out[40][9000], in[9000];
    MPI_Request requests[40];
    MPI_Status status;
    for (int size = 0; size < 9000; size = 3 * size + 1) {
        if (rank == size % 2) usleep(3000);
        for (int i = 0; i < 40; i++) {
            fill(out[i], size, i + rank);
            MPI_Isend(out[i], size, MPI_BYTE, other, i, WORLD, &requests[i]);
        }
        for (int i = 0; i < 40; i++) {
            MPI_Recv(in, sizeof in, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
            CHECK(status.MPI_TAG == i && count_of(&status) == size);
            verify(in, size, i + other);
        }
        MPI_Waitall(40, requests, MPI_STATUSES_IGNORE);
        if (rank != size % 2) usleep(3000);
        MPI_Sendrecv(out[0], size, MPI_BYTE, other, 0, in, size, MPI_BYTE, other, 0, WORLD, &status);
        verify(in, size, other);
        MPI_Sendrecv_replace(in, size, MPI_BYTE, other, 0, other, 0, WORLD, &status);
        verify(in, size, rank);
    }
    int found;
    MPI_Barrier(WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, &status);
    CHECK(!found);
    MPI_Barrier(WORLD);
}

// These are longer than one message of the strict provider, and are received out of order.
static void long_messages(void) {
    enum { SIZE = 9 << 20, N = 4 };
    char *data = map(NULL, N * SIZE);
    MPI_Request requests[N];
    MPI_Message first;
    MPI_Status status;
    if (rank == 0) {
        for (int i = 0; i < N; i++) {
            fill(data + i * SIZE, SIZE - i, i);
            MPI_Isend(data + i * SIZE, SIZE - i, MPI_BYTE, 1, 7, WORLD, &requests[i]);
        }
        MPI_Waitall(N, requests, MPI_STATUSES_IGNORE);
        return;
    }
    MPI_Mprobe(0, 7, WORLD, &first, &status);
    CHECK(count_of(&status) == SIZE);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    CHECK(count_of(&status) == SIZE - 1);
    MPI_Recv(data, SIZE, MPI_BYTE, 0, 7, WORLD, &status);
    verify(data, count_of(&status), 1);
    int class;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Recv(data, 10, MPI_BYTE, 0, 7, WORLD, &status), &class);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    CHECK(class == MPI_ERR_TRUNCATE);
    MPI_Datatype halves;
    MPI_Type_vector(2, SIZE / 2, SIZE, MPI_BYTE, &halves);
    MPI_Type_commit(&halves);
    MPI_Recv(data, 1, halves, 0, 7, WORLD, &status);
    memmove(data + SIZE / 2, data + SIZE, SIZE / 2);
    verify(data, SIZE - 3, 3);
    MPI_Mrecv(data, SIZE, MPI_BYTE, &first, &status);
    verify(data, SIZE, 0);
}

static void roomy(void) {
    MPI_Count size = 4ll << 30;
    char *data = map(NULL, size);
    MPI_Status status;
    if (rank == 0) {
        MPI_Send("hello", 6, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Recv_c(data, size, MPI_BYTE, 0, 0, WORLD, &status);
        CHECK(count_of(&status) == 6 && !strcmp(data, "hello"));
    }
}

static void huge(void) {
    MPI_Count size = (4ll << 30) + 5, count;
    char *data = map(NULL, size);
    MPI_Status status;
    if (rank == 0) {
        strcpy(data + size - 10, "the end");
        MPI_Send_c(data, size, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Recv_c(data, size, MPI_BYTE, 0, 0, WORLD, &status);
        MPI_Get_count_c(&status, MPI_BYTE, &count);
        CHECK(count == size && !strcmp(data + size - 10, "the end"));
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    if (!strcmp(argv[1], "reused")) {
        reused();
    } else if (!strcmp(argv[1], "huge")) {
        huge();
    } else {
        resumed();
        replaced();
        long_messages();
        roomy();
    }
    return MPI_Finalize();
}
