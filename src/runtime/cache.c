// An entry is written under another name and then renamed, and holds its key and a hash. So a
// reader takes no lock, and sees either a whole entry or none.
//
// The file `usage` holds an upper bound on the bytes in use, so that a writer need not list the
// folder until that passes the limit. Then the least recently used entries go.
#include "runtime/cache.h"

#include "runtime/error.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const container_kind kind = {{'F', 'E', 'R', 'R', 'Y', 'E', 'N', 'T'}, 1};

#define SUFFIX ".image"

enum {
    KEY_DIGITS = 32,
    NAME_BYTES = 80,
    BLOCK_BYTES = 4096, // what a file takes at least
    DEFAULT_LIMIT = 1 << 30,
    REFRESH_SECONDS = 3600, // how stale an entry's time of use may get
    LOCK_ATTEMPTS = 200,
    LOCK_PAUSE_MICROSECONDS = 5000,
};

static bool folder_path(char path[PATH_MAX]) {
    static const struct {
        const char *variable, *below;
    } places[] = {{"FERRY_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/ferry"}, {"HOME", "/.cache/ferry"}};
    char storage[PATH_MAX];
    for (size_t i = 0; i < LENGTH(places); i++) {
        const char *base = setting(places[i].variable, storage, sizeof storage);
        // The XDG specification says to ignore a relative path.
        if (base && (i == 0 || base[0] == '/'))
            return snprintf(path, PATH_MAX, "%s%s", base, places[i].below) < PATH_MAX;
    }
    return false;
}

static int open_folder(bool create) {
    char path[PATH_MAX];
    if (!folder_path(path)) {
        errno = ENOENT;
        return -1;
    }
    for (char *slash = path; create && slash;) {
        slash = strchr(slash + 1, '/');
        if (slash)
            *slash = 0;
        mkdir(path, S_IRWXU);
        if (slash)
            *slash = '/';
    }
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static uint64_t size_limit(void) {
    uint64_t limit = DEFAULT_LIMIT;
    if (!size_setting("FERRY_CACHE_SIZE", &limit))
        LOG("FERRY_CACHE_SIZE is no size such as 500M: using 1G");
    return limit;
}

static void entry_name(digest key, char name[NAME_BYTES]) {
    snprintf(name, NAME_BYTES, "%016" PRIx64 "%016" PRIx64 SUFFIX, key.high, key.low);
}

static bool unwrap(span bytes, digest key, buffer *contents) {
    reader from;
    if (container_open(&bytes, &kind, &from))
        return false;
    digest stored = {take_number(&from), 0};
    stored.high = take_number(&from);
    span payload = take_span(&from);
    if (container_close(&from) || stored.low != key.low || stored.high != key.high)
        return false;
    buffer_append(contents, payload.data, payload.size);
    return !contents->failed;
}

bool cache_load(digest key, buffer *contents) {
    char name[NAME_BYTES];
    entry_name(key, name);
    int folder = open_folder(false);
    if (folder < 0)
        return false;
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    close(folder);
    if (file < 0)
        return false;
    struct stat status;
    buffer bytes = {0};
    bool is_sound = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                    buffer_read(&bytes, file) && unwrap(buffer_span(&bytes), key, contents);
    if (!is_sound)
        LOG("the cache entry %s is damaged, and will be replaced", name);
    else if (time(NULL) - status.st_mtime > REFRESH_SECONDS)
        futimens(file, NULL);
    buffer_free(&bytes);
    close(file);
    return is_sound;
}

typedef struct listed_entry {
    struct timespec used;
    uint64_t bytes;
    char name[NAME_BYTES];
} listed_entry;

static int compare_newest_first(const void *left, const void *right) {
    const struct timespec *a = &((const listed_entry *)left)->used,
                          *b = &((const listed_entry *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

// Entries, and what killed writers left. The folder may hold the user's own files too.
static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           starts_with(name + KEY_DIGITS, SUFFIX) && strlen(name) < NAME_BYTES;
}

// Keeps the newest entries that fit into `room`, and returns their size.
static uint64_t trim(int folder, uint64_t room) {
    int again = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = again < 0 ? NULL : fdopendir(again);
    if (!listing)
        return room;
    buffer all = {0};
    for (const struct dirent *file; (file = readdir(listing));) {
        struct stat status;
        if (!is_ours(file->d_name) ||
            fstatat(folder, file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        listed_entry entry = {status.st_mtim, round_up((uint64_t)status.st_size + 1, BLOCK_BYTES),
                              ""};
        memcpy(entry.name, file->d_name, strlen(file->d_name));
        buffer_append(&all, &entry, sizeof entry);
    }
    closedir(listing);
    listed_entry *entries = (void *)all.data;
    size_t count = all.size / sizeof *entries;
    if (count)
        qsort(entries, count, sizeof *entries, compare_newest_first);
    uint64_t kept = 0;
    size_t next = 0;
    for (; next < count && kept + entries[next].bytes <= room; next++)
        kept += entries[next].bytes;
    for (; next < count; next++)
        unlinkat(folder, entries[next].name, 0);
    buffer_free(&all);
    return kept;
}

// Waiting is bounded, since the holder may be stopped. Without the lock the count may come out too
// low, until the next listing corrects it.
static void lock_briefly(int file) {
    for (int i = 0;
         i < LOCK_ATTEMPTS && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++)
        usleep(LOCK_PAUSE_MICROSECONDS);
}

// Counts an entry before it is written, so that a writer who dies leaves the count too high.
static bool reserve(int folder, int usage_file, uint64_t bytes, uint64_t limit) {
    uint64_t usage;
    if (pread(usage_file, &usage, sizeof usage, 0) != sizeof usage || usage > limit - bytes)
        usage = trim(folder, (limit - bytes) / 4 * 3);
    usage += bytes;
    return pwrite(usage_file, &usage, sizeof usage, 0) == sizeof usage;
}

static bool write_entry(int folder, digest key, span bytes) {
    char name[NAME_BYTES], temporary[2 * NAME_BYTES];
    entry_name(key, name);
    // Hosts that share the folder may have processes of the same number.
    snprintf(temporary, sizeof temporary, "%s.%08" PRIx32, name, arc4random());
    int file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
    if (file < 0)
        return false;
    bool is_written = write_all(file, bytes);
    is_written = close(file) == 0 && is_written && renameat(folder, temporary, folder, name) == 0;
    int cause = errno;
    if (!is_written)
        unlinkat(folder, temporary, 0);
    errno = cause;
    return is_written;
}

static bool store(int folder, digest key, span bytes) {
    uint64_t limit = size_limit(), size = round_up(bytes.size + 1, BLOCK_BYTES);
    // Past the process's own limit, a write would raise SIGXFSZ.
    struct rlimit file_size;
    if (size > limit ||
        (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && bytes.size > file_size.rlim_cur)) {
        errno = EFBIG;
        return false;
    }
    int usage_file = openat(folder, "usage", O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (usage_file < 0)
        return false;
    lock_briefly(usage_file);
    bool is_stored = reserve(folder, usage_file, size, limit) && write_entry(folder, key, bytes);
    int cause = errno;
    close(usage_file);
    errno = cause;
    return is_stored;
}

void cache_store(digest key, span contents) {
    buffer bytes = {0};
    container_begin(&bytes, &kind);
    put_number(&bytes, key.low);
    put_number(&bytes, key.high);
    put_span(&bytes, contents);
    container_end(&bytes);
    int folder = open_folder(true);
    if (folder < 0 || bytes.failed || !store(folder, key, buffer_span(&bytes)))
        LOG("cannot write to the kernel cache: %s", strerror(errno));
    if (folder >= 0)
        close(folder);
    buffer_free(&bytes);
}
