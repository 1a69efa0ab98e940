/* The POSIX side: Linux and macOS. */
#include "core/os.h"

#include "core/bounds.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <xlocale.h>
#define st_mtim st_mtimespec
#endif

struct marrow_os_thread {
    pthread_t handle;
    void (*run)(void *user);
    void *user;
};

struct marrow_os_monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

int marrow_os_processor_count(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

static void *run_thread(void *user)
{
    const marrow_os_thread *thread = user;
    thread->run(thread->user);
    return NULL;
}

marrow_os_thread *marrow_os_thread_start(void (*run)(void *user), void *user)
{
    marrow_os_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->run = run;
    thread->user = user;
    if (pthread_create(&thread->handle, NULL, run_thread, thread) == 0)
        return thread;
    free(thread);
    return NULL;
}

void marrow_os_thread_join(marrow_os_thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

marrow_os_monitor *marrow_os_monitor_create(void)
{
    marrow_os_monitor *monitor = malloc(sizeof *monitor);
    if (monitor)
        *monitor = (marrow_os_monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return monitor;
}

void marrow_os_monitor_free(marrow_os_monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
    free(monitor);
}

void marrow_os_monitor_enter(marrow_os_monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}
void marrow_os_monitor_leave(marrow_os_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}
void marrow_os_monitor_wait(marrow_os_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}
void marrow_os_monitor_wake_all(marrow_os_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

double marrow_os_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void *marrow_os_locale_use_c(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void marrow_os_locale_restore(void *previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

marrow_os_file_info marrow_os_file_stat(const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return (marrow_os_file_info){0};
    return (marrow_os_file_info){
        .exists = true,
        .is_folder = S_ISDIR(found.st_mode),
        .size = (uint64_t)found.st_size,
        .modified = (int64_t)found.st_mtim.tv_sec * 1000000000 + found.st_mtim.tv_nsec,
    };
}

char *marrow_os_real_path(marrow_arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    char *copy = resolved ? marrow_arena_format(arena, "%s", resolved) : NULL;
    free(resolved);
    return copy;
}

static marrow_status fail_reading(const char *path, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR,
                       "%s: cannot read it (%s); check the path and its permissions", path,
                       strerror(errno));
}

static marrow_status check_readable(const char *path, int file, size_t *size, marrow_error *error)
{
    struct stat found;
    if (fstat(file, &found) != 0)
        return fail_reading(path, error);
    if (!S_ISREG(found.st_mode))
        return marrow_fail(error, MARROW_IO_ERROR, "%s: not an ordinary file; name a file", path);
    if ((uint64_t)found.st_size > MARROW_MAX_ASSET_BYTES)
        return marrow_fail(error, MARROW_OVER_LIMIT,
                           "%s: larger than the limit of 2 GiB; simplify or split the model", path);
    *size = (size_t)found.st_size;
    return MARROW_OK;
}

static marrow_status open_for_reading(const char *path, int *file, size_t *size,
                                      marrow_error *error)
{
    *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A pipe must not hang the open. */
    if (*file < 0)
        return fail_reading(path, error);
    marrow_status status = check_readable(path, *file, size, error);
    if (status != MARROW_OK)
        close(*file);
    return status;
}

marrow_status marrow_os_file_read(marrow_arena *arena, const char *path, marrow_bytes *bytes,
                                  marrow_error *error)
{
    int file = -1;
    size_t size = 0, done = 0;
    MARROW_TRY(open_for_reading(path, &file, &size, error));
    uint8_t *data = marrow_arena_allocate(arena, size + 1, 1);
    marrow_status status = data ? MARROW_OK : MARROW_OUT_OF_MEMORY;
    while (status == MARROW_OK && done < size) {
        ssize_t count = read(file, data + done, size - done);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            status = fail_reading(path, error);
    }
    close(file);
    *bytes = (marrow_bytes){data, done};
    return status;
}

marrow_status marrow_os_file_map(const char *path, marrow_bytes *bytes, marrow_error *error)
{
    int file = -1;
    size_t size = 0;
    MARROW_TRY(open_for_reading(path, &file, &size, error));
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    marrow_status status = MARROW_OK;
    if (data == MAP_FAILED)
        status = errno == ENOMEM ? MARROW_OUT_OF_MEMORY : fail_reading(path, error);
    else
        *bytes = (marrow_bytes){data, size};
    close(file);
    return status;
}

void marrow_os_file_unmap(marrow_bytes bytes)
{
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

static bool write_all(int file, marrow_bytes piece)
{
    for (size_t done = 0; done < piece.size;) {
        ssize_t count = write(file, piece.data + done, piece.size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* Creates a hidden file in the folder of `path`, under a name that no other writer has. */
static int create_beside(const char *path, char *name, size_t name_size)
{
    int folder_length = (int)(marrow_path_name(path) - path);
    for (int attempt = 0;; attempt++) {
        snprintf(name, name_size, "%.*s.marrow-%ld-%d.tmp", folder_length, path, (long)getpid(),
                 attempt);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

marrow_status marrow_os_file_write(const char *path, const marrow_bytes *pieces, size_t piece_count,
                                   marrow_error *error)
{
    size_t name_size = strlen(path) + 64;
    char *temporary = malloc(name_size);
    if (!temporary)
        return MARROW_OUT_OF_MEMORY;
    int file = create_beside(path, temporary, name_size);
    bool done = file >= 0;
    for (size_t i = 0; done && i < piece_count; i++)
        done = write_all(file, pieces[i]);
    done = done && fsync(file) == 0;
    if (file >= 0)
        done = close(file) == 0 && done;
    done = done && rename(temporary, path) == 0;
    int cause = errno;
    if (!done && file >= 0)
        unlink(temporary);
    free(temporary);
    if (!done)
        return marrow_fail(error, MARROW_IO_ERROR,
                           "%s: cannot write it (%s); choose a writable folder with free space",
                           path, strerror(cause));
    return MARROW_OK;
}
