// Array sections as buffers. MPI sees a section as if its elements lay side by side.
//
// A blocking call gets a contiguous copy. A call that returns before it has finished
// gets a datatype that lays its items over the section. Where no datatype can do
// that, as in a collective, it gets a copy that stays with its request.
#pragma once

#include "arguments.h"

enum { MAX_RANK = 15 };

// An array is gfortran's descriptor of an assumed-rank argument, unchanged since its release 8.
struct array {
    char *base;
    size_t offset, element_bytes;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span; // the unit of the strides, in bytes
    struct {
        ptrdiff_t stride, low, high;
    } dimensions[MAX_RANK]; // only the first rank of them exist
};

// A c_array is the descriptor that a BIND(C) procedure gets: gfortran's CFI_cdesc_t.
struct c_array {
    char *base;
    size_t element_bytes;
    int version;
    signed char rank, attribute;
    short type;
    struct {
        ptrdiff_t low, extent, step;
    } dimensions[];
};

// to_array fills in and returns a.
struct array *to_array(const struct c_array *, struct array *a);

bool has_gaps(const struct array *);
static inline bool contiguous(const struct array *a) { return a->rank == 0 || !has_gaps(a); }

enum access { READ = 1, WRITTEN = 2 };

// A duration says how long a call uses its buffers.
enum duration {
    BLOCKING,
    UNTIL_COMPLETE, // of its request
    PERSISTENT,
    UNTIL_LATER_CALL, // it has no request: one-sided calls, and split collectives
};

// The sections of one call, which has at most three buffers.
struct sections {
    enum duration duration;
    int code; // an error in the arguments
    int copy_count, type_count;
    struct copy *copies[3];
    MPI_Datatype types[3];
};

// Items are what the call gets in place of a buffer, a count and a datatype.
struct items {
    void *address;
    MPI_Count count;
    int datatype;
};

struct items section_items(struct sections *, const struct array *, enum access, MPI_Count count, int datatype);
// section_copy is for a buffer that no one count and datatype describe.
void *section_copy(struct sections *, const struct array *, enum access);
// section_refused is for memory that MPI keeps, which can have no gaps.
void *section_refused(struct sections *);
// end_sections follows the call, which gave that code and, if it has one, that request.
void end_sections(struct sections *, int code, const int *request);

// A call that starts, tests or frees requests claims their copies first, and settles them afterwards.
extern _Atomic int pending_count;
struct pending *claim_pending(const int *requests, int count);
static inline struct pending *claim(const int *requests, int count) { return pending_count ? claim_pending(requests, count) : NULL; }
void restart(struct pending *);
// refuse_to_free raises an error, and returns its code, if nothing would be left to end a copy.
int refuse_to_free(struct pending *);
void settle(struct pending *);
