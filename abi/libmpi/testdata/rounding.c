// A reduction rounds as its caller does, although the caller sleeps while it ends.
#include "check.h"

#include <fenv.h>
#include <unistd.h>

int main(void) {
    start(MPI_THREAD_SINGLE);
    MPI_Barrier(WORLD);

    double tiny = rank ? 0x1p-200 : 1, up, nearest;
    long double long_tiny = tiny, long_up;
    MPI_Request requests[3];
    if (rank == 0) usleep(50000);
    fesetround(FE_UPWARD);
    MPI_Iallreduce(&tiny, &up, 1, MPI_DOUBLE, MPI_SUM, WORLD, &requests[0]);
    MPI_Iallreduce(&long_tiny, &long_up, 1, MPI_LONG_DOUBLE, MPI_SUM, WORLD, &requests[1]);
    fesetround(FE_TONEAREST);
    MPI_Iallreduce(&tiny, &nearest, 1, MPI_DOUBLE, MPI_SUM, WORLD, &requests[2]);
    fesetround(FE_UPWARD);
    if (rank == 1) usleep(200000);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);

    CHECK(up > 1 && long_up > 1 && nearest == 1);
    CHECK(fegetround() == FE_UPWARD);
    return finish();
}
