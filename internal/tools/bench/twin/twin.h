/* The C twin of package kernel: the same loops, for any MPI library.
 * A change to a loop here needs the same change there. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#ifdef WITH_SHMEM
#include <shmem.h>
#endif

/* A loop is a kernel made ready for one size. */
struct loop {
	void (*run)(long n);  /* does n iterations */
	void (*verify)(void); /* checks all that the last one received; may be NULL */
	long ops;             /* operations in an iteration, or ONCE */
};

enum { ONCE = 0 }; /* one iteration is run, and not timed */

extern int rank, size;
extern MPI_Comm living; /* the world, less a rank that a kernel has killed */
extern size_t bytes;  /* the task's size, or its time in microseconds */
extern double budget; /* nanoseconds for a task */

/* buffer returns zeroed elements that last until the task ends. */
void *buffer(size_t count, size_t unit);
int mpi_allocates_window(void);
_Noreturn void fail(const char *why);
double now(void); /* in nanoseconds */
double median(double *values, int count);

/* These time themselves. */
double time_after_wait(void);
double time_lost(void);
double time_to_shrink(void);
double time_spawn(char *self);

/* be_spawned is the whole work of the ranks that time_spawn starts. */
int be_spawned(MPI_Comm parent);

/* These return a loop with no run if the kernel is not one of theirs. */
struct loop file_loop(const char *kernel);
struct loop window_loop(const char *kernel);
struct loop partitioned_loop(const char *kernel);
struct loop pair_loop(const char *kernel);
struct loop collective_loop(const char *kernel);
struct loop program_loop(const char *kernel);
struct loop shmem_loop(const char *kernel);

#define WORLD MPI_COMM_WORLD
#define COUNT(array) (sizeof(array) / sizeof *(array))
