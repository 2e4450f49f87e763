// The last rank dies, and the others go on. It builds for gomca, MPICH and Open MPI.
// It needs MPI_ERRORS_RETURN as the initial error handler.
#include "check.h"
#include <signal.h>
#ifndef MPICH
#include <mpi-ext.h>
#endif

static int class_of(int code) {
    MPI_Error_class(code, &code);
    return code;
}

int main(void) {
    MPI_Comm shrunk;
    MPI_Group group;
    MPI_Request request;
    MPI_Status status;
    int flag, count, value = 0;
    start(MPI_THREAD_SINGLE);
#ifndef MPICH
    int *survives;
    MPI_Comm_get_attr(WORLD, MPIX_FT, &survives, &flag);
    CHECK(flag && *survives == 1);
#endif
    for (int i = 0; i < 3; i++) CHECK(MPI_Barrier(WORLD) == MPI_SUCCESS);
    flag = ~(1 << rank);
    CHECK(MPIX_Comm_agree(WORLD, &flag) == MPI_SUCCESS);
    if (rank == size - 1) raise(SIGKILL);

    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    CHECK(class_of(MPI_Wait(&request, IGNORE)) == MPIX_ERR_PROC_FAILED_PENDING && request != MPI_REQUEST_NULL);
    CHECK(class_of(MPI_Test(&request, &flag, IGNORE)) == MPIX_ERR_PROC_FAILED_PENDING && !flag);
    CHECK(class_of(MPI_Waitall(1, &request, MPI_STATUSES_IGNORE)) == MPI_ERR_IN_STATUS && request != MPI_REQUEST_NULL);
    CHECK(class_of(MPI_Waitall(1, &request, &status)) == MPI_ERR_IN_STATUS && class_of(status.MPI_ERROR) == MPIX_ERR_PROC_FAILED_PENDING);
    CHECK(class_of(MPI_Barrier(WORLD)) == MPIX_ERR_PROC_FAILED);
    MPIX_Comm_failure_get_acked(WORLD, &group);
    CHECK(group == MPI_GROUP_EMPTY);
    MPIX_Comm_get_failed(WORLD, &group);
    MPI_Group_size(group, &count);
    CHECK(count == 1);
    MPIX_Comm_failure_ack(WORLD);
    flag = ~(1 << rank);
    CHECK(MPIX_Comm_agree(WORLD, &flag) == MPI_SUCCESS && flag == -(1 << (size - 1)));
    MPI_Send(&size, 1, MPI_INT, next % (size - 1), 0, WORLD);
    CHECK(MPI_Wait(&request, IGNORE) == MPI_SUCCESS && value == size);

    CHECK(MPIX_Comm_agree(WORLD, &flag) == MPI_SUCCESS);
    if (rank == 0) MPIX_Comm_revoke(WORLD);
    CHECK(class_of(MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, IGNORE)) == MPIX_ERR_REVOKED);
    CHECK(MPIX_Comm_shrink(WORLD, &shrunk) == MPI_SUCCESS);
    value = 1;
    CHECK(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, shrunk) == MPI_SUCCESS && value == size - 1);
#ifndef MPICH
    MPIX_Comm_is_revoked(WORLD, &flag);
    MPIX_Comm_ack_failed(WORLD, 0, &count);
    CHECK(flag && count == 1);
    flag = rank;
    MPIX_Comm_iagree(shrunk, &flag, &request);
    CHECK(MPI_Wait(&request, IGNORE) == MPI_SUCCESS && flag == 0);
#endif
    return finish();
}
