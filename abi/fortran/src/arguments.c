#define _GNU_SOURCE
#include "arguments.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define DEFINE_COMMON(name, bytes) EXPORT _Alignas(64) common_unit name[bytes / sizeof(common_unit)];
COMMON_BLOCKS(DEFINE_COMMON)

void give_up(const char *why) {
    fprintf(stderr, "gomca: %s\n", why);
    exit(1);
}

void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory) give_up("out of memory for the arguments of an MPI call from Fortran");
    return memory;
}

struct block {
    struct block *next;
    char data[];
};

void *take_block(struct scratch *s, size_t bytes) {
    struct block *block = allocate(sizeof *block + bytes);
    block->next = s->blocks;
    s->blocks = block;
    return block->data;
}

void free_blocks(struct block *block) {
    for (struct block *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

char *string_f2c(struct scratch *s, const char *text, size_t length) {
    while (length > 0 && text[length - 1] == ' ') length--;
    char *copy = take(s, length + 1, 1);
    memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

char *word_f2c(struct scratch *s, const char *text, size_t length) {
    char *copy = string_f2c(s, text, length);
    return copy + strspn(copy, " ");
}

void string_c2f(const char *text, char *to, size_t length) {
    size_t used = strnlen(text, length);
    memcpy(to, text, used);
    memset(to + used, ' ', length - used);
}

// words_f2c converts count strings that lie step bytes apart, and ends them with a null pointer.
static char **words_f2c(struct scratch *s, const char *first, size_t length, size_t step, int count) {
    char **words = take(s, count + 1, sizeof *words);
    for (int i = 0; i < count; i++) words[i] = word_f2c(s, first + i * step, length);
    words[count] = NULL;
    return words;
}

// words_until_blank is for a list that a blank string ends.
static char **words_until_blank(struct scratch *s, const char *first, size_t length, size_t step) {
    int count = 0;
    while (*word_f2c(s, first + count * step, length)) count++;
    return words_f2c(s, first, length, step, count);
}

char **commands_f2c(struct scratch *s, const char *commands, size_t length, int count) {
    return words_f2c(s, commands, length, length, count > 0 ? count : 0);
}

char **argv_f2c(struct scratch *s, const char *argv, size_t length) {
    return argv == (char *)F_ARGV_NULL ? NULL : words_until_blank(s, argv, length, length);
}

// Each command has a row of argvs.
char ***argvs_f2c(struct scratch *s, const char *argvs, size_t length, int count) {
    if (argvs == (char *)F_ARGVS_NULL) return NULL;
    char ***lists = take(s, count, sizeof *lists);
    for (int i = 0; i < count; i++) lists[i] = words_until_blank(s, argvs + i * length, length, count * length);
    return lists;
}

bool is_root(int comm, int root) {
    int rank;
    return !PMPI_Comm_rank(Comm_f2c(comm), &rank) && rank == root;
}

int peer_count(int number) {
    MPI_Comm comm = Comm_f2c(number);
    int inter, size = 0;
    if (PMPI_Comm_test_inter(comm, &inter)) return 0;
    (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &size);
    return size;
}

int neighbor_count(int number, bool sending) {
    MPI_Comm comm = Comm_f2c(number);
    int topology, rank, weighted, in = 0, out = 0;
    if (PMPI_Topo_test(comm, &topology)) return 0;
    switch (topology) {
    case MPI_UNDEFINED:
        return 0;
    case MPI_CART:
        PMPI_Cartdim_get(comm, &out);
        return 2 * out;
    case MPI_GRAPH:
        PMPI_Comm_rank(comm, &rank);
        PMPI_Graph_neighbors_count(comm, rank, &out);
        return out;
    }
    PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    return sending ? out : in;
}

extern void _gfortran_flush_i4(int *unit) __attribute__((weak));

static void *flush_all(void *unused) {
    _gfortran_flush_i4(NULL);
    return NULL;
}

// The caller may be in the middle of a write, and hold a unit's lock. So another
// thread flushes, and has a second for it.
void flush_units(void) {
    pthread_t thread;
    if (!_gfortran_flush_i4 || pthread_create(&thread, NULL, flush_all, NULL)) return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    pthread_timedjoin_np(thread, NULL, &deadline);
}
