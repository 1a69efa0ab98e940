/* Every call into the operating system. Paths are UTF-8, and errors name the path. */
#ifndef MARROW_CORE_OS_H
#define MARROW_CORE_OS_H

#include "core/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Threads */

typedef struct marrow_os_thread marrow_os_thread;
typedef struct marrow_os_monitor marrow_os_monitor; /* A lock with one condition. */

int marrow_os_processor_count(void);
/* NULL when the system refuses. */
marrow_os_thread *marrow_os_thread_start(void (*run)(void *user), void *user);
void marrow_os_thread_join(marrow_os_thread *thread);

marrow_os_monitor *marrow_os_monitor_create(void);
void marrow_os_monitor_free(marrow_os_monitor *monitor);
void marrow_os_monitor_enter(marrow_os_monitor *monitor);
void marrow_os_monitor_leave(marrow_os_monitor *monitor);
void marrow_os_monitor_wait(marrow_os_monitor *monitor);
void marrow_os_monitor_wake_all(marrow_os_monitor *monitor);

/* Seconds on a clock that never goes back. */
double marrow_os_seconds(void);

/* Makes this thread read and print numbers with a decimal point, whatever locale the host program
 * chose, until the result is given to marrow_os_locale_restore. */
void *marrow_os_locale_use_c(void);
void marrow_os_locale_restore(void *previous);

/* Files */

typedef struct marrow_bytes {
    const uint8_t *data;
    size_t size;
} marrow_bytes;

typedef struct marrow_os_file_info {
    bool exists, is_folder;
    uint64_t size;
    int64_t modified; /* Nanoseconds. */
} marrow_os_file_info;

marrow_os_file_info marrow_os_file_stat(const char *path);

/* The absolute path with links resolved, or NULL if it does not exist. */
char *marrow_os_real_path(marrow_arena *arena, const char *path);

/* The whole file, followed by a zero byte. Refuses one past MARROW_MAX_ASSET_BYTES unread. */
marrow_status marrow_os_file_read(marrow_arena *arena, const char *path, marrow_bytes *bytes,
                                  marrow_error *error);

/* The whole file, mapped read-only, so that only the pages looked at cost memory. It has no zero
 * byte after it. Same limit as marrow_os_file_read. */
marrow_status marrow_os_file_map(const char *path, marrow_bytes *bytes, marrow_error *error);
void marrow_os_file_unmap(marrow_bytes bytes);

/* Writes the pieces to a temporary file beside `path`, then renames it over `path`. */
marrow_status marrow_os_file_write(const char *path, const marrow_bytes *pieces, size_t piece_count,
                                   marrow_error *error);

#endif
