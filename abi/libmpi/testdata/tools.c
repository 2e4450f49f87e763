// MPI_T, under the default error handler, which would end the job if a call raised an error.
#include "check.h"

static MPI_T_cvar_handle control(const char *name, MPI_Datatype want) {
    MPI_T_cvar_handle handle;
    MPI_Datatype type;
    int index, count, bind;
    CHECK(!MPI_T_cvar_get_index(name, &index));
    CHECK(!MPI_T_cvar_get_info(index, NULL, NULL, NULL, &type, NULL, NULL, NULL, &bind, NULL) && type == want && bind == MPI_T_BIND_NO_OBJECT);
    CHECK(!MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) && (count == 1) == (type != MPI_CHAR));
    return handle;
}

// The job has --mca mpi_spin_time 2ms.
static void before_init(void) {
    MPI_T_enum choices;
    char text[2048];
    int n, index, length = sizeof text, scope, verbosity;
    double seconds;
    CHECK(!MPI_T_cvar_read(control("mpi_spin_time", MPI_DOUBLE), &seconds) && seconds == 0.002);
    CHECK(!MPI_T_cvar_write(control("btl", MPI_CHAR), "self,tcp") && !MPI_T_cvar_write(control("btl_tcp_if_include", MPI_CHAR), "lo"));
    CHECK(!MPI_T_cvar_write(control("btl_tcp_eager_limit", MPI_UNSIGNED_LONG_LONG), &(unsigned long long){2048}));
    CHECK(MPI_T_cvar_write(control("mpi_spin_time", MPI_DOUBLE), &(double){-1}) == MPI_T_ERR_INVALID);
    CHECK(MPI_T_cvar_write(control("mca_base_param_files", MPI_CHAR), "none") == MPI_T_ERR_CVAR_SET_NEVER);

    MPI_T_cvar_get_index("pml_ob1_single_copy", &index);
    MPI_T_cvar_get_info(index, text, &length, &verbosity, NULL, &choices, NULL, NULL, NULL, &scope);
    CHECK(length == sizeof "pml_ob1_single_copy" && verbosity == MPI_T_VERBOSITY_TUNER_DETAIL && scope == MPI_T_SCOPE_ALL_EQ);
    CHECK(!MPI_T_enum_get_info(choices, &n, NULL, NULL) && n == 3 && MPI_T_enum_get_item(choices, 3, &n, NULL, NULL));
    length = sizeof text;
    CHECK(!MPI_T_enum_get_item(choices, 2, &n, text, &length) && !strcmp(text, "never"));
    CHECK(!MPI_T_cvar_write(control("pml_ob1_single_copy", MPI_INT), &n));
    CHECK(!MPI_T_pvar_get_num(&n) && n == 0);
}

static void after_init(void) {
    MPI_T_cvar_handle btl = control("btl", MPI_CHAR), freed = btl;
    char text[2048];
    int n;
    CHECK(!MPI_T_cvar_read(btl, text) && !strcmp(text, "self,tcp") && MPI_T_cvar_write(btl, "self") == MPI_T_ERR_CVAR_SET_NOT_NOW);
    CHECK(!MPI_T_cvar_read(control("pml_ob1_single_copy", MPI_INT), &n) && n == 2);
    CHECK(!MPI_T_cvar_handle_free(&btl) && btl == MPI_T_CVAR_HANDLE_NULL && MPI_T_cvar_read(freed, text) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_cvar_get_index("no_such", &n) == MPI_T_ERR_INVALID_NAME && MPI_T_cvar_get_num(NULL) == MPI_T_ERR_INVALID);
    CHECK(MPI_T_cvar_handle_alloc(-1, NULL, &btl, &n) == MPI_T_ERR_INVALID_INDEX);
}

static MPI_T_pvar_session session;

static MPI_T_pvar_handle meter(const char *name, int class) {
    MPI_T_pvar_handle handle;
    int index, count, got;
    CHECK(!MPI_T_pvar_get_index(name, class, &index));
    CHECK(!MPI_T_pvar_get_info(index, NULL, NULL, NULL, &got, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) && got == class);
    CHECK(!MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count) && count == 1);
    return handle;
}

static unsigned long long value(MPI_T_pvar_handle handle) {
    unsigned long long n;
    CHECK(!MPI_T_pvar_read(session, handle, &n));
    return n;
}

static void send_to_self(void) {
    MPI_Sendrecv_replace((char[100]){0}, 100, MPI_CHAR, rank, 0, rank, 0, WORLD, IGNORE);
}

static void performance(void) {
    unsigned long long n;
    int index;
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle bytes = meter("mpi_bytes_sent", MPI_T_PVAR_CLASS_COUNTER), held = meter("pml_ob1_unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    meter("mpi_wait_time", MPI_T_PVAR_CLASS_TIMER);
    CHECK(MPI_T_pvar_get_index("mpi_wait_time", MPI_T_PVAR_CLASS_LEVEL, &index) == MPI_T_ERR_INVALID_NAME);

    send_to_self();
    CHECK(value(bytes) == 0 && !MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    send_to_self();
    CHECK(!MPI_T_pvar_stop(session, bytes));
    send_to_self();
    CHECK(!MPI_T_pvar_readreset(session, bytes, &n) && n == 100 && value(bytes) == 0);
    CHECK(!MPI_T_pvar_write(session, bytes, &n) && value(bytes) == 100);

    // The level falls as these are received. Another rank's message may raise it meanwhile.
    for (int i = 0; i < 50; i++) MPI_Send(&i, 1, MPI_INT, rank, i, WORLD);
    MPI_Probe(rank, 49, WORLD, IGNORE);
    CHECK(value(held) >= 50);
    for (int i = 0; i < 50; i++) MPI_Recv(&index, 1, MPI_INT, rank, i, WORLD, IGNORE);
    CHECK(value(held) < 50);
    CHECK(MPI_T_pvar_stop(session, held) == MPI_T_ERR_PVAR_NO_STARTSTOP && MPI_T_pvar_reset(session, held) == MPI_T_ERR_PVAR_NO_WRITE);

    MPI_Sendrecv_replace(&index, 1, MPI_INT, next, 0, previous, 0, WORLD, IGNORE);
    meter("btl_tcp_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    CHECK(!MPI_T_pvar_session_free(&session) && MPI_T_pvar_read(session, held, &n) == MPI_T_ERR_INVALID_SESSION);
}

// Every variable is in one category.
static void categories(void) {
    int n, cvars, pvars, own[3], child, pml, ob1;
    MPI_T_category_get_num(&n), MPI_T_cvar_get_num(&cvars), MPI_T_pvar_get_num(&pvars);
    for (int i = 0; i < n; i++) {
        CHECK(!MPI_T_category_get_info(i, NULL, NULL, NULL, NULL, &own[0], &own[1], &own[2]));
        cvars -= own[0], pvars -= own[1];
    }
    CHECK(cvars == 0 && pvars == 0 && !MPI_T_category_get_index("pml", &pml) && !MPI_T_category_get_index("pml_ob1", &ob1));
    CHECK(!MPI_T_category_get_categories(pml, 1, &child) && child == ob1);
#if MPI_VERSION >= 4
    CHECK(!MPI_T_event_get_num(&n) && n == 0);
#endif
}

#if MPI_VERSION >= 5
static void fortran(void) {
    MPI_Info info;
    char text[8];
    int yes, no, found, room = sizeof text;
    CHECK(!MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &found) && found && yes == 1 && no == 0);
    MPI_Abi_get_fortran_info(&info);
    CHECK(!MPI_Info_get_string(info, "mpi_double_precision_size", &room, text, &found) && found && !strcmp(text, "8"));
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Abi_set_fortran_info(info) && MPI_Abi_set_fortran_booleans(sizeof yes, &yes, &no) && MPI_Abi_get_fortran_booleans(3, &yes, &no, &found));

    unsigned short half = 0x3e00; // 1.5
    CHECK(!MPI_Allreduce(MPI_IN_PLACE, &half, 1, MPI_REAL2, MPI_SUM, WORLD) && half == 0x4200);
}
#endif

// It runs on 2 ranks.
int main(void) {
    int n;
    CHECK(MPI_T_cvar_get_num(&n) == MPI_T_ERR_NOT_INITIALIZED && MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
    CHECK(!MPI_T_init_thread(MPI_THREAD_MULTIPLE, &n) && n == MPI_THREAD_MULTIPLE);
    before_init();
    start(MPI_THREAD_SINGLE);
    after_init();
    performance();
    categories();
#if MPI_VERSION >= 5
    fortran();
#endif
    finish();
    CHECK(!MPI_T_pvar_get_num(&n) && n > 0 && !MPI_T_finalize());
    return 0;
}
