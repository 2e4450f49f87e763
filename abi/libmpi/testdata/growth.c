// Holds many objects of one kind at once, and checks that the CPU time for each
// does not grow with their number. The argument names the kind.
#include "check.h"

#include <shmem.h>
#include <time.h>

static void blocks(int n) {
    void **all = malloc(n * sizeof *all);
    for (int i = 0; i < n; i++) CHECK((all[i] = shmem_align(i % 2 ? 256 : 64, 64)));
    for (int i = 0; i < n; i += 2) shmem_free(all[i]);
    for (int i = 1; i < n; i += 2) CHECK((all[i] = shmem_realloc(all[i], 300)));
    for (int i = 1; i < n; i += 2) shmem_free(all[i]);
    free(all);
}

static void teams(int n) {
    shmem_team_t *all = malloc(n * sizeof *all);
    shmem_ctx_t context;
    for (int i = 0; i < n; i++) {
        CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, size, NULL, 0, &all[i]) == 0);
        CHECK(shmem_team_create_ctx(all[i], 0, &context) == 0);
    }
    for (int i = 0; i < n; i++) shmem_team_destroy(all[i]);
    free(all);
}

static void memory(int n) {
    void **all = malloc(n * sizeof *all);
    for (int i = 0; i < n; i++) MPI_Alloc_mem(64, MPI_INFO_NULL, &all[i]);
    for (int i = 0; i < n; i += 2) MPI_Free_mem(all[i]);
    for (int i = 0; i < n; i += 2) MPI_Alloc_mem(128, MPI_INFO_NULL, &all[i]);
    for (int i = 0; i < n; i++) MPI_Free_mem(all[i]);
    free(all);
}

static void idups(int n) {
    MPI_Comm *all = malloc(n * sizeof *all);
    MPI_Request *requests = malloc(n * sizeof *requests);
    for (int i = 0; i < n; i++) MPI_Comm_idup(WORLD, &all[i], &requests[i]);
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(all[n - 1]);
    for (int i = 0; i < n; i++) MPI_Comm_free(&all[i]);
    free(all), free(requests);
}

// Each duplicate has a parent of its own.
static void scattered_idups(int n) {
    MPI_Comm *all = malloc(2 * n * sizeof *all);
    MPI_Request *requests = malloc(n * sizeof *requests);
    for (int i = 0; i < n; i++) MPI_Comm_dup(WORLD, &all[i]);
    for (int i = 0; i < n; i++) {
        int parent = rank ? n - 1 - i : i;
        MPI_Comm_idup(all[parent], &all[n + parent], &requests[i]);
    }
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2 * n; i++) MPI_Comm_free(&all[i]);
    free(all), free(requests);
}

static void attributes(int n) {
    MPI_Comm first, second;
    int *keys = malloc(n * sizeof *keys), *value, found;
    MPI_Comm_dup(WORLD, &first);
    for (int i = 0; i < n; i++) {
        MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keys[i], NULL);
        MPI_Comm_set_attr(first, keys[i], &keys[i]);
    }
    MPI_Comm_dup(first, &second);
    for (int i = 0; i < n; i++) {
        MPI_Comm_get_attr(second, keys[i], &value, &found);
        CHECK(found && value == &keys[i]);
        MPI_Comm_delete_attr(second, keys[i]);
        MPI_Comm_free_keyval(&keys[i]);
    }
    MPI_Comm_free(&first), MPI_Comm_free(&second);
    free(keys);
}

static void hints(int n) {
    MPI_Info info;
    char key[MPI_MAX_INFO_KEY];
    MPI_Info_create(&info);
    for (int i = 0; i < n; i++) sprintf(key, "key%d", i), MPI_Info_set(info, key, "value");
    for (int i = 0; i < n; i++) MPI_Info_get_nthkey(info, 0, key), MPI_Info_delete(info, key);
    MPI_Info_free(&info);
}

// cost is the least CPU time of a few tries, since a busy machine only adds to it.
static double cost(void (*use)(int), int n, int times) {
    double least = 1e9;
    for (int try = 0; try < 2; try++) {
        clock_t begin = clock();
        for (int i = 0; i < times; i++) use(n);
        double spent = (double)(clock() - begin) / CLOCKS_PER_SEC;
        if (spent < least) least = spent;
    }
    return least;
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*use)(int);
        int most;
    } kinds[] = {{"blocks", blocks, 30000}, {"memory", memory, 60000}, {"idups", idups, 16000},
                 {"scattered", scattered_idups, 3000}, {"attributes", attributes, 30000}, {"hints", hints, 30000}, {"teams", teams, 5000}};
    start(MPI_THREAD_SINGLE);
    shmem_init();
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(kinds[i].name, argv[argc - 1]) != 0) continue;
        enum { BATCHES = 100 };
        double apart = cost(kinds[i].use, kinds[i].most / BATCHES, BATCHES), together = cost(kinds[i].use, kinds[i].most, 1);
        if (together > 8 * apart) return fprintf(stderr, "%.3f s in small batches, but %.3f s at once\n", apart, together), 1;
        shmem_finalize();
        return finish();
    }
    return 1;
}
