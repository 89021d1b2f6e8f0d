// An entry is written under another name and then renamed, and holds its key and a hash. So a
// reader takes no lock, and sees either a whole entry or none.
//
// The file `usage` holds an upper bound on the bytes in use, so that a writer need not list the
// folder until that passes the limit. Then the least recently used entries are evicted.
#include "runtime/compile/jit/cache.h"

#include "runtime/base/error.h"
#include "runtime/base/lifecycle.h"
#include "runtime/base/list.h"
#include "runtime/base/locks.h"
#include "support/cache_folder.h"
#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const container_kind kind = {{'F', 'E', 'R', 'R', 'Y', 'E', 'N', 'T'}, 1};

enum {
    REFRESH_SECONDS = 3600, // how stale an entry's time of use may get
    LOCK_ATTEMPTS = 200,
    LOCK_PAUSE_MICROSECONDS = 5000,
};

static void entry_name(digest key, char name[CACHE_NAME_BYTES]) {
    snprintf(name, CACHE_NAME_BYTES, "%016" PRIx64 "%016" PRIx64 CACHE_SUFFIX, key.high, key.low);
}

static bool unwrap(span bytes, digest key, buffer *contents) {
    reader from;
    if (container_open(&bytes, &kind, &from))
        return false;
    bool has_key = take_number(&from) == key.low && take_number(&from) == key.high;
    span payload = take_span(&from);
    if (!has_key || container_close(&from))
        return false;
    buffer_append(contents, payload.data, payload.size);
    return !contents->failed;
}

bool cache_load(digest key, buffer *contents) {
    char name[CACHE_NAME_BYTES];
    entry_name(key, name);
    int folder = cache_folder_open(false);
    if (folder < 0)
        return false;
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    close(folder);
    if (file < 0)
        return false;
    struct stat status;
    buffer bytes = {0};
    bool is_valid = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                    buffer_read(&bytes, file) && unwrap(buffer_span(&bytes), key, contents);
    if (!is_valid)
        LOG("the cache entry %s is damaged, and will be replaced", name);
    else if (time(NULL) - status.st_mtime > REFRESH_SECONDS)
        futimens(file, NULL);
    buffer_free(&bytes);
    close(file);
    return is_valid;
}

// The wait is bounded, since the lock's owner may be stopped. Without the lock the count may come
// out too low, until the next listing corrects it.
static void lock_briefly(int file) {
    for (int i = 0;
         i < LOCK_ATTEMPTS && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++)
        usleep(LOCK_PAUSE_MICROSECONDS);
}

// Counts an entry before it is written, so that a writer who dies leaves the count too high.
static bool reserve(int folder, int usage_file, uint64_t bytes, uint64_t limit) {
    uint64_t usage;
    if (pread(usage_file, &usage, sizeof usage, 0) != sizeof usage || usage > limit - bytes) {
        cache_contents kept;
        usage = cache_folder_trim(folder, (limit - bytes) / 4 * 3, &kept) ? kept.bytes : limit;
    }
    usage += bytes;
    return pwrite(usage_file, &usage, sizeof usage, 0) == sizeof usage;
}

static bool write_entry(int folder, digest key, span bytes) {
    char name[CACHE_NAME_BYTES], temporary[2 * CACHE_NAME_BYTES];
    entry_name(key, name);
    // Hosts that share the folder may have processes with the same process id.
    snprintf(temporary, sizeof temporary, "%s.%08" PRIx32, name, random_bits());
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
    uint64_t limit, size = round_up(bytes.size + 1, CACHE_BLOCK_BYTES);
    if (!cache_folder_limit(&limit))
        LOG("FERRY_CACHE_SIZE is no size such as 500M: using 1G");
    // A write past the process's file size limit would raise SIGXFSZ.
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
    // A child that was forked meanwhile would keep the lock.
    flock(usage_file, LOCK_UN);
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
    int folder = cache_folder_open(true);
    if (folder < 0 || bytes.failed || !store(folder, key, buffer_span(&bytes)))
        LOG("cannot write to the kernel cache: %s", strerror(errno));
    if (folder >= 0)
        close(folder);
    buffer_free(&bytes);
}

// Each key has two bytes of an empty file. A claim locks the first, or the second if it is urgent.
// Such a lock ends with its process and works on NFS.
static bool lock_key(const cache_claims *own, short type, digest key, off_t first, off_t count) {
    struct flock bytes = {.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)(key.low % (INT32_MAX / 2)) * 2 + first,
                          .l_len = count};
    return fcntl(own->file, F_OFD_SETLK, &bytes) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool cache_claim(const cache_claims *own, digest key, bool is_urgent) {
    return is_urgent ? lock_key(own, F_WRLCK, key, 1, 1)
                     : lock_key(own, F_WRLCK, key, 0, 2) && lock_key(own, F_UNLCK, key, 1, 1);
}

// A child that is being spawned has the file open too, so closing it would not release the lock.
void cache_release(const cache_claims *own, digest key) {
    lock_key(own, F_UNLCK, key, 0, 2);
}

// LOCK_CACHE guards this. A forked child closes the files, or the locks would outlive its parent.
static cache_claims *open_claims;

void cache_claims_open(cache_claims *own) {
    int folder = cache_folder_open(true);
    lock(LOCK_CACHE);
    *own = (cache_claims){openat(folder, "claims", O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE),
                          open_claims};
    open_claims = own;
    unlock(LOCK_CACHE);
    close(folder);
}

void cache_claims_close(cache_claims *own) {
    lock(LOCK_CACHE);
    LIST_REMOVE(open_claims, own, next);
    close(own->file);
    unlock(LOCK_CACHE);
}

static void close_all_claims(void) {
    for (; open_claims; open_claims = open_claims->next)
        close(open_claims->file);
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, close_all_claims);
