#define CHECK(condition) if (.not. (condition)) error stop __LINE__
#define WORLD MPI_COMM_WORLD
