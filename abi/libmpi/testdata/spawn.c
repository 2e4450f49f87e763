// Dynamic processes, with the arguments and info keys that only C has.
#include "check.h"
#include <arpa/inet.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

static int class_of(int code) {
    MPI_Error_class(code, &code);
    return code;
}

static MPI_Info hints(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

// A child tells its parents who it is.
static int child(MPI_Comm parent, int argc, char **argv) {
    char text[200], name[MPI_MAX_OBJECT_NAME], dir[100];
    int *number, found, length;
    MPI_Comm again;
    MPI_Comm_get_parent(&again);
    MPI_Comm_get_name(parent, name, &length);
    CHECK(again == parent && !strcmp(name, "MPI_COMM_PARENT"));
    MPI_Comm_get_attr(WORLD, MPI_APPNUM, &number, &found);
    snprintf(text, sizeof text, "%d/%d app %d %s %s %s", rank, size, *number, argc > 1 ? argv[argc - 1] : "-", getenv("SHADE") ?: "-",
             getenv("SHADE") ? getcwd(dir, sizeof dir) : "-");
    // Disconnecting waits for this.
    MPI_Request request;
    MPI_Issend(text, sizeof text, MPI_CHAR, 0, 0, parent, &request);
    MPI_Request_free(&request);
    MPI_Comm_disconnect(&parent);
    MPI_Comm_get_parent(&again);
    CHECK(parent == MPI_COMM_NULL && again == MPI_COMM_NULL);
    return MPI_Finalize();
}

static void hear(MPI_Comm *children, const char **expected) {
    char text[200];
    int count, i;
    for (i = 0; expected[i]; i++) {
        if (rank > 0) continue;
        MPI_Recv(text, sizeof text, MPI_CHAR, i, 0, *children, IGNORE);
        if (strcmp(text, expected[i])) fprintf(stderr, "got \"%s\", want \"%s\"\n", text, expected[i]);
    }
    MPI_Comm_remote_size(*children, &count);
    CHECK(count == i && !MPI_Comm_disconnect(children));
}

static void spawns(char *self) {
    MPI_Comm children;
    int codes[4] = {-1, -1, -1, -1}, root = size - 1;
    if (rank == root)
        CHECK(!MPI_Comm_spawn(self, (char *[]){"a", "b c", NULL}, 2, MPI_INFO_NULL, root, WORLD, &children, codes));
    else
        CHECK(!MPI_Comm_spawn(NULL, (char **)0x5000, -1, MPI_INFO_NULL, root, WORLD, &children, codes));
    CHECK(codes[0] == MPI_SUCCESS && codes[1] == MPI_SUCCESS && codes[2] == -1);
    hear(&children, (const char *[]){"0/2 app 0 b c - -", "1/2 app 0 b c - -", NULL});

    MPI_Info infos[] = {hints("soft", "9, 7:0:-3"), hints("path", dirname(strdup(self)))};
    MPI_Info_set(infos[1], "wdir", "/usr");
    MPI_Info_set(infos[1], "host", "localhost");
    MPI_Info_set(infos[1], "env", "A=1\r\nSHADE=red\n");
    char *commands[] = {self, basename(strdup(self))}, **argvs[] = {(char *[]){NULL}, (char *[]){"x", NULL}};
    if (rank == root)
        CHECK(!MPI_Comm_spawn_multiple(2, commands, argvs, (int[]){3, 1}, infos, root, WORLD, &children, codes));
    else
        CHECK(!MPI_Comm_spawn_multiple(7, NULL, NULL, NULL, (MPI_Info *)0x5000, root, WORLD, &children, codes));
    CHECK(codes[0] == MPI_SUCCESS && codes[1] != MPI_SUCCESS && codes[3] == MPI_SUCCESS);
    CHECK(rank != root || class_of(codes[2]) == MPI_ERR_SPAWN);
    hear(&children, (const char *[]){"0/2 app 0 - - -", "1/2 app 1 x red /usr", NULL});

    char text[MPI_MAX_ERROR_STRING];
    int length, code = MPI_Comm_spawn("./missing", MPI_ARGV_NULL, 1, MPI_INFO_NULL, root, WORLD, &children, codes);
    MPI_Error_string(code, text, &length);
    CHECK(class_of(code) == MPI_ERR_SPAWN && children == MPI_COMM_NULL && strstr(text, "\"./missing\" was not found"));
    CHECK(rank != root || class_of(codes[0]) == MPI_ERR_SPAWN);
#define REFUSED(class, count, info) CHECK(class_of(MPI_Comm_spawn(self, MPI_ARGV_NULL, count, info, root, WORLD, &children, MPI_ERRCODES_IGNORE)) == class)
    REFUSED(MPI_ERR_ARG, 0, MPI_INFO_NULL);
    REFUSED(MPI_ERR_INFO_VALUE, 1, hints("soft", "1:x"));
    REFUSED(MPI_ERR_INFO_VALUE, 1, hints("env", "SHADE"));
    REFUSED(MPI_ERR_SPAWN, 1, hints("soft", "2:4"));
    REFUSED(MPI_ERR_SPAWN, 1, hints("hostfile", "/no/such"));
    REFUSED(MPI_ERR_SPAWN, 1, hints("map_by", "whim"));
}

static void swap(MPI_Comm *inter) {
    int theirs;
    MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &theirs, 1, MPI_INT, 0, 0, *inter, IGNORE);
    CHECK(theirs == 1 - rank && !MPI_Comm_disconnect(inter));
}

static void ports(void) {
    char port[MPI_MAX_PORT_NAME], service[40];
    MPI_Comm inter;
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 0, WORLD);
    snprintf(service, sizeof service, "spawn.c %d", pid);
    if (rank == 0) CHECK(!MPI_Open_port(MPI_INFO_NULL, port) && !MPI_Publish_name(service, MPI_INFO_NULL, port));
    MPI_Barrier(WORLD);
    CHECK(!MPI_Lookup_name(service, MPI_INFO_NULL, port));
    CHECK(class_of(MPI_Comm_connect(rank ? NULL : port, hints("timeout", "0.02"), 0, WORLD, &inter)) == MPI_ERR_PORT && inter == MPI_COMM_NULL);
    CHECK(class_of(MPI_Comm_accept(port, hints("timeout", "soon"), 0, WORLD, &inter)) == MPI_ERR_PORT);
    CHECK(!(rank ? MPI_Comm_connect : MPI_Comm_accept)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter));
    swap(&inter);
    if (rank == 0) CHECK(!MPI_Unpublish_name(service, MPI_INFO_NULL, port) && !MPI_Close_port(port));
    MPI_Barrier(WORLD);
    CHECK(class_of(MPI_Close_port(port)) == MPI_ERR_PORT);
    CHECK(class_of(MPI_Unpublish_name(service, MPI_INFO_NULL, port)) == MPI_ERR_SERVICE);
    CHECK(class_of(MPI_Lookup_name(service, MPI_INFO_NULL, port)) == MPI_ERR_NAME);
}

// One end of the socket blocks, and the other does not.
static void join(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    MPI_Comm inter;
    CHECK(class_of(MPI_Comm_join(fd, &inter)) == MPI_ERR_ARG);
    if (rank == 0) CHECK(!bind(fd, (void *)&address, length) && !listen(fd, 1) && !getsockname(fd, (void *)&address, &length));
    MPI_Bcast(&address, length, MPI_BYTE, 0, WORLD);
    if (rank == 0) fd = accept4(fd, NULL, NULL, SOCK_NONBLOCK);
    else CHECK(!connect(fd, (void *)&address, length));
    CHECK(!MPI_Comm_join(fd, &inter) && (fcntl(fd, F_GETFL) & O_NONBLOCK) == (rank ? 0 : O_NONBLOCK));
    swap(&inter);
}

int main(int argc, char **argv) {
    MPI_Comm parent;
    start(MPI_THREAD_SINGLE);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) return child(parent, argc, argv);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    spawns(argv[0]);
    if (size == 2) ports(), join();
    return finish();
}
