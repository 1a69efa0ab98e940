/* Folders, and scratch folders that are swept after a kill. */
#ifndef _WIN32

#include "core/posix/posix.h"
#include "core/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static marrow_status read_names(marrow_arena *arena, DIR *folder, marrow_os_listing *listing)
{
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        MARROW_TRY(marrow_os_listing_add(arena, listing, entry->d_name));
    marrow_os_listing_sort(listing);
    return MARROW_OK;
}

marrow_status marrow_os_folder_list(marrow_arena *arena, const char *path,
                                    marrow_os_listing *listing, marrow_error *error)
{
    *listing = (marrow_os_listing){0};
    DIR *folder = opendir(path);
    if (!folder)
        return marrow_os_fail_reading(path, error);
    marrow_status status = read_names(arena, folder, listing);
    closedir(folder);
    return status;
}

marrow_status marrow_os_folder_create(const char *path, marrow_error *error)
{
    char *part = strdup(path);
    if (!part)
        return MARROW_OUT_OF_MEMORY;
    int cause = ENOTDIR;
    for (size_t end = 1, length = strlen(path); end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        part[end] = '\0';
        if (mkdir(part, 0777) != 0 && errno != EEXIST && cause == ENOTDIR)
            cause = errno;
        part[end] = path[end];
    }
    free(part);
    return marrow_os_file_stat(path).is_folder ? MARROW_OK
                                               : marrow_os_fail_writing(path, cause, error);
}

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static int open_folder(const char *path)
{
    return open(path, FOLDER_FLAGS);
}

marrow_status marrow_os_scratch_create(marrow_arena *arena, const char *output,
                                       marrow_os_scratch *scratch, marrow_error *error)
{
    int folder_length = (int)(marrow_path_name(output) - output);
    for (;;) {
        char *path = NULL;
        MARROW_FORMAT(arena, path, "%.*s" MARROW_SCRATCH_PREFIX "XXXXXX", folder_length, output);
        if (!mkdtemp(path))
            return marrow_os_fail_writing(output, errno, error);
        int lock = open_folder(path);
        if (lock < 0 && errno != ENOENT)
            return marrow_os_fail_writing(output, errno, error);
        if (lock < 0)
            continue;
        /* Where there are no locks, a sweep cannot take one either. */
        flock(lock, LOCK_EX);
        if (marrow_os_file_stat(path).exists) {
            *scratch = (marrow_os_scratch){path, lock};
            return MARROW_OK;
        }
        close(lock); /* Another process swept it before it was locked. */
    }
}

/* By handles, so that no link can lead it out of the folder. */
static void empty_folder(int folder, const char *path)
{
    marrow_arena arena = {0};
    marrow_os_listing files;
    marrow_os_folder_list(&arena, path, &files, NULL);
    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.names[i];
        if (unlinkat(folder, name, 0) == 0)
            continue;
        const char *inner_path = marrow_arena_format(&arena, "%s/%s", path, name);
        int inner = inner_path ? openat(folder, name, FOLDER_FLAGS) : -1;
        if (inner < 0)
            continue;
        empty_folder(inner, inner_path);
        close(inner);
        unlinkat(folder, name, AT_REMOVEDIR);
    }
    marrow_arena_release(&arena);
}

void marrow_os_scratch_remove(marrow_os_scratch *scratch)
{
    if (!scratch->path)
        return;
    empty_folder(scratch->lock, scratch->path);
    rmdir(scratch->path);
    close(scratch->lock);
    scratch->path = NULL;
}

void marrow_os_scratch_sweep(const char *folder)
{
    marrow_arena arena = {0};
    marrow_os_listing entries;
    marrow_os_folder_list(&arena, folder, &entries, NULL);
    for (size_t i = 0; i < entries.count; i++) {
        if (strncmp(entries.names[i], MARROW_SCRATCH_PREFIX, strlen(MARROW_SCRATCH_PREFIX)) != 0)
            continue;
        char *path = marrow_arena_format(&arena, "%s/%s", folder, entries.names[i]);
        marrow_os_scratch scratch = {path, path ? open_folder(path) : -1};
        if (scratch.lock < 0)
            continue;
        if (flock(scratch.lock, LOCK_EX | LOCK_NB) == 0)
            marrow_os_scratch_remove(&scratch);
        else
            close(scratch.lock);
    }
    marrow_arena_release(&arena);
}

#endif
