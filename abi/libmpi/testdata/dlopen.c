// Loads the library as an interpreter would, and unloads it while its threads live.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define CALL(name) ((__typeof__(&name))dlsym(library, #name))

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library || CALL(MPI_Init)(&argc, &argv) || CALL(MPI_Barrier)(MPI_COMM_WORLD) || CALL(MPI_Finalize)() || dlclose(library)) return 1;
    usleep(20000);
    puts("ok");
}
