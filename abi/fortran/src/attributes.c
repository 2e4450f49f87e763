// Attributes between the languages: Fortran sets numbers, and C sets addresses.
#include <pthread.h>
#include <search.h>
#include <string.h>

#include "callbacks.h"

// A cell holds a number that Fortran set. C's value of the attribute is the cell's address.
struct cell {
    MPI_Aint value;
    int key;
};

struct key_state {
    procedure *copy, *delete;
    MPI_Aint extra, narrow;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *cells, *key_states; // trees for tsearch

static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }
static int by_content(const void *a, const void *b) { return memcmp(a, b, sizeof(struct key_state)); }

static void *insert(void *item, void **tree, int (*order)(const void *, const void *)) {
    pthread_mutex_lock(&lock);
    void **node = tsearch(item, tree, order);
    if (!node) give_up("out of memory for an attribute");
    void *found = *node;
    pthread_mutex_unlock(&lock);
    return found;
}

// cell_of is null for a value that C set, even to the address of another key's cell.
static struct cell *cell_of(int key, void *value) {
    pthread_mutex_lock(&lock);
    struct cell *cell = tfind(value, &cells, by_address) ? value : NULL;
    if (cell && cell->key != key) cell = NULL;
    pthread_mutex_unlock(&lock);
    return cell;
}

void *attribute_f2c(int key, MPI_Aint value) {
    struct cell *cell = allocate(sizeof *cell);
    *cell = (struct cell){value, key};
    return insert(cell, &cells, by_address);
}

MPI_Aint attribute_c2f(int key, void *value) {
    if (!is_predefined_key(key)) return cell_of(key, value) ? *(MPI_Aint *)value : (MPI_Aint)value;
    switch (key_f2c(key)) {
    case MPI_WIN_BASE:
        return (MPI_Aint)value;
    case MPI_WIN_SIZE:
        return *(MPI_Aint *)value;
    }
    return *(int *)value;
}

void free_attribute(int key, void *value) {
    if (!cell_of(key, value)) return;
    pthread_mutex_lock(&lock);
    tdelete(value, &cells, by_address);
    pthread_mutex_unlock(&lock);
    free(value);
}

// MPI does not say when a key has gone, so keys that are alike share a state, which stays.
void *key_state(procedure *copy, procedure *delete, MPI_Aint extra, bool narrow) {
    struct key_state *state = allocate(sizeof *state);
    *state = (struct key_state){copy, delete, extra, narrow};
    struct key_state *shared = insert(state, &key_states, by_content);
    if (shared != state) free(state);
    return shared;
}

// A narrow procedure reads and writes the low halves of the numbers.
static int copy_attribute(int object, int key, struct key_state *s, void *in, void **out, int *flag) {
    MPI_Aint extra = s->extra, value = attribute_c2f(key, in), copy = 0;
    int code = 0, keep = 0;
    s->copy(&object, &key, &extra, &value, &copy, &keep, &code);
    if (s->narrow) copy = (int)copy;
    *flag = keep && !code;
    if (*flag) *out = cell_of(key, in) ? attribute_f2c(key, copy) : (void *)copy;
    return code;
}

static int delete_attribute(int object, int key, struct key_state *s, void *in) {
    MPI_Aint extra = s->extra, value = attribute_c2f(key, in);
    int code = 0;
    s->delete(&object, &key, &value, &extra, &code);
    if (!code) free_attribute(key, in);
    return code;
}

#define DEFINE_KEY_FUNCTIONS(name, type)                                                             \
    int copy_##name##_attribute(type object, int key, void *state, void *in, void *out, int *flag) { \
        return copy_attribute(name##_c2f(object), key, state, in, out, flag);                        \
    }                                                                                                \
    int delete_##name##_attribute(type object, int key, void *value, void *state) {                  \
        return delete_attribute(name##_c2f(object), key, state, value);                              \
    }
DEFINE_KEY_FUNCTIONS(Comm, MPI_Comm)
DEFINE_KEY_FUNCTIONS(Type, MPI_Datatype)
DEFINE_KEY_FUNCTIONS(Win, MPI_Win)

// The predefined procedures, which a program may also call.

static void copy_nothing(int *object, int *key, void *extra, void *in, void *out, int *flag, int *ierror) {
    *flag = 0;
    set_error(ierror, 0);
}

static void copy_value(int *object, int *key, void *extra, MPI_Aint *in, MPI_Aint *out, int *flag, int *ierror) {
    *out = *in;
    *flag = 1;
    set_error(ierror, 0);
}

static void copy_narrow_value(int *object, int *key, void *extra, int *in, int *out, int *flag, int *ierror) {
    *out = *in;
    *flag = 1;
    set_error(ierror, 0);
}

static void delete_nothing(int *object, int *key, void *value, void *extra, int *ierror) { set_error(ierror, 0); }

#define PREDEFINED(prefix, copy)              \
    NAME(prefix##_dup_fn_, copy);             \
    NAME(prefix##_null_copy_fn_, copy_nothing); \
    NAME(prefix##_null_delete_fn_, delete_nothing)
PREDEFINED(mpi, copy_narrow_value);
PREDEFINED(mpi_comm, copy_value);
PREDEFINED(mpi_type, copy_value);
PREDEFINED(mpi_win, copy_value);
