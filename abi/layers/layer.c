// The translations that the table of functions cannot describe.
#include "layer.h"

CORE(Cartdim_get);
CORE(Comm_rank);
CORE(Comm_remote_size);
CORE(Comm_size);
CORE(Comm_test_inter);
CORE(Dist_graph_neighbors_count);
CORE(Graph_neighbors_count);
CORE(Topo_test);
CORE(Type_create_resized);
CORE(Type_create_struct);
CORE(Type_free);
CORE(Type_get_envelope_c);
CORE(Type_get_extent);

int is_root(MPI_Comm comm, int root) {
    int rank;
    return comm != MPI_COMM_NULL && !gomca_mpi_Comm_rank(comm, &rank) && rank == root;
}

void spawn_errors_out(int commands, const int *maxprocs, int *codes) {
    for (int i = 0; maxprocs && i < commands; i++)
        for (int rank = 0; rank < maxprocs[i]; rank++, codes++) *codes = errors_out(*codes);
}

// count_peers is the length of a collective's arrays. The collective itself reports a null communicator.
int count_peers(MPI_Comm comm) {
    int inter, count = 0;
    if (comm == MPI_COMM_NULL || gomca_mpi_Comm_test_inter(comm, &inter)) return 0;
    (inter ? gomca_mpi_Comm_remote_size : gomca_mpi_Comm_size)(comm, &count);
    return count;
}

int count_neighbors(MPI_Comm comm, enum direction direction) {
    int topology, rank, weighted, counts[2] = {0};
    if (comm == MPI_COMM_NULL || gomca_mpi_Topo_test(comm, &topology)) return 0;
    switch (topology) {
    case MPI_CART:
        gomca_mpi_Cartdim_get(comm, counts);
        return 2 * counts[0];
    case MPI_GRAPH:
        gomca_mpi_Comm_rank(comm, &rank);
        gomca_mpi_Graph_neighbors_count(comm, rank, counts);
        return counts[0];
    case MPI_DIST_GRAPH:
        gomca_mpi_Dist_graph_neighbors_count(comm, &counts[INCOMING], &counts[OUTGOING], &weighted);
    }
    return counts[direction];
}

// attribute_out handles the predefined attributes whose values are constants. The
// program gets the address of an integer, which must last.
void attribute_out(int keyval, void *value) {
    static int host, io, last_code, small[] = {0, 1, 2, 3, 4};
    int **place = value;
    switch (keyval) {
    case MPI_HOST:
        host = ranks_out(**place), *place = &host;
        break;
    case MPI_IO:
        io = ranks_out(**place), *place = &io;
        break;
    case MPI_LASTUSEDCODE:
        last_code = errors_out(**place), *place = &last_code;
        break;
    case MPI_WIN_CREATE_FLAVOR:
        *place = &small[win_flavors_out(**place)];
        break;
    case MPI_WIN_MODEL:
        *place = &small[win_models_out(**place)];
    }
}

// contents_out handles the constants among the arguments of a type's constructor. An
// array's integers end with its order, and a distributed one has before that the
// distributions, the block sizes and the grid.
void contents_out(MPI_Datatype type, int *integers) {
    MPI_Count count, others;
    int combiner;
    gomca_mpi_Type_get_envelope_c(type, &count, &others, &others, &others, &combiner);
    if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY) return;
    int *order = &integers[count - 1];
    *order = orders_out(*order);
    if (combiner == MPI_COMBINER_SUBARRAY) return;
    int dimensions = integers[2], *blocks = order - 2 * dimensions, *distributions = blocks - dimensions;
    for (int i = 0; i < dimensions; i++) {
        distributions[i] = distributions_out(distributions[i]);
        blocks[i] = block_sizes_out(blocks[i]);
    }
}

static int is_marker(MPI_Datatype type) { return type == LOWER_MARKER || type == UPPER_MARKER; }

// struct_with_markers is MPI_Type_create_struct with MPI_LB and MPI_UB, which MPI 3
// removed and these ABIs kept. Each becomes an empty block, and the result is resized.
int struct_with_markers(int count, const int *lengths, const MPI_Aint *places, const MPI_Datatype *types, MPI_Datatype *result) {
    int markers = 0;
    for (int i = 0; lengths && places && types && i < count; i++) markers += is_marker(types[i]);
    if (!markers) return gomca_mpi_Type_create_struct(count, lengths, places, types, result);

    MPI_Aint lower = INTPTR_MAX, upper = INTPTR_MIN, own_lower, own_extent;
    ARRAY(lengths, int, count, 1);
    ARRAY(types, MPI_Datatype, count, c_lengths);
    EACH(types) {
        c_lengths[i] = is_marker(types[i]) ? 0 : lengths[i];
        c_types[i] = is_marker(types[i]) ? MPI_BYTE : types[i];
        if (lengths[i] > 0 && types[i] == LOWER_MARKER && places[i] < lower) lower = places[i];
        if (lengths[i] > 0 && types[i] == UPPER_MARKER && places[i] > upper) upper = places[i];
    }
    MPI_Datatype unmarked;
    int code = gomca_mpi_Type_create_struct(count, c_lengths, places, c_types, &unmarked);
    END_ARRAY(lengths);
    END_ARRAY(types);
    if (code != MPI_SUCCESS) return code;

    gomca_mpi_Type_get_extent(unmarked, &own_lower, &own_extent);
    if (lower == INTPTR_MAX) lower = own_lower;
    if (upper == INTPTR_MIN) upper = own_lower + own_extent;
    code = gomca_mpi_Type_create_resized(unmarked, lower, upper - lower, result);
    gomca_mpi_Type_free(&unmarked);
    return code;
}

// A status has one layout in C and in both bindings of Fortran.
static int layer_copy_status(const abi_status *from, abi_status *to) {
    if (!is_wanted(from) || !is_wanted(to)) return ABI_ERR_ARG;
    *to = *from;
    return ABI_SUCCESS;
}
EXPORT_AS(MPI_Status_c2f, copy_status)
EXPORT_AS(MPI_Status_f2c, copy_status)
EXPORT_AS(MPI_Status_c2f08, copy_status)
EXPORT_AS(MPI_Status_f082c, copy_status)
EXPORT_AS(MPI_Status_f2f08, copy_status)
EXPORT_AS(MPI_Status_f082f, copy_status)

// C compares a status of Fortran's with these. A Fortran library sets them to the addresses of its own.
static abi_status ignored[2];
void *f_status_ignore __asm__("MPI_F_STATUS_IGNORE") = &ignored[0];
void *f_statuses_ignore __asm__("MPI_F_STATUSES_IGNORE") = &ignored[1];
void *f08_status_ignore __asm__("MPI_F08_STATUS_IGNORE") = &ignored[0];
void *f08_statuses_ignore __asm__("MPI_F08_STATUSES_IGNORE") = &ignored[1];
