// Counters with a hint, beside ordinary objects and the program's variables.
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static long flag;

int main(void) {
    shmem_init();
    int me = shmem_my_pe(), n = shmem_n_pes(), next = (me + 1) % n;
    enum { COUNTERS = 20 }; // more than the card has room for
    long *counters[COUNTERS], *plain = shmem_malloc(12345);
    for (int i = 0; i < COUNTERS; i++) counters[i] = shmem_malloc_with_hints(sizeof(long), SHMEM_MALLOC_ATOMICS_REMOTE);
    fprintf(stderr, "counter at %p\n", (void *)counters[0]);
    for (int i = 0; i < COUNTERS; i++)
        for (int pe = 0; pe < n; pe++) shmem_long_atomic_add(counters[i], i + 1, pe);
    shmem_quiet();
    shmem_long_p(plain, me + 1, next);
    shmem_fence();
    shmem_long_atomic_set(&flag, 1, next);
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    CHECK(*plain == (me + n - 1) % n + 1);
    shmem_barrier_all();
    for (int i = 0; i < COUNTERS; i++) CHECK(shmem_long_atomic_fetch(counters[i], me) == n * (i + 1));
    shmem_free(counters[0]);
    CHECK(shmem_long_atomic_fetch(shmem_malloc_with_hints(sizeof(long), SHMEM_MALLOC_ATOMICS_REMOTE), next) == 0);
    long *moved = shmem_realloc(counters[1], 2 * sizeof(long));
    CHECK(moved[0] == 2 * n && moved[1] == 0);
    shmem_finalize();
    CHECK(*plain > 0);
    return 0;
}
