// What a layer must translate. This is compiled against another MPI's header, and passes on that MPI too.
// With an argument it also checks what MPIs may answer differently.
#include <stdint.h>

#include "check.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static int class_of(int code) {
    int class;
    MPI_Error_class(code, &class);
    return class;
}

static void statuses(void) {
    enum { MANY = 300 };
    MPI_Request requests[2 * MANY];
    MPI_Status all[2 * MANY], status = {.MPI_ERROR = 77};
    int data[MANY], flag, count, indices[2];

    MPI_Recv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count_of(&status, MPI_INT) == 0 && status.MPI_ERROR == 77);
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&data[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[i]);
        MPI_Isend(&rank, 1, MPI_INT, next, i, WORLD, &requests[MANY + i]);
    }
    MPI_Waitall(2 * MANY, requests, all);
    for (int i = 0; i < MANY; i++) {
        CHECK(data[i] == previous && all[i].MPI_SOURCE == previous && all[i].MPI_TAG == i && count_of(&all[i], MPI_BYTE) == 4);
        CHECK(requests[i] == MPI_REQUEST_NULL && requests[MANY + i] == MPI_REQUEST_NULL);
    }
    MPI_Barrier(WORLD);

    MPI_Irecv(data, 1, MPI_INT, next, 5, WORLD, &requests[1]);
    MPI_Testsome(2, requests, &count, indices, MPI_STATUSES_IGNORE);
    CHECK(count == 0 && requests[1] != MPI_REQUEST_NULL);
    MPI_Cancel(&requests[1]);
    MPI_Waitsome(2, requests, &count, indices, all);
    MPI_Test_cancelled(&all[0], &flag);
    CHECK(count == 1 && indices[0] == 1 && flag);

    MPI_Count elements;
    MPI_Status_set_elements_x(&all[0], MPI_BYTE, 5000000000);
    MPI_Get_elements_x(&all[0], MPI_BYTE, &elements);
    MPI_Test_cancelled(&all[0], &flag);
    CHECK(elements == 5000000000 && flag);

    MPI_Message message;
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, IGNORE);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(data, 1, MPI_INT, &message, IGNORE);
    CHECK(message == MPI_MESSAGE_NULL);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    CHECK(*type == MPI_INT);
    for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

static void collectives(void) {
    MPI_Op op;
    int sum = 1, got[size], sent[size], ones[size], places[size];
    MPI_Datatype types[size];
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, WORLD);
    MPI_Op_free(&op);
    CHECK(sum == size && op == MPI_OP_NULL);

    // Away from the root, the receive type may be anything.
    MPI_Gather(&rank, 1, MPI_INT, got, 1, rank ? (MPI_Datatype)0x7f1234500 : MPI_INT, 0, WORLD);
    CHECK(rank || got[size - 1] == size - 1);

    for (int i = 0; i < size; i++) sent[i] = 10 * rank + i, ones[i] = 1, places[i] = i * sizeof(int), types[i] = MPI_INT;
    MPI_Alltoallw(sent, ones, places, types, got, ones, places, types, WORLD);
    CHECK(got[next] == 10 * next + rank);
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, got, ones, places, types, WORLD);
    CHECK(got[next] == sent[next]);

    MPI_Comm line, ring;
    int before, after, kind, weighted;
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
    MPI_Cart_shift(line, 0, 1, &before, &after);
    MPI_Topo_test(line, &kind);
    CHECK(kind == MPI_CART && before == (rank ? previous : MPI_PROC_NULL) && after == (next ? next : MPI_PROC_NULL));
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, MPI_UNWEIGHTED, 1, &next, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &ring);
    MPI_Dist_graph_neighbors_count(ring, &before, &after, &weighted);
    MPI_Neighbor_alltoallw(&rank, ones, (MPI_Aint[]){0}, types, got, ones, (MPI_Aint[]){0}, types, ring);
    CHECK(!weighted && got[0] == previous);
    MPI_Comm_compare(WORLD, line, &kind);
    CHECK(kind == MPI_CONGRUENT && MPI_Comm_f2c(MPI_Comm_c2f(line)) == line);
    MPI_Comm_free(&line);
    MPI_Comm_free(&ring);
    CHECK(line == MPI_COMM_NULL);

    MPI_Group group;
    MPI_Comm_group(MPI_COMM_SELF, &group);
    MPI_Group_translate_ranks(group, 2, (int[]){MPI_PROC_NULL, 0}, MPI_GROUP_EMPTY, got);
    CHECK(got[1] == MPI_UNDEFINED);
    MPI_Group_translate_ranks(group, 2, (int[]){MPI_PROC_NULL, 0}, group, got);
    CHECK(got[0] == MPI_PROC_NULL && got[1] == 0);
    MPI_Group_free(&group);
}

#ifdef OPEN_MPI // its header hides the marker, which its library still has
#undef MPI_UB
extern struct ompi_predefined_datatype_t ompi_mpi_ub;
#define MPI_UB ((MPI_Datatype)&ompi_mpi_ub)
#endif

static void datatypes(void) {
    // The standard ABI takes a block size of 19 for the default.
    int given[] = {2, 0, 2, 40, 6, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK, 19, MPI_DISTRIBUTE_DFLT_DARG, 2, 1, MPI_ORDER_FORTRAN};
    int got[12], integers, others, combiner, bytes;
    MPI_Datatype type, parts[3] = {MPI_INT, MPI_INT, MPI_INT};
    MPI_Aint lower, extent;
    MPI_Type_create_darray(2, 0, 2, given + 3, given + 5, given + 7, given + 9, given[11], MPI_DOUBLE_INT, &type);
    MPI_Type_size(type, &bytes);
    MPI_Type_get_envelope(type, &integers, &others, &others, &combiner);
    MPI_Type_get_contents(type, 12, 0, 1, got, &lower, parts);
    CHECK(bytes == 21 * 6 * 12 && combiner == MPI_COMBINER_DARRAY && !memcmp(got, given, sizeof got) && parts[0] == MPI_DOUBLE_INT);
    MPI_Type_free(&type);
    CHECK(type == MPI_DATATYPE_NULL);

    MPI_Get_address(MPI_IN_PLACE, &lower);
    CHECK(lower == (MPI_Aint)MPI_IN_PLACE);
#ifdef MPIX_C_FLOAT16
    CHECK(MPI_Type_size(MPIX_C_FLOAT16, &bytes) == MPI_SUCCESS && bytes == 2);
    MPI_Type_dup(MPIX_C_FLOAT16, &type);
    MPI_Type_get_contents(type, 0, 0, 1, NULL, NULL, parts);
    CHECK(parts[0] == MPIX_C_FLOAT16);
    MPI_Type_free(&type);
    unsigned short one = 0x3c00, sum = one;
    CHECK(!MPI_Reduce_local(&one, &sum, 1, MPIX_C_FLOAT16, MPI_SUM) && sum == 0x4000);
#endif
#ifdef MPIX_BFLOAT16
    one = sum = 0x3f80;
    CHECK(!MPI_Reduce_local(&one, &sum, 1, MPIX_BFLOAT16, MPI_SUM) && sum == 0x4000);
#endif

    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){4, 24}, (MPI_Datatype[]){MPI_INT, MPI_UB}, &type);
    MPI_Type_get_extent(type, &lower, &extent);
    CHECK(lower == 4 && extent == 20);
    MPI_Type_free(&type);

    char name[2 * MPI_MAX_OBJECT_NAME] = {0};
    memset(name, 'x', sizeof name - 1);
    MPI_Comm_set_name(MPI_COMM_SELF, name);
    MPI_Comm_get_name(MPI_COMM_SELF, name, &bytes);
    CHECK(bytes == MPI_MAX_OBJECT_NAME - 1 && name[bytes] == 0 && name[bytes + 1] == 'x');
}

static void files(void) {
    MPI_File file;
    MPI_Status status;
    MPI_Offset position;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, got;
    CHECK(class_of(MPI_File_open(WORLD, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &file)) == MPI_ERR_NO_SUCH_FILE);
    CHECK(MPI_File_open(WORLD, "ranks", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_get_amode(file, &got);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, rank, &rank, 1, MPI_INT, &status);
    CHECK(got == mode && count_of(&status, MPI_INT) == 1 && MPI_File_f2c(MPI_File_c2f(file)) == file);
    MPI_Barrier(WORLD);
    MPI_File_seek(file, -1, MPI_SEEK_END);
    MPI_File_get_position(file, &position);
    MPI_File_close(&file);
    CHECK(position == size - 1 && file == MPI_FILE_NULL);
}

static void windows(void) {
    MPI_Win win;
    int *base, *flavor, flag;
    MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &flavor, &flag);
    CHECK(flag && *flavor == MPI_WIN_FLAVOR_ALLOCATE);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Put(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, win);
    MPI_Get_accumulate(&rank, 0, MPI_BYTE, &flag, 0, MPI_BYTE, next, 0, 0, MPI_BYTE, MPI_SUM, win);
    MPI_Accumulate(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    CHECK(*base == previous);
    MPI_Win_unlock(rank, win);
    MPI_Win_free(&win);
    CHECK(win == MPI_WIN_NULL);
}

static MPI_Comm seen_comm;
static int seen_code;

static int forget(MPI_Comm comm, int key, void *value, void *state) {
    seen_comm = comm;
    return *(int *)state;
}

static void attributes(void) {
    int key, flag, *value, outcome = MPI_SUCCESS;
    MPI_Comm copy;
    MPI_Comm_get_attr(WORLD, MPI_HOST, &value, &flag);
    CHECK(!flag || *value == MPI_PROC_NULL);
    MPI_Comm_get_attr(WORLD, MPI_IO, &value, &flag);
    CHECK(flag && *value == MPI_ANY_SOURCE);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, forget, &key, &outcome);
    MPI_Comm_set_attr(WORLD, key, &size);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_get_attr(copy, key, &value, &flag);
    CHECK(flag && value == &size);
    MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(WORLD, key);
    MPI_Comm_free_keyval(&key);
    CHECK(seen_comm == WORLD && key == MPI_KEYVAL_INVALID);
}

static int query(void *state, MPI_Status *status) {
    status->MPI_SOURCE = MPI_PROC_NULL, status->MPI_TAG = 9;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_DOUBLE, 3);
}
static int release(void *state) { return MPI_SUCCESS; }
static int cancel(void *state, int complete) { return MPI_SUCCESS; }

static void generalized_request(void) {
    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start(query, release, cancel, NULL, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == 9 && count_of(&status, MPI_DOUBLE) == 3);
}

static void handle(MPI_Comm *comm, int *code, ...) { seen_comm = *comm, seen_code = *code; }

static void errors(void) {
    MPI_Errhandler handler;
    MPI_Request requests[2];
    MPI_Status all[2];
    int added, flag, *last, data[2] = {0};
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&handler);

#ifdef OPEN_MPI
    CHECK(class_of(MPI_Comm_set_errhandler(WORLD, MPI_ERRHANDLER_NULL)) == MPI_ERR_ARG);
#endif

    // These mean something to the standard ABI, and nothing here.
    CHECK(class_of(MPI_Send(data, 1, MPI_INT, MPI_PROC_NULL == -1 ? -4 : -3, 0, WORLD)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Recv(data, 1, MPI_INT, 0, -2, WORLD, IGNORE)) == MPI_ERR_TAG);
    CHECK(class_of(MPI_Bcast(data, 1, MPI_INT, size, WORLD)) == MPI_ERR_ROOT && class_of(seen_code) == MPI_ERR_ROOT && seen_comm == WORLD);

    MPI_Irecv(data, 1, MPI_INT, previous, 0, WORLD, &requests[0]);
    MPI_Isend((int[]){1, 2}, 2, MPI_INT, next, 0, WORLD, &requests[1]);
    MPI_Wait(&requests[1], IGNORE);
    CHECK(class_of(MPI_Waitall(1, requests, all)) == MPI_ERR_IN_STATUS && class_of(all[0].MPI_ERROR) == MPI_ERR_TRUNCATE);

    MPI_Add_error_class(&added);
    MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, &last, &flag);
    MPI_Comm_call_errhandler(WORLD, added);
    CHECK(added > MPI_ERR_LASTCODE && *last == added && seen_code == added && class_of(added) == added);
}

// What gomca answers in its own way.
static void own_answers(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    CHECK(!strncmp(version, "gomca", 5) && !MPIX_Query_cuda_support());
#ifdef OPEN_MPI
    CHECK(OMPI_Affinity_str(OMPI_AFFINITY_RSRC_STRING_FMT, (char[1024]){0}, (char[1024]){0}, (char[1024]){0}) == MPI_ERR_UNSUPPORTED_OPERATION);
#else
    CHECK(MPIX_Start_progress_thread(MPIX_STREAM_NULL) == MPI_ERR_UNSUPPORTED_OPERATION);
#endif
    CHECK(seen_code == MPI_ERR_UNSUPPORTED_OPERATION);
}

int main(int argc, char **argv) {
    start(MPI_THREAD_SERIALIZED);
    statuses();
    collectives();
    datatypes();
    files();
    windows();
    attributes();
    generalized_request();
    if (argc > 1) errors(), own_answers();
    return finish();
}
