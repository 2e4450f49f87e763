#include "sections.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// A layout is a section as runs of contiguous bytes, which repeat in rank dimensions.
struct layout {
    char *base;
    size_t run, bytes;
    int rank;
    struct dimension {
        ptrdiff_t extent, step;
    } dimensions[MAX_RANK];
};

static struct dimension dimension_of(const struct array *a, int d) {
    ptrdiff_t unit = a->span ? a->span : (ptrdiff_t)a->element_bytes;
    return (struct dimension){a->dimensions[d].high - a->dimensions[d].low + 1, a->dimensions[d].stride * unit};
}

struct array *to_array(const struct c_array *c, struct array *a) {
    enum { DERIVED_TYPE = 5 };
    a->base = c->base;
    a->offset = a->version = a->attribute = 0;
    a->element_bytes = c->element_bytes;
    a->rank = c->rank;
    a->type = DERIVED_TYPE;
    a->span = 1;
    for (int d = 0; d < c->rank; d++) {
        a->dimensions[d].stride = c->dimensions[d].step;
        a->dimensions[d].low = 0;
        a->dimensions[d].high = c->dimensions[d].extent - 1;
    }
    return a;
}

bool has_gaps(const struct array *a) {
    bool gaps = false;
    ptrdiff_t bytes = a->element_bytes;
    for (int d = 0; d < a->rank; d++) {
        struct dimension dimension = dimension_of(a, d);
        if (dimension.extent <= 0) return false; // it is empty, or of assumed size
        gaps |= dimension.extent > 1 && dimension.step != bytes;
        bytes *= dimension.extent;
    }
    return gaps && bytes > 0;
}

static void lay_out(struct layout *l, const struct array *a) {
    l->base = a->base;
    l->run = l->bytes = a->element_bytes;
    l->rank = 0;
    for (int d = 0; d < a->rank; d++) {
        struct dimension dimension = dimension_of(a, d);
        l->bytes *= dimension.extent;
        if (l->rank == 0 && dimension.step == (ptrdiff_t)l->run)
            l->run *= dimension.extent;
        else if (dimension.extent > 1)
            l->dimensions[l->rank++] = dimension;
    }
}

// Errors

// A refusal gets an error code of its own at its first use, so that a handler can print the reason.
struct refusal {
    int class;
    const char *reason;
    _Atomic int code;
};

static struct refusal too_short = {MPI_ERR_COUNT, "the array section is shorter than the count and the datatype say"},
                      not_contiguous = {MPI_ERR_BUFFER, "this call needs a contiguous array, and was given a section with gaps"},
                      straddles = {MPI_ERR_TYPE, "an item of the datatype spans a gap in the array section: "
                                                 "use a contiguous array, or the datatype of the elements"},
                      still_active = {MPI_ERR_REQUEST, "the request works on a copy of an array section: complete it, and do not free it"};

static int code_of(struct refusal *r) {
    int code = r->code;
    if (code) return code;
    if (PMPI_Add_error_code(r->class, &code)) return r->class;
    PMPI_Add_error_string(code, r->reason);
    r->code = code;
    return code;
}

void *section_refused(struct sections *s) {
    s->code = code_of(&not_contiguous);
    return NULL;
}

// Copies

struct copy {
    struct layout of;
    enum access access;
    _Alignas(16) char data[];
};

static inline __attribute__((always_inline)) void move_runs(char *to, ptrdiff_t to_step, char *from, ptrdiff_t from_step, size_t run, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++) memcpy(to + i * to_step, from + i * from_step, run);
}

static void move_row(char *to, ptrdiff_t to_step, char *from, ptrdiff_t from_step, size_t run, ptrdiff_t count) {
    if (run == 4) // with a constant length, memcpy is one instruction
        move_runs(to, to_step, from, from_step, 4, count);
    else if (run == 8)
        move_runs(to, to_step, from, from_step, 8, count);
    else
        move_runs(to, to_step, from, from_step, run, count);
}

// move copies dimension d and those within it, and returns the end of what it used of packed.
static char *move(const struct layout *l, int d, char *section, char *packed, bool packing) {
    struct dimension dimension = l->dimensions[d];
    if (d > 0) {
        for (ptrdiff_t i = 0; i < dimension.extent; i++) packed = move(l, d - 1, section + i * dimension.step, packed, packing);
        return packed;
    }
    if (packing)
        move_row(packed, l->run, section, dimension.step, l->run, dimension.extent);
    else
        move_row(section, dimension.step, packed, l->run, l->run, dimension.extent);
    return packed + dimension.extent * l->run;
}

// A buffer that is only written is copied in too, since the call may not write all of it.
static void copy_in(struct copy *c) { move(&c->of, c->of.rank - 1, c->of.base, c->data, true); }

static void copy_back(struct sections *s) {
    for (int i = 0; i < s->copy_count; i++) {
        struct copy *c = s->copies[i];
        if (c->access & WRITTEN) move(&c->of, c->of.rank - 1, c->of.base, c->data, false);
    }
}

static void free_copies(struct sections *s) {
    for (int i = 0; i < s->copy_count; i++) free(s->copies[i]);
}

void *section_copy(struct sections *s, const struct array *a, enum access access) {
    if (contiguous(a)) return a->base;
    struct layout l;
    lay_out(&l, a);
    struct copy *c = allocate(sizeof *c + l.bytes);
    c->of = l;
    c->access = access;
    copy_in(c);
    s->copies[s->copy_count++] = c;
    return c->data;
}

// Datatypes

// section_type describes the first count items of a section, each of whose runs holds whole items.
// They are some whole planes, then some whole rows, and so on down to single items.
static MPI_Datatype section_type(const struct layout *l, MPI_Count count, MPI_Datatype item, MPI_Count extent) {
    struct dimension levels[MAX_RANK + 1] = {{l->run / extent, extent}};
    memcpy(levels + 1, l->dimensions, l->rank * sizeof *levels);

    // units[d] is what level d repeats, and has sizes[d] items.
    MPI_Datatype units[MAX_RANK + 1] = {item};
    MPI_Count sizes[MAX_RANK + 1] = {1};
    for (int d = 0; d < l->rank; d++) {
        PMPI_Type_create_hvector_c(levels[d].extent, 1, levels[d].step, units[d], &units[d + 1]);
        sizes[d + 1] = sizes[d] * levels[d].extent;
    }

    MPI_Datatype parts[MAX_RANK + 1], whole;
    MPI_Aint places[MAX_RANK + 1], place = 0;
    int ones[MAX_RANK + 1], part_count = 0;
    for (int d = l->rank; d >= 0; d--) {
        MPI_Count repeats = count / sizes[d];
        if (repeats > 0) {
            PMPI_Type_create_hvector_c(repeats, 1, levels[d].step, units[d], &parts[part_count]);
            places[part_count] = place;
            ones[part_count++] = 1;
        }
        place += repeats * levels[d].step;
        count %= sizes[d];
        if (d > 0) PMPI_Type_free(&units[d]);
    }
    if (part_count == 1) {
        whole = parts[0];
    } else {
        PMPI_Type_create_struct(part_count, ones, places, parts, &whole);
        for (int i = 0; i < part_count; i++) PMPI_Type_free(&parts[i]);
    }
    PMPI_Type_commit(&whole);
    return whole;
}

struct items section_items(struct sections *s, const struct array *a, enum access access, MPI_Count count, int datatype) {
    struct items items = {a->base, count, datatype};
    MPI_Datatype item = Type_f2c(datatype);
    if (contiguous(a) || count <= 0 || item == MPI_DATATYPE_NULL) return items; // the call judges these

    MPI_Count low, extent, true_low, true_extent;
    if (PMPI_Type_get_extent_c(item, &low, &extent)) return items;
    PMPI_Type_get_true_extent_c(item, &true_low, &true_extent);
    if (true_extent == 0) return items;

    struct layout l;
    lay_out(&l, a);
    MPI_Count first_end = true_low + true_extent, fitting = 0;
    if (true_low >= 0 && first_end <= (MPI_Count)l.bytes) fitting = extent > 0 ? 1 + (l.bytes - first_end) / extent : 1;
    if (count > fitting && (access & READ || fitting == 0)) {
        s->code = code_of(&too_short);
        return items;
    }
    if (count > fitting) items.count = fitting; // a receive's count is only a limit

    if (s->duration != BLOCKING && first_end <= extent && l.run % extent == 0) {
        MPI_Datatype whole = section_type(&l, items.count, item, extent);
        s->types[s->type_count++] = whole;
        return (struct items){a->base, 1, Type_c2f(whole)};
    }
    if (s->duration == UNTIL_LATER_CALL)
        s->code = code_of(&straddles);
    else
        items.address = section_copy(s, a, access);
    return items;
}

// Copies that stay with a request

struct pending {
    int request; // first, since the tree is searched with the address of a request
    bool active;
    struct sections sections;
    // While it is claimed it is in no tree, so MPI may give its number to another request.
    const int *claimed_at;
    struct pending *next;
};

_Atomic int pending_count;
static void *pending_tree;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int by_request(const void *a, const void *b) { return (*(int *)a > *(int *)b) - (*(int *)a < *(int *)b); }

static void refuse_lost_result(const void *node, VISIT visit, int depth) {
    const struct pending *p = *(struct pending *const *)node;
    for (int i = 0; i < p->sections.copy_count; i++)
        if (p->active && p->sections.copies[i]->access & WRITTEN)
            give_up("an array section never got its result, since its request was completed in C or not at all: "
                    "complete it in Fortran, which copies the section back");
}

// Nothing tells the bindings when C completes a request. A copy that is still waiting
// after MPI_Finalize shows that it did, and the program must not seem to have succeeded.
static void check_at_exit(void) {
    int finalized = 0;
    PMPI_Finalized(&finalized);
    if (finalized) twalk(pending_tree, refuse_lost_result);
}

static void register_check(void) { atexit(check_at_exit); }

static void keep(struct pending *p) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_check);
    pthread_mutex_lock(&lock);
    struct pending **node = tsearch(p, &pending_tree, by_request);
    if (!node) give_up("out of memory for an array section");
    if (*node != p) give_up("a request on an array section was completed in C: complete it in Fortran, which copies the section back");
    pending_count++;
    pthread_mutex_unlock(&lock);
}

void end_sections(struct sections *s, int code, const int *request) {
    for (int i = 0; i < s->type_count; i++) PMPI_Type_free(&s->types[i]);
    if (request && !code && s->copy_count) {
        struct pending *p = allocate(sizeof *p);
        *p = (struct pending){*request, s->duration == UNTIL_COMPLETE, *s};
        keep(p);
        return;
    }
    copy_back(s);
    free_copies(s);
}

struct pending *claim_pending(const int *requests, int count) {
    struct pending *claimed = NULL;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++) {
        struct pending **node = tfind(&requests[i], &pending_tree, by_request);
        if (!node) continue;
        struct pending *p = *node;
        tdelete(p, &pending_tree, by_request);
        pending_count--;
        p->claimed_at = &requests[i];
        p->next = claimed;
        claimed = p;
    }
    pthread_mutex_unlock(&lock);
    return claimed;
}

void restart(struct pending *p) {
    for (; p; p = p->next) {
        for (int i = 0; i < p->sections.copy_count && !p->active; i++) copy_in(p->sections.copies[i]);
        p->active = true;
    }
}

static bool is_complete(int request) {
    int flag = 1;
    PMPI_Request_get_status(Request_f2c(request), &flag, MPI_STATUS_IGNORE);
    return flag;
}

int refuse_to_free(struct pending *p) {
    if (is_complete(p->request)) return MPI_SUCCESS;
    int code = code_of(&still_active);
    PMPI_Comm_call_errhandler(MPI_COMM_SELF, code);
    return code;
}

void settle(struct pending *p) {
    for (struct pending *next; p; p = next) {
        next = p->next;
        bool gone = Request_f2c(*p->claimed_at) == MPI_REQUEST_NULL;
        if (p->active && (gone || is_complete(p->request))) {
            copy_back(&p->sections);
            p->active = false;
        }
        if (gone) {
            free_copies(&p->sections);
            free(p);
        } else {
            keep(p);
        }
    }
}
