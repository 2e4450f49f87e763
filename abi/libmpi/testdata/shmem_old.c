/* OpenSHMEM 1.0, in what is both C89 and C++98. */
#include <mpp/shmem.h>
#include <stdio.h>

static long count;

int main(void) {
    start_pes(0);
    shmem_long_inc(&count, 0);
    if (_my_pe() == 0) {
        shmem_wait_until(&count, _SHMEM_CMP_EQ, _num_pes());
        printf("%d.%d: %ld PEs\n", _SHMEM_MAJOR_VERSION, _SHMEM_MINOR_VERSION, count);
    }
    return 0;
}
