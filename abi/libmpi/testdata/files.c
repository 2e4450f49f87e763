// What MPI-IO has in C and not in Go. Its argument is an empty directory.
#include "check.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define OK(call) CHECK((call) == MPI_SUCCESS)

static MPI_File open_file(int mode) {
    MPI_File f;
    OK(MPI_File_open(WORLD, "ufs:data", mode, MPI_INFO_NULL, &f));
    return f;
}

enum { SCRATCH = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE };

static void expect_bytes(MPI_File f, const void *want, size_t length) {
    char got[256];
    OK(MPI_File_sync(f));
    FILE *plain = fopen("data", "r");
    CHECK(fread(got, 1, sizeof got, plain) == length && !memcmp(got, want, length));
    fclose(plain);
    MPI_Barrier(WORLD);
}

// A long has 4 bytes in external32, and the view's stride shrinks with it.
static void external32(void) {
    MPI_File f = open_file(SCRATCH);
    MPI_Datatype column, etype, filetype;
    MPI_Type_vector(2, 1, size, MPI_LONG, &column);
    MPI_Type_commit(&column);
    OK(MPI_File_set_view(f, 4 * rank, MPI_LONG, column, "external32", MPI_INFO_NULL));
    MPI_Type_free(&column);

    long mine[2] = {rank, -1 - rank}, got[3] = {9, 9, 9};
    MPI_Status status;
    OK(MPI_File_write_all_begin(f, mine, 2, MPI_LONG));
    CHECK(MPI_File_write_all_begin(f, mine, 2, MPI_LONG) == MPI_ERR_IO);
    CHECK(MPI_File_read_all_end(f, mine, &status) == MPI_ERR_IO);
    OK(MPI_File_write_all_end(f, mine, &status));
    CHECK(count_of(&status, MPI_LONG) == 2);
    expect_bytes(f, "\0\0\0\0\0\0\0\1\0\0\0\2\377\377\377\377\377\377\377\376\377\377\377\375", 24);
    OK(MPI_File_read_at(f, 0, got, 2, MPI_LONG, &status));
    CHECK(got[0] == mine[0] && got[1] == mine[1] && got[2] == 9);

    MPI_Offset at;
    MPI_Aint extent;
    char name[MPI_MAX_DATAREP_STRING];
    OK(MPI_File_get_position(f, &at));
    CHECK(at == 2);
    OK(MPI_File_get_byte_offset(f, 1, &at));
    CHECK(at == 12 + 4 * rank);
    OK(MPI_File_get_view(f, &at, &etype, &filetype, name));
    OK(MPI_File_get_type_extent(f, filetype, &extent));
    CHECK(at == 4 * rank && etype == MPI_LONG && extent == 16 && !strcmp(name, "external32"));
    OK(MPI_Type_free(&filetype));
    OK(MPI_File_close(&f));
}

// The representation "digit" stores an int as one character.
static pthread_t main_thread;

static int digit_extent(MPI_Datatype type, MPI_Aint *extent, void *state) {
    *extent = 1;
    return type == MPI_INT && state == &main_thread ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int read_digits(void *memory, MPI_Datatype type, int count, void *file, MPI_Offset position, void *state) {
    CHECK(type == MPI_INT && pthread_equal(pthread_self(), *(pthread_t *)state));
    for (int i = 0; i < count; i++) ((int *)memory)[position + i] = ((char *)file)[i] - '0';
    return MPI_SUCCESS;
}

static int write_digits(void *memory, MPI_Datatype type, int count, void *file, MPI_Offset position, void *state) {
    CHECK(type == MPI_INT && pthread_equal(pthread_self(), *(pthread_t *)state));
    for (int i = 0; i < count; i++) {
        int digit = ((int *)memory)[position + i];
        if (digit > 9) return MPI_ERR_OTHER;
        ((char *)file)[i] = '0' + digit;
    }
    return MPI_SUCCESS;
}

static void registered(void) {
    main_thread = pthread_self();
    OK(MPI_Register_datarep("digit", read_digits, write_digits, digit_extent, &main_thread));
    CHECK(MPI_Register_datarep("digit", read_digits, write_digits, digit_extent, NULL) == MPI_ERR_DUP_DATAREP);
    MPI_File f = open_file(SCRATCH);
    CHECK(MPI_File_set_view(f, 0, MPI_INT, MPI_INT, rank ? "digit" : "letter", MPI_INFO_NULL) == MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK(MPI_File_set_view(f, 0, MPI_INT, MPI_INT, rank ? "digit" : "native", MPI_INFO_NULL) == MPI_ERR_NOT_SAME);
    OK(MPI_File_set_view(f, 0, MPI_INT, MPI_INT, "digit", MPI_INFO_NULL));

    int mine[2] = {2 * rank, 2 * rank + 1}, got[8] = {0}, ten = 10 * rank;
    MPI_Status status;
    MPI_Request request;
    OK(MPI_File_write_ordered(f, mine, 2, MPI_INT, IGNORE));
    CHECK(MPI_File_write_at_all(f, 0, &ten, 1, MPI_INT, IGNORE) == MPI_ERR_CONVERSION);
    expect_bytes(f, "012345", 6);
    OK(MPI_File_iread_at_all(f, 1, got, 8, MPI_INT, &request));
    OK(MPI_Wait(&request, &status));
    CHECK(count_of(&status, MPI_INT) == 5 && got[0] == 1 && got[4] == 5 && got[5] == 0);
    OK(MPI_File_seek_shared(f, -3, MPI_SEEK_CUR));
    OK(MPI_File_read_ordered_begin(f, got, 1, MPI_INT));
    OK(MPI_File_read_ordered_end(f, got, &status));
    CHECK(got[0] == 3 + rank);
    OK(MPI_File_close(&f));
}

static void sequential(void) {
    MPI_Info info;
    MPI_File f;
    struct stat about;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0600");
    OK(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, info, &f));
    MPI_Info_free(&info);
    CHECK(stat("data", &about) == 0 && (about.st_mode & 0777) == 0600);
    OK(MPI_File_write_shared(f, "-", 1, MPI_CHAR, IGNORE));
    CHECK(MPI_File_write(f, "x", 1, MPI_CHAR, IGNORE) == MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK(MPI_File_set_view(f, 0, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL) == MPI_ERR_ARG);
    OK(MPI_File_set_view(f, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL));
    OK(MPI_File_write_ordered(f, &"abc"[rank], 1, MPI_CHAR, IGNORE));
    expect_bytes(f, "---abc", 6);
    OK(MPI_File_close(&f));
    if (rank == 0) OK(MPI_File_delete("data", MPI_INFO_NULL));
}

static int handled;

static void handler(MPI_File *f, int *code, ...) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, text, &length);
    CHECK(*f == MPI_FILE_NULL ? strstr(text, "missing: no such file") : strstr(text, "count"));
    if (++handled == 3) *code = MPI_SUCCESS;
}

static void errors(void) {
    MPI_File f;
    MPI_Errhandler own;
    CHECK(MPI_File_open(WORLD, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &f) == MPI_ERR_NO_SUCH_FILE && f == MPI_FILE_NULL);
    CHECK(MPI_File_sync(f) == MPI_ERR_FILE && MPI_File_close(&f) == MPI_ERR_FILE);
    MPI_File_create_errhandler(handler, &own);
    MPI_File_set_errhandler(MPI_FILE_NULL, own);
    CHECK(MPI_File_delete("missing", MPI_INFO_NULL) == MPI_ERR_NO_SUCH_FILE && handled == 1);
    f = open_file(SCRATCH);
    CHECK(MPI_File_write_all(f, "x", 1 - rank, MPI_CHAR, IGNORE) == MPI_ERR_COUNT && handled == 2);
    OK(MPI_File_delete("missing", MPI_INFO_NULL));
    OK(MPI_File_close(&f));
}

int main(int argc, char **argv) {
    start(MPI_THREAD_SINGLE);
    CHECK(argc == 2 && chdir(argv[1]) == 0);
    external32();
    registered();
    sequential();
    errors();
    return finish();
}
