/* What the files for Windows share. Handles fit in 32 bits, so os.h's structs hold them as int. */
#ifndef MARROW_CORE_WINDOWS_WINDOWS_H
#define MARROW_CORE_WINDOWS_WINDOWS_H

#include "core/os_shared.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define LONGEST_PATH 32768

/* Each returns NULL on failure, with the thread's last error set. */
wchar_t *marrow_os_to_wide(marrow_arena *arena, const char *text);
char *marrow_os_to_utf8(marrow_arena *arena, const wchar_t *wide);

const wchar_t *marrow_os_system_path(marrow_arena *arena, const char *path);

/* Releases the arena without losing the reason for a failure. */
void marrow_os_release(marrow_arena *arena);

/* Valid until this thread's next call. */
const char *marrow_os_describe_error(DWORD cause);
marrow_status marrow_os_fail_reading(const char *path, marrow_error *error);
marrow_status marrow_os_fail_writing(const char *path, DWORD cause, marrow_error *error);

/* Opens folders too. */
HANDLE marrow_os_open_path(const char *path, DWORD access, DWORD sharing, DWORD disposition);

#endif
