// Checks constants, and prints the layouts that another MPI and its layer must agree on.
#include "check.h"

static void show_type(const char *name, MPI_Datatype type) {
    int bytes;
    MPI_Aint lower, extent;
    MPI_Type_size(type, &bytes);
    MPI_Type_get_extent(type, &lower, &extent);
    printf("%s: %d bytes in %ld\n", name, bytes, (long)extent);
}
#define SHOW_TYPE(type) show_type(#type, type)

int main(void) {
    start(MPI_THREAD_SINGLE);
#include CHECKS

    // The last word is beyond the status.
    struct {
        MPI_Status status;
        int beyond;
    } room = {.beyond = 99};
    MPI_Sendrecv("abc", 3, MPI_CHAR, 0, 7, (char[3]){0}, 3, MPI_CHAR, 0, 7, WORLD, &room.status);
    for (int step = 0; step < 2; step++) {
        for (size_t i = 0; i <= sizeof room.status / sizeof(int); i++) printf("%d ", ((int *)&room)[i]);
        MPI_Status_set_elements_x(&room.status, MPI_BYTE, 30000000000);
        MPI_Status_set_cancelled(&room.status, 1);
    }
    return finish();
}
