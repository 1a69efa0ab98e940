/* Preloaded into the command, with glibc, to try every fault of one kind in a single run.
 *
 * At each place where one could strike, it copies the current folder to $FAULT_TRIALS/N. A fork
 * then meets the fault in that copy and runs to its end, while the original carries on unharmed.
 * $FAULT_TRIALS/log gets "N STATUS LIBRARY FRAMES" for each, and N.txt what the fork printed.
 *
 * $FAULT is "memory": one allocation fails, for each chain of callers that $FAULT_SEEN, a file,
 * does not have yet; "disk": each change to a file fails, with all later ones; or "kill": the copy
 * is what a kill before that change would leave. */
#undef _FORTIFY_SOURCE
#include "core/random.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define CALLER __builtin_return_address(0)

enum {
    CALLERS = 3, /* Of the command's own. */
    SEEN_BYTES = 1 << 20,
    MOST_FILES = 32,
    SECONDS = 120
};

static const char *fault = "", *trials;
static char *seen;
static bool busy, struck;
static long live_blocks;
static char chain[CALLERS * 20];
static struct dl_find_object command, json;

static bool holds(const struct dl_find_object *object, const void *address)
{
    return address >= object->dlfo_map_start && address < object->dlfo_map_end;
}

__attribute__((constructor)) static void start(void)
{
    void *frame;
    backtrace(&frame, 1);                                   /* Its first call loads a library. */
    _dl_find_object((void *)getauxval(AT_ENTRY), &command); /* NOLINT(performance-no-int-to-ptr) */
    _dl_find_object(dlsym(RTLD_DEFAULT, "json_object_put"), &json);
    const char *kind = getenv("FAULT"), *path = getenv("FAULT_SEEN");
    int file = path ? open(path, O_RDWR | O_CREAT, 0600) : -1;
    if (!kind || file < 0 || ftruncate(file, SEEN_BYTES) != 0)
        abort();
    seen = mmap(NULL, SEEN_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    trials = getenv("FAULT_TRIALS");
    fault = kind;
}

__attribute__((destructor)) static void finish(void)
{
    if (live_blocks)
        fprintf(stderr, "leaked %ld\n", live_blocks);
}

static int wait_for(pid_t child)
{
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* With the files that are open in the current one. */
static void move_to(const char *copy)
{
    char here[PATH_MAX], path[2 * PATH_MAX];
    size_t length = strlen(getcwd(here, sizeof here));
    for (int file = STDERR_FILENO + 1; file < MOST_FILES; file++) {
        char target[PATH_MAX] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        if (readlink(path, target, sizeof target - 1) < 0 || strncmp(target, here, length) != 0)
            continue;
        snprintf(path, sizeof path, "%s%s", copy, target + length);
        int twin = open(path, fcntl(file, F_GETFL));
        lseek(twin, lseek(file, 0, SEEK_CUR), SEEK_SET);
        dup2(twin, file);
        close(twin);
    }
    snprintf(path, sizeof path, "%s.txt", copy);
    int output = open(path, O_WRONLY | O_CREAT, 0600);
    if (chdir(copy) != 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0)
        abort();
    close(output);
    alarm(SECONDS);
}

/* True in the fork. */
static bool strike(void *caller)
{
    static int count;
    char copy[PATH_MAX];
    busy = true;
    snprintf(copy, sizeof copy, "%s/%d", trials, ++count);
    pid_t child;
    if (posix_spawnp(&child, "cp", NULL, NULL, (char *[]){"cp", "-R", ".", copy, NULL},
                     (char *[]){NULL}) != 0 ||
        wait_for(child) != 0)
        abort();
    bool killed = strcmp(fault, "kill") == 0;
    struck = !killed && (child = fork()) == 0;
    if (struck) {
        move_to(copy);
    } else {
        int status = killed ? -SIGKILL : wait_for(child);
        Dl_info library = {.dli_fname = "?"};
        dladdr(caller, &library);
        snprintf(copy, sizeof copy, "%s/log", trials);
        int log = open(copy, O_WRONLY | O_CREAT | O_APPEND, 0600);
        dprintf(log, "%d %d %s%s\n", count, status, basename(library.dli_fname), chain);
        close(log);
    }
    busy = false;
    return struck;
}

/* `chain` gets offsets for addr2line. */
static bool is_new(const void *caller)
{
    void *frames[24];
    size_t offsets[CALLERS] = {0};
    uint64_t hash = (uintptr_t)caller % 4096; /* The same wherever its library is loaded. */
    busy = true;
    for (int i = 0, found = 0, count = backtrace(frames, 24); i < count && found < CALLERS; i++) {
        if (!holds(&command, frames[i]))
            continue;
        offsets[found] = (size_t)((char *)frames[i] - (char *)command.dlfo_map_start) - 1;
        hash = marrow_scramble(hash + offsets[found++]);
    }
    busy = false;
    if (seen[hash % SEEN_BYTES] || !offsets[0])
        return false;
    seen[hash % SEEN_BYTES] = true;
    snprintf(chain, sizeof chain, " %zx %zx %zx", offsets[0], offsets[1], offsets[2]);
    return true;
}

static bool memory_fails(void *caller)
{
    if (busy || struck || strcmp(fault, "memory") != 0 || !is_new(caller) || !strike(caller))
        return false;
    errno = ENOMEM;
    return true;
}

static bool disk_fails(void)
{
    if (busy || !*fault || strcmp(fault, "memory") == 0 || !(struck || strike(NULL)))
        return false;
    errno = ENOSPC;
    return true;
}

/* A block of the command's, or of json-c's, ends in a mark, so that leaks can be counted. */
static uint64_t *mark_of(void *block)
{
    return (uint64_t *)((char *)block + malloc_usable_size(block)) - 1;
}

static void *mark(void *block, const void *caller)
{
    if (block && (holds(&command, caller) || holds(&json, caller))) {
        *mark_of(block) = marrow_scramble((uintptr_t)block);
        live_blocks++;
    }
    return block;
}

static void *unmark(void *block)
{
    if (block && *mark_of(block) == marrow_scramble((uintptr_t)block)) {
        *mark_of(block) = 0;
        live_blocks--;
    }
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size), *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

#define ROOM sizeof(uint64_t)

EXPORT void *malloc(size_t size)
{
    return memory_fails(CALLER) ? NULL : mark(__libc_malloc(size + ROOM), CALLER);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return memory_fails(CALLER) ? NULL : mark(__libc_calloc(1, count * size + ROOM), CALLER);
}

EXPORT void *realloc(void *block, size_t size)
{
    return memory_fails(CALLER) ? NULL : mark(__libc_realloc(unmark(block), size + ROOM), CALLER);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return memory_fails(CALLER) ? NULL : mark(__libc_memalign(alignment, size + ROOM), CALLER);
}

EXPORT void free(void *block)
{
    __libc_free(unmark(block));
}

EXPORT ssize_t write(int file, const void *data, size_t size)
{
    return file > STDERR_FILENO && disk_fails() ? -1 : NEXT(write)(file, data, size);
}

EXPORT int fsync(int file)
{
    (void)file; /* No test outlives the machine. */
    return disk_fails() ? -1 : 0;
}

EXPORT int rename(const char *from, const char *to)
{
    return disk_fails() ? -1 : NEXT(rename)(from, to);
}

EXPORT char *mkdtemp(char *name)
{
    return disk_fails() ? NULL : NEXT(mkdtemp)(name);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
