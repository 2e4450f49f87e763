// Groups, communicators, attributes, info and error codes.
#include "check.h"

static char order[8];

static int increment(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag) {
    (void)comm, (void)key, (void)state;
    *(char **)copy = (char *)value + 1;
    return *flag = 1, MPI_SUCCESS;
}

static int record(MPI_Comm comm, int key, void *value, void *state) {
    (void)key, (void)state;
    strncat(order, value, 1);
    return MPI_Barrier(comm);
}

static void attributes(void) {
    int keys[2], flag, *largest;
    char *value;
    MPI_Comm copy;
    MPI_Request r;
    MPI_Comm_create_keyval(increment, record, &keys[0], NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, record, &keys[1], NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keys[0], "ab");
    MPI_Comm_set_attr(MPI_COMM_SELF, keys[1], "c");
    MPI_Comm_idup(MPI_COMM_SELF, &copy, &r);
    MPI_Wait(&r, IGNORE);
    MPI_Comm_get_attr(copy, keys[1], &value, &flag);
    CHECK(!flag);
    MPI_Comm_free_keyval(&keys[0]);
    MPI_Comm_free(&copy);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &largest, &flag);
    CHECK(flag && *largest >= 32767 && !strcmp(order, "b"));
}

static void groups(void) {
    MPI_Group all, odd, none;
    MPI_Comm comm;
    int result, ranks[2];
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm_group(WORLD, &all);
    MPI_Group_range_incl(all, 1, (int[][3]){{1, size - 1, 2}}, &odd);
    MPI_Group_translate_ranks(odd, 2, (int[]){0, MPI_PROC_NULL}, all, ranks);
    MPI_Group_difference(odd, all, &none);
    CHECK(ranks[0] == 1 && ranks[1] == MPI_PROC_NULL && none == MPI_GROUP_EMPTY);
    MPI_Comm_create(WORLD, odd, &comm);
    MPI_Comm_get_name(comm, name, &result);
    CHECK(!strcmp(name, rank % 2 ? "" : "MPI_COMM_NULL"));
    MPI_Type_get_name(MPI_LONG_LONG, name, &result);
    CHECK(!strcmp(name, "MPI_LONG_LONG_INT"));
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
    MPI_Comm_compare(MPI_Comm_fromint(MPI_Comm_toint(comm)), WORLD, &result);
    MPI_Comm_rank(comm, ranks);
    CHECK(result == MPI_SIMILAR && ranks[0] == size - 1 - rank);
}

static int keys_of_environment(void) {
    int keys;
    MPI_Info info;
    MPI_Info_create_env(0, NULL, &info);
    MPI_Info_get_nkeys(info, &keys);
    MPI_Info_free(&info);
    return keys;
}

static void info_and_codes(void) {
    char text[MPI_MAX_ERROR_STRING];
    int room = 4, flag, class, code, got;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "a long value");
    MPI_Info_get_string(info, "key", &room, text, &flag);
    CHECK(flag && room == 13 && !strcmp(text, "a l"));

    MPI_Add_error_class(&class);
    for (int i = 0; i < 50000; i++) MPI_Add_error_code(class, &code);
    MPI_Add_error_string(code, "our own");
    MPI_Error_class(code, &got), MPI_Error_string(code, text, &room);
    CHECK(got == class && !strcmp(text, "our own"));
    MPI_Remove_error_string(code);
    while (code > class) MPI_Remove_error_code(code--);
    MPI_Remove_error_class(class);
}

static void fortran_handles(void) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Fint number = MPI_Comm_c2f(copy), words[MPI_F_STATUS_SIZE];
    CHECK(MPI_Comm_f2c(number) == copy && MPI_Type_f2c(MPI_Type_c2f(MPI_INT)) == MPI_INT);

    MPI_Status status, back;
    MPI_Sendrecv(&rank, 1, MPI_INT, rank, 7, &number, 1, MPI_INT, rank, 7, copy, &status);
    MPI_Status_c2f(&status, words);
    MPI_Status_f2c(words, &back);
    CHECK(words[MPI_F_SOURCE] == rank && words[MPI_F_TAG] == 7 && count_of(&back, MPI_INT) == 1);
    MPI_Comm_free(&copy);
}

int main(void) {
    int keys = keys_of_environment(), flag;
    start(MPI_THREAD_SERIALIZED);
    attributes(), groups(), info_and_codes(), fortran_handles();
    finish();
    MPI_Finalized(&flag);
    CHECK(flag && !strcmp(order, "bca") && keys == keys_of_environment());
}
