// Whatever happens to the cache, kernels give the right results.
#include "check.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum { ENTRIES = 3, BLOCK = 4096 };

FERRY_KERNEL void note_size(size_t *out) {
    if (ferry_global_id(0) == 0)
        *out = ferry_local_size(0);
}

// Each group size has an image, and so an entry, of its own.
static void run_kernels(size_t count) {
    ferry_queue *queue = open_queue();
    size_t *out = zeroed_pinned(queue, sizeof *out);
    for (size_t size = 1; size <= count; size++) {
        ferry_launch(queue, ferry_with_groups(ferry_range(64), size), note_size, out);
        CHECK(ferry_wait(queue) == FERRY_OK && *out == size);
    }
}

static char root[] = "/tmp/ferry cache \xc3\xa9 XXXXXX", folder[256];

static void use_folder(const char *name) {
    snprintf(folder, sizeof folder, "%s/%s", root, name);
    setenv("FERRY_CACHE_DIR", folder, 1);
}

typedef struct listing {
    char paths[32][PATH_MAX];
    size_t count, bytes;
} listing;

static const listing *list_entries(void) {
    static listing found;
    found.count = found.bytes = 0;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (!strstr(entry->d_name, ".image"))
            continue;
        struct stat status;
        CHECK(found.count < 32);
        snprintf(found.paths[found.count], PATH_MAX, "%s/%s", folder, entry->d_name);
        CHECK(stat(found.paths[found.count++], &status) == 0);
        found.bytes += (size_t)status.st_size;
    }
    if (entries)
        closedir(entries);
    return &found;
}

static void expect_compiles(int wanted) {
    int count = 0;
    for (const char *log = expect_child("run", NULL, 0, ""); (log = strstr(log, "compiled in"));
         log++)
        count++;
    CHECK(count == wanted);
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void check_damage(void) {
    use_folder("deep/below");
    expect_compiles(ENTRIES);
    expect_compiles(0);
    const listing *found = list_entries();
    CHECK(found->count == ENTRIES);

    CHECK(truncate(found->paths[0], 100) == 0 && truncate(found->paths[1], 0) == 0);
    expect_compiles(2);
    int file = open(found->paths[2], O_RDWR);
    char byte = 0;
    CHECK(file >= 0 && pread(file, &byte, 1, 300) == 1);
    byte ^= 4;
    CHECK(pwrite(file, &byte, 1, 300) == 1 && close(file) == 0);
    expect_compiles(1);
    // A sound entry under another's name.
    CHECK(rename(found->paths[0], found->paths[1]) == 0);
    expect_compiles(2);
    expect_compiles(0);
}

static void check_many_processes(void) {
    static child runs[6];
    use_folder("contended");
    for (int i = 0; i < 6; i++)
        start_child(&runs[i], "run", NULL);
    for (int i = 0; i < 6; i++) {
        finish_child(&runs[i]);
        CHECK(runs[i].status == 0);
    }
    CHECK(list_entries()->count == ENTRIES);
    expect_compiles(0);
}

// libferry's write() binds to this one, which can end the process halfway through an entry.
static bool dies_in_mid_write;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
ssize_t write(int file, const void *bytes, size_t count) {
    bool dies = dies_in_mid_write && count > 8 && memcmp(bytes, "FERRYENT", 8) == 0;
    ssize_t written = syscall(SYS_write, file, bytes, dies ? count / 2 : count);
    if (dies)
        raise(SIGKILL);
    return written;
}

static void check_kill(void) {
    use_folder("killed");
    expect_child("die", NULL, 128 + SIGKILL, "compiled in");
    CHECK(list_entries()->count == 1);
    expect_compiles(ENTRIES);
    expect_compiles(0);
}

static void check_bound(void) {
    use_folder("killed");
    size_t limit = 2 * (list_entries()->bytes / ENTRIES + BLOCK);
    char setting[64], own_file[PATH_MAX];
    snprintf(own_file, sizeof own_file, "%s/notes.txt", folder);
    write_file(own_file, "the user's");
    snprintf(setting, sizeof setting, "FERRY_CACHE_SIZE=%zu kB", limit / 1024);
    expect_child("run many", SETTINGS(setting), 0, "");
    const listing *found = list_entries();
    CHECK(found->count > 0 && found->count < 8 && found->bytes <= limit);
    for (size_t i = 0; i < found->count; i++)
        CHECK(strcmp(strrchr(found->paths[i], '.'), ".image") == 0);
    CHECK(access(own_file, F_OK) == 0);
}

static void check_unwritable(void) {
    use_folder("file");
    write_file(folder, "not a folder");
    expect_child("run", NULL, 0, "cannot write to the kernel cache: Not a directory");
    // Not even root can create a file there.
    expect_child("run", SETTINGS("FERRY_CACHE_DIR=/proc/sys"), 0,
                 "cannot write to the kernel cache");
}

// In a mount namespace of its own, on a file system with room for the count of bytes but no entry.
static bool write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    return file && (fputs(text, file) >= 0) + (fclose(file) == 0) == 2;
}

// A user can create files in a new namespace only once its ids are mapped.
static bool enter_user_namespace(void) {
    char users[64], groups[64];
    snprintf(users, sizeof users, "0 %u 1", getuid());
    snprintf(groups, sizeof groups, "0 %u 1", getgid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_text("/proc/self/uid_map", users) &&
           write_text("/proc/self/setgroups", "deny") && write_text("/proc/self/gid_map", groups);
}

static int run_on_full_disk(void) {
    const char *place = getenv("FERRY_CACHE_DIR");
    if (!place || (unshare(CLONE_NEWNS) != 0 && !enter_user_namespace()) ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 || mkdir(place, S_IRWXU) != 0 ||
        mount("full", place, "tmpfs", 0, "size=4k") != 0)
        return SKIPPED;
    run_kernels(ENTRIES);
    snprintf(folder, sizeof folder, "%s", place);
    CHECK(list_entries()->count == 0);
    return 0;
}

static int check_full_disk(void) {
    static child run;
    use_folder("full");
    start_child(&run, "full disk", NULL);
    finish_child(&run);
    if (run.status == SKIPPED)
        puts("skipped: the full disk, since this user cannot mount a file system");
    else
        CHECK(run.status == 0 && strstr(run.output, "No space left on device"));
    return run.status;
}

static void remove_root(void) {
    pid_t id = fork();
    if (id == 0)
        execlp("rm", "rm", "-rf", root, (char *)NULL);
    waitpid(id, NULL, 0);
}

int main(int argc, char **argv) {
    dies_in_mid_write = has_role(argc, argv, "die");
    if (has_role(argc, argv, "full disk"))
        return run_on_full_disk();
    if (argc > 1) {
        run_kernels(has_role(argc, argv, "run many") ? 8 : ENTRIES);
        return 0;
    }
    CHECK(mkdtemp(root) != NULL);
    setenv("FERRY_LOG", "1", 1);
    setenv("FERRY_COMPILE_AHEAD", "off", 1);
    check_damage();
    check_many_processes();
    check_kill();
    check_bound();
    check_unwritable();
    int status = check_full_disk();
    remove_root();
    return status;
}
