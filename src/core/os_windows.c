/* The Windows side. Handles fit in 32 bits, so the structs of os.h hold them as int. */
#ifdef _WIN32

#define _CRT_RAND_S

#include "core/bounds.h"
#include "core/os_shared.h"
#include "core/text.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <locale.h>
#include <process.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

enum {
    LONGEST_PATH = 32768,
    LARGEST_TRANSFER = 1 << 30,
    STACK_BYTES = 8 << 20 /* As on Linux; the default is 1 MiB. */
};

/* Text. Each returns NULL on failure, with the thread's last error set. */

static wchar_t *to_wide(marrow_arena *arena, const char *text)
{
    int count = text ? MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0) : 0;
    wchar_t *wide = count ? marrow_arena_allocate(arena, (size_t)count, sizeof *wide) : NULL;
    return wide && MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count) ? wide : NULL;
}

static char *to_utf8(marrow_arena *arena, const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = size ? marrow_arena_allocate(arena, (size_t)size, 1) : NULL;
    return text && WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) ? text : NULL;
}

/* In the \\?\ form, which lifts the limit of 260 characters. A path that cannot be converted
 * becomes the empty one, which every call refuses. */
static const wchar_t *system_path(marrow_arena *arena, const char *path)
{
    const wchar_t *given = to_wide(arena, path), prefix[] = L"\\\\?\\UNC";
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *room = count ? marrow_arena_allocate(arena, count + 8, sizeof *room) : NULL;
    if (!room || GetFullPathNameW(given, count, room + 8, NULL) >= count)
        return L"";
    wchar_t *full = room + 8;
    if (full[0] != L'\\')
        return wmemcpy(full - 4, prefix, 4);
    return full[2] == L'?' || full[2] == L'.' ? full : wmemcpy(full - 6, prefix, 7);
}

/* Releases the arena without losing the reason for a failure. */
static void release(marrow_arena *arena)
{
    DWORD cause = GetLastError();
    marrow_arena_release(arena);
    SetLastError(cause);
}

/* Valid until this thread's next call. */
static const char *describe_error(DWORD cause)
{
    static _Thread_local char text[768];
    wchar_t wide[256];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    DWORD length = FormatMessageW(flags, NULL, cause, 0, wide, ARRAYSIZE(wide), NULL);
    while (length && wcschr(L". \r\n", wide[length - 1]))
        wide[--length] = L'\0';
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
        snprintf(text, sizeof text, "error %lu", cause);
    return text;
}

static marrow_status fail_reading(const char *path, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, MARROW_CANNOT_READ, path,
                       describe_error(GetLastError()));
}

static marrow_status fail_writing(const char *path, DWORD cause, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, MARROW_CANNOT_WRITE, path, describe_error(cause));
}

/* Threads */

struct marrow_os_thread {
    HANDLE handle;
    void (*run)(void *user);
    void *user;
};

struct marrow_os_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
};

int marrow_os_processor_count(void)
{
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

static unsigned __stdcall run_thread(void *user)
{
    const marrow_os_thread *thread = user;
    thread->run(thread->user);
    return 0;
}

marrow_os_thread *marrow_os_thread_start(void (*run)(void *user), void *user)
{
    marrow_os_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->run = run;
    thread->user = user;
    thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void marrow_os_thread_join(marrow_os_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

marrow_os_monitor *marrow_os_monitor_create(void)
{
    marrow_os_monitor *monitor = malloc(sizeof *monitor);
    if (monitor)
        *monitor = (marrow_os_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void marrow_os_monitor_free(marrow_os_monitor *monitor)
{
    free(monitor);
}
void marrow_os_monitor_enter(marrow_os_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}
void marrow_os_monitor_leave(marrow_os_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}
void marrow_os_monitor_wait(marrow_os_monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}
void marrow_os_monitor_wake_all(marrow_os_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->changed);
}

void marrow_os_sleep(double seconds)
{
    Sleep((DWORD)(seconds * 1000));
}

double marrow_os_seconds(void)
{
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return (double)now.QuadPart / (double)frequency.QuadPart;
}

typedef struct saved_locale {
    int scope;
    char name[];
} saved_locale;

/* The UCRT can give a thread its own locale. With the old MSVCRT, the change is the process's. */
void *marrow_os_locale_use_c(void)
{
    const char *name = setlocale(LC_NUMERIC, NULL);
    saved_locale *saved = strcmp(name, "C") ? malloc(sizeof *saved + strlen(name) + 1) : NULL;
    if (saved) {
        strcpy(saved->name, name);
        saved->scope = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
        setlocale(LC_NUMERIC, "C");
    }
    return saved;
}

void marrow_os_locale_restore(void *previous)
{
    saved_locale *saved = previous;
    if (!saved)
        return;
    setlocale(LC_NUMERIC, saved->name);
    if (saved->scope == _DISABLE_PER_THREAD_LOCALE)
        _configthreadlocale(saved->scope);
    free(saved);
}

/* Libraries and the machine */

static _Thread_local DWORD library_fault;

static HMODULE load_library(const char *library)
{
    marrow_arena arena = {0};
    const wchar_t *name = to_wide(&arena, library);
    /* Not the current folder, which may be a stranger's. */
    HMODULE module = name ? LoadLibraryExW(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) : NULL;
    release(&arena);
    return module;
}

marrow_os_function *marrow_os_library_function(const char *library, const char *name)
{
    HMODULE module = load_library(library);
    FARPROC function = module ? GetProcAddress(module, name) : NULL;
    library_fault = GetLastError();
    return (marrow_os_function *)function;
}

const char *marrow_os_library_fault(void)
{
    return describe_error(library_fault);
}

void marrow_os_library_load_with(const char *library, const char *setting)
{
    (void)setting;
    load_library(library);
}

uint64_t marrow_os_memory(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : 0;
}

uint64_t marrow_os_free_space(const char *folder)
{
    marrow_arena arena = {0};
    ULARGE_INTEGER available;
    bool known = GetDiskFreeSpaceExW(system_path(&arena, folder), &available, NULL, NULL);
    marrow_arena_release(&arena);
    return known ? available.QuadPart : UINT64_MAX;
}

/* As with getenv, the caller frees nothing: each different value is kept, once, for good. */
static const char *keep_for_good(const wchar_t *wide)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static marrow_arena arena;
    static struct kept {
        struct kept *older;
        char *text;
    } * newest;
    AcquireSRWLockExclusive(&lock);
    char *text = to_utf8(&arena, wide);
    struct kept *found = newest;
    while (text && found && strcmp(found->text, text) != 0)
        found = found->older;
    if (text && found) {
        marrow_arena_free(&arena, text);
        text = found->text;
    } else if (text && (found = marrow_arena_allocate(&arena, 1, sizeof *found))) {
        *found = (struct kept){newest, text};
        newest = found;
    }
    ReleaseSRWLockExclusive(&lock);
    return text;
}

const char *marrow_os_variable(const char *name)
{
    marrow_arena arena = {0};
    const wchar_t *key = to_wide(&arena, name);
    wchar_t *value = marrow_arena_allocate(&arena, LONGEST_PATH, sizeof *value);
    bool is_set = key && value && GetEnvironmentVariableW(key, value, LONGEST_PATH);
    const char *text = is_set ? keep_for_good(value) : NULL;
    marrow_arena_release(&arena);
    return text;
}

marrow_status marrow_os_secret(void *bytes, size_t size, marrow_error *error)
{
    for (size_t i = 0; i < size; i++) {
        unsigned number;
        if (rand_s(&number) != 0)
            return marrow_fail(error, MARROW_IO_ERROR, "the system gives no random numbers");
        ((uint8_t *)bytes)[i] = (uint8_t)number;
    }
    return MARROW_OK;
}

void marrow_os_set_variable(const char *name, const char *value)
{
    marrow_arena arena = {0};
    const wchar_t *setting = to_wide(&arena, marrow_arena_format(&arena, "%s=%s", name, value));
    if (setting)
        _wputenv(setting);
    marrow_arena_release(&arena);
}

/* Files */

/* Opens folders too. */
static HANDLE open_path(const char *path, DWORD access, DWORD sharing, DWORD disposition)
{
    marrow_arena arena = {0};
    HANDLE file = CreateFileW(system_path(&arena, path), access, sharing, NULL, disposition,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    release(&arena);
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static marrow_os_file_info describe_file(HANDLE file)
{
    static const int64_t ticks_before_1970 = 116444736000000000; /* Of 100 ns, since 1601. */
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(file, &found))
        return (marrow_os_file_info){0};
    FILETIME written = found.ftLastWriteTime;
    uint64_t ticks = join_halves(written.dwHighDateTime, written.dwLowDateTime);
    return (marrow_os_file_info){
        .exists = true,
        .is_folder = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY,
        .size = join_halves(found.nFileSizeHigh, found.nFileSizeLow),
        .modified = (int64_t)((ticks - ticks_before_1970) * 100),
        .identity = {found.dwVolumeSerialNumber,
                     join_halves(found.nFileIndexHigh, found.nFileIndexLow)},
    };
}

marrow_os_file_info marrow_os_file_stat(const char *path)
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, SHARE_ALL, OPEN_EXISTING);
    if (!file)
        return (marrow_os_file_info){0};
    marrow_os_file_info found = describe_file(file);
    CloseHandle(file);
    return found;
}

/* As C:/folder/file or //server/share/file, since the rest of Marrow splits paths at '/'. */
static char *plain_path(char *path)
{
    for (char *letter = strchr(path, '\\'); letter; letter = strchr(letter, '\\'))
        *letter = '/';
    if (strncmp(path, "//?/UNC/", 8) == 0)
        memmove(path + 2, path + 8, strlen(path + 8) + 1);
    else if (strncmp(path, "//?/", 4) == 0)
        memmove(path, path + 4, strlen(path + 4) + 1);
    return path;
}

char *marrow_os_real_path(marrow_arena *arena, const char *path)
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, SHARE_ALL, OPEN_EXISTING);
    if (!file)
        return NULL;
    wchar_t *wide = malloc(LONGEST_PATH * sizeof *wide);
    DWORD length = wide ? GetFinalPathNameByHandleW(file, wide, LONGEST_PATH, 0) : 0;
    char *real = length && length < LONGEST_PATH ? to_utf8(arena, wide) : NULL;
    free(wide);
    CloseHandle(file);
    return real ? plain_path(real) : NULL;
}

static marrow_status open_for_reading(const char *path, HANDLE *file, size_t *size,
                                      marrow_error *error)
{
    *file = open_path(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING);
    if (!*file)
        return fail_reading(path, error);
    marrow_os_file_info found = describe_file(*file);
    bool is_ordinary = found.exists && !found.is_folder && GetFileType(*file) == FILE_TYPE_DISK;
    marrow_status status = marrow_os_check_file(path, is_ordinary, found.size, error);
    if (status != MARROW_OK)
        CloseHandle(*file);
    *size = (size_t)found.size;
    return status;
}

static DWORD transfer_size(size_t left)
{
    return left < LARGEST_TRANSFER ? (DWORD)left : LARGEST_TRANSFER;
}

marrow_status marrow_os_file_read(marrow_arena *arena, const char *path, marrow_bytes *bytes,
                                  marrow_error *error)
{
    HANDLE file = NULL;
    size_t size = 0, done = 0;
    MARROW_TRY(open_for_reading(path, &file, &size, error));
    uint8_t *data = marrow_arena_allocate(arena, size + 1, 1);
    marrow_status status = data ? MARROW_OK : MARROW_OUT_OF_MEMORY;
    for (DWORD count = 1; status == MARROW_OK && count && done < size; done += count) {
        if (!ReadFile(file, data + done, transfer_size(size - done), &count, NULL))
            status = fail_reading(path, error);
    }
    CloseHandle(file);
    *bytes = (marrow_bytes){data, done};
    return status;
}

marrow_status marrow_os_file_map(const char *path, marrow_bytes *bytes, marrow_error *error)
{
    HANDLE file = NULL;
    size_t size = 0;
    MARROW_TRY(open_for_reading(path, &file, &size, error));
    HANDLE mapping = size ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    const void *data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size) : NULL;
    marrow_status status = MARROW_OK;
    if (data || !size)
        *bytes = (marrow_bytes){size ? data : "", size};
    else if (GetLastError() == ERROR_NOT_ENOUGH_MEMORY)
        status = MARROW_OUT_OF_MEMORY;
    else
        status = fail_reading(path, error);
    if (mapping)
        CloseHandle(mapping); /* The view keeps both alive. */
    CloseHandle(file);
    return status;
}

void marrow_os_file_unmap(marrow_bytes bytes)
{
    if (bytes.size)
        UnmapViewOfFile(bytes.data);
}

marrow_status marrow_os_file_stream(const char *path, marrow_os_reader *take, void *user,
                                    marrow_error *error)
{
    HANDLE file = open_path(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING);
    if (!file)
        return fail_reading(path, error);
    uint8_t piece[1 << 16];
    marrow_status status = MARROW_OK;
    for (DWORD count = 1; status == MARROW_OK && count;) {
        if (!ReadFile(file, piece, sizeof piece, &count, NULL))
            status = fail_reading(path, error);
        else if (count)
            status = take(user, (marrow_bytes){piece, count});
    }
    CloseHandle(file);
    return status;
}

static bool write_all(HANDLE file, marrow_bytes piece)
{
    DWORD count = 0;
    for (size_t done = 0; done < piece.size; done += count) {
        if (!WriteFile(file, piece.data + done, transfer_size(piece.size - done), &count, NULL))
            return false;
    }
    return true;
}

/* Windows cannot replace a file that is open, and scanners open each new one for a moment. */
static bool replace_file(const char *from, const char *to)
{
    marrow_arena arena = {0};
    const wchar_t *source = system_path(&arena, from), *target = system_path(&arena, to);
    bool done = false;
    for (DWORD pause = 1; pause <= 512; pause *= 2) {
        done = MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
        DWORD cause = GetLastError();
        if (done || (cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION))
            break;
        Sleep(pause);
    }
    release(&arena);
    return done;
}

marrow_status marrow_os_file_rename(const char *from, const char *to, marrow_error *error)
{
    return replace_file(from, to) ? MARROW_OK : fail_writing(to, GetLastError(), error);
}

void marrow_os_file_remove(const char *path)
{
    marrow_arena arena = {0};
    DeleteFileW(system_path(&arena, path));
    marrow_arena_release(&arena);
}

/* Creates a file in the folder of `path`, under a name that no other writer has. */
static HANDLE create_beside(const char *path, char *name, size_t name_size)
{
    int folder_length = (int)(marrow_path_name(path) - path);
    for (int attempt = 0;; attempt++) {
        snprintf(name, name_size, "%.*s.marrow-%lu-%d.tmp", folder_length, path,
                 GetCurrentThreadId(), attempt);
        HANDLE file = open_path(name, GENERIC_WRITE, 0, CREATE_NEW);
        if (file || GetLastError() != ERROR_FILE_EXISTS)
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
    HANDLE file = create_beside(path, temporary, name_size);
    bool done = file != NULL;
    for (size_t i = 0; done && i < piece_count; i++)
        done = write_all(file, pieces[i]);
    done = done && FlushFileBuffers(file);
    DWORD cause = GetLastError();
    if (file)
        CloseHandle(file);
    marrow_status status =
        done ? marrow_os_file_rename(temporary, path, error) : fail_writing(path, cause, error);
    if (status != MARROW_OK && file)
        marrow_os_file_remove(temporary);
    free(temporary);
    return status;
}

marrow_status marrow_os_appender_open(const char *path, marrow_os_appender *appender,
                                      marrow_error *error)
{
    *appender = (marrow_os_appender){0};
    /* Not sharing it with writers is the lock. */
    HANDLE file = open_path(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES,
                            FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_ALWAYS);
    if (!file)
        return GetLastError() == ERROR_SHARING_VIOLATION
                   ? MARROW_OK
                   : fail_writing(path, GetLastError(), error);
    SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = 0}, NULL, FILE_END);
    *appender = (marrow_os_appender){path, HandleToLong(file), describe_file(file).size};
    return MARROW_OK;
}

marrow_status marrow_os_appender_write(marrow_os_appender *appender, marrow_bytes bytes,
                                       marrow_error *error)
{
    if (!write_all(LongToHandle(appender->file), bytes))
        return fail_writing(appender->path, GetLastError(), error);
    appender->size += bytes.size;
    return MARROW_OK;
}

marrow_status marrow_os_appender_empty(marrow_os_appender *appender, marrow_error *error)
{
    HANDLE file = LongToHandle(appender->file);
    if (!SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = 0}, NULL, FILE_BEGIN) ||
        !SetEndOfFile(file))
        return fail_writing(appender->path, GetLastError(), error);
    appender->size = 0;
    return MARROW_OK;
}

void marrow_os_appender_close(marrow_os_appender *appender)
{
    if (!appender->path)
        return;
    if (!appender->size)
        marrow_os_file_remove(appender->path);
    CloseHandle(LongToHandle(appender->file));
    appender->path = NULL;
}

bool marrow_os_is_link(const char *path)
{
    marrow_arena arena = {0};
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(system_path(&arena, path), &found);
    marrow_arena_release(&arena);
    if (search == INVALID_HANDLE_VALUE)
        return false;
    FindClose(search);
    /* Cloud folders are reparse points too, but only links and junctions stand for another name. */
    return (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
           IsReparseTagNameSurrogate(found.dwReserved0);
}

char *marrow_os_fold_case(marrow_arena *arena, const char *text)
{
    /* A letter's lower case takes at most twice its bytes. */
    char *lower = marrow_arena_allocate(arena, strlen(text) + 1, 2);
    for (char *end = lower; lower && *text;) {
        int length = marrow_text_character_length(text);
        if (!length) { /* Not UTF-8: the byte stands for itself. */
            *end++ = *text++;
            continue;
        }
        wchar_t given[2], folded[2];
        int count = MultiByteToWideChar(CP_UTF8, 0, text, length, given, 2);
        count = LCMapStringW(LOCALE_INVARIANT, LCMAP_LOWERCASE, given, count, folded, 2);
        end += WideCharToMultiByte(CP_UTF8, 0, folded, count, end, 2 * length, NULL, NULL);
        text += length;
    }
    return lower;
}

/* Folders */

static marrow_status read_names(marrow_arena *arena, HANDLE search, WIN32_FIND_DATAW *found,
                                marrow_os_listing *listing)
{
    do {
        char name[3 * MAX_PATH];
        WideCharToMultiByte(CP_UTF8, 0, found->cFileName, -1, name, sizeof name, NULL, NULL);
        MARROW_TRY(marrow_os_listing_add(arena, listing, name));
    } while (FindNextFileW(search, found));
    marrow_os_listing_sort(listing);
    return MARROW_OK;
}

marrow_status marrow_os_folder_list(marrow_arena *arena, const char *path,
                                    marrow_os_listing *listing, marrow_error *error)
{
    *listing = (marrow_os_listing){0};
    marrow_arena scratch = {0};
    WIN32_FIND_DATAW found;
    const char *pattern = marrow_arena_format(&scratch, "%s/*", path);
    HANDLE search = FindFirstFileW(system_path(&scratch, pattern), &found);
    release(&scratch);
    if (search == INVALID_HANDLE_VALUE)
        return fail_reading(path, error);
    marrow_status status = read_names(arena, search, &found, listing);
    FindClose(search);
    return status;
}

static bool make_folder(const char *path)
{
    marrow_arena arena = {0};
    bool made = CreateDirectoryW(system_path(&arena, path), NULL);
    release(&arena);
    return made;
}

static void remove_folder(const char *path)
{
    marrow_arena arena = {0};
    RemoveDirectoryW(system_path(&arena, path));
    marrow_arena_release(&arena);
}

marrow_status marrow_os_folder_create(const char *path, marrow_error *error)
{
    char *part = _strdup(path);
    if (!part)
        return MARROW_OUT_OF_MEMORY;
    DWORD cause = ERROR_DIRECTORY;
    for (size_t end = 1, length = strlen(path); end <= length; end++) {
        if (!strchr("/\\", path[end])) /* It finds the final zero too. */
            continue;
        part[end] = '\0';
        if (!marrow_os_file_stat(part).exists && !make_folder(part) && cause == ERROR_DIRECTORY)
            cause = GetLastError();
        part[end] = path[end];
    }
    free(part);
    return marrow_os_file_stat(path).is_folder ? MARROW_OK : fail_writing(path, cause, error);
}

/* Its owner holds it open without letting others delete it, which is the lock. */
marrow_status marrow_os_scratch_create(marrow_arena *arena, const char *output,
                                       marrow_os_scratch *scratch, marrow_error *error)
{
    int folder_length = (int)(marrow_path_name(output) - output);
    for (DWORD number = GetCurrentThreadId() << 6;; number++) {
        char *path = NULL;
        MARROW_FORMAT(arena, path, "%.*s" MARROW_SCRATCH_PREFIX "%06lx", folder_length, output,
                      number & 0xFFFFFF);
        bool made = make_folder(path);
        DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE;
        HANDLE lock = made ? open_path(path, FILE_LIST_DIRECTORY, sharing, OPEN_EXISTING) : NULL;
        if (lock) {
            *scratch = (marrow_os_scratch){path, HandleToLong(lock)};
            return MARROW_OK;
        }
        DWORD cause = GetLastError();
        bool is_swept = cause == ERROR_SHARING_VIOLATION || cause == ERROR_FILE_NOT_FOUND;
        if (made ? !is_swept : cause != ERROR_ALREADY_EXISTS)
            return fail_writing(output, cause, error);
    }
}

/* A link goes, and what it leads to stays. */
static void remove_entries(marrow_arena *arena, const char *folder, marrow_os_listing entries)
{
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = marrow_arena_format(arena, "%s/%s", folder, entries.names[i]);
        marrow_os_listing inner = {0};
        if (marrow_os_file_stat(path).is_folder && !marrow_os_is_link(path))
            marrow_os_folder_list(arena, path, &inner, NULL);
        remove_entries(arena, path, inner);
        marrow_os_file_remove(path);
        remove_folder(path);
    }
}

void marrow_os_scratch_remove(marrow_os_scratch *scratch)
{
    if (!scratch->path)
        return;
    marrow_arena arena = {0};
    marrow_os_listing entries;
    marrow_os_folder_list(&arena, scratch->path, &entries, NULL);
    remove_entries(&arena, scratch->path, entries);
    CloseHandle(LongToHandle(scratch->lock));
    remove_folder(scratch->path);
    marrow_arena_release(&arena);
    scratch->path = NULL;
}

static void sweep_one(marrow_arena *arena, const char *path)
{
    marrow_os_listing entries; /* Listed first, since the lock could be in the way. */
    if (marrow_os_is_link(path) || marrow_os_folder_list(arena, path, &entries, NULL) != MARROW_OK)
        return;
    HANDLE lock = open_path(path, DELETE, SHARE_ALL, OPEN_EXISTING);
    if (!lock)
        return;
    remove_entries(arena, path, entries);
    CloseHandle(lock);
    remove_folder(path);
}

void marrow_os_scratch_sweep(const char *folder)
{
    marrow_arena arena = {0};
    marrow_os_listing entries;
    marrow_os_folder_list(&arena, folder, &entries, NULL);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = marrow_arena_format(&arena, "%s/%s", folder, entries.names[i]);
        if (path &&
            !strncmp(entries.names[i], MARROW_SCRATCH_PREFIX, strlen(MARROW_SCRATCH_PREFIX)))
            sweep_one(&arena, path);
    }
    marrow_arena_release(&arena);
}

/* Processes, signals and terminals */

/* Quoted as the C runtime splits it: backslashes count double only before a quote. */
static char *command_line(marrow_arena *arena, const char *const *arguments)
{
    size_t size = 1;
    for (const char *const *word = arguments; *word; word++)
        size += 2 * strlen(*word) + 3;
    char *line = marrow_arena_allocate(arena, size, 1), *end = line;
    for (const char *const *word = arguments; line && *word; word++) {
        *end++ = '"';
        for (const char *letter = *word; *letter; letter++) {
            char next = letter[strspn(letter, "\\")];
            if (next == '"' || next == '\0')
                *end++ = '\\';
            *end++ = *letter;
        }
        *end++ = '"';
        *end++ = word[1] ? ' ' : '\0';
    }
    return line;
}

/* Never closed, so Windows ends its processes when this one ends. */
static HANDLE job_of_children(void)
{
    static HANDLE job;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    if (!job && (job = CreateJobObjectW(NULL, NULL)))
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

static HANDLE start_child(const char *const *arguments, bool is_self, HANDLE output)
{
    marrow_arena arena = {0};
    wchar_t *line = to_wide(&arena, command_line(&arena, arguments));
    wchar_t *self = marrow_arena_allocate(&arena, LONGEST_PATH, sizeof *self);
    STARTUPINFOW start = {
        .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = output};
    PROCESS_INFORMATION child = {0};
    if (line && self && GetModuleFileNameW(NULL, self, LONGEST_PATH) &&
        SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
        CreateProcessW(is_self ? self : NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start,
                       &child)) {
        AssignProcessToJobObject(job_of_children(), child.hProcess);
        CloseHandle(child.hThread);
    }
    release(&arena);
    return child.hProcess;
}

static marrow_status fail_starting(DWORD cause, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, "cannot start a process (%s); lower --jobs",
                       describe_error(cause));
}

static marrow_status start_process(const char *const *arguments, bool is_self,
                                   marrow_os_process *process, marrow_error *error)
{
    HANDLE ours = NULL, theirs = NULL;
    if (!CreatePipe(&ours, &theirs, NULL, 1 << 16))
        return fail_starting(GetLastError(), error);
    HANDLE child = start_child(arguments, is_self, theirs);
    DWORD cause = GetLastError();
    CloseHandle(theirs);
    if (!child) {
        CloseHandle(ours);
        return fail_starting(cause, error);
    }
    *process = (marrow_os_process){.id = HandleToLong(child), .pipe = HandleToLong(ours)};
    return MARROW_OK;
}

marrow_status marrow_os_process_start(const char *const *arguments, marrow_os_process *process,
                                      marrow_error *error)
{
    return start_process(arguments, true, process, error);
}

marrow_status marrow_os_process_launch(const char *const *arguments, marrow_os_process *process,
                                       marrow_error *error)
{
    return start_process(arguments, false, process, error);
}

/* A crash is an exit code here, such as 0xC0000005. */
static void reap(marrow_os_process *process)
{
    DWORD code = 0;
    WaitForSingleObject(LongToHandle(process->id), INFINITE);
    GetExitCodeProcess(LongToHandle(process->id), &code);
    CloseHandle(LongToHandle(process->id));
    CloseHandle(LongToHandle(process->pipe));
    process->id = 0;
    process->exit_code = (int)code;
}

static marrow_status collect_output(marrow_arena *arena, marrow_os_process *process, bool *changed)
{
    HANDLE pipe = LongToHandle(process->pipe);
    DWORD count = 0;
    if (!PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL)) {
        reap(process);
    } else if (count) {
        MARROW_RESERVE(arena, process->output, process->output_size + count + 1);
        ReadFile(pipe, process->output + process->output_size, count, &count, NULL);
        process->output_size += count;
    }
    *changed |= count || !process->id;
    return MARROW_OK;
}

/* Anonymous pipes cannot be waited for, so it polls. */
marrow_status marrow_os_process_wait(marrow_arena *arena, marrow_os_process *processes, int count,
                                     double seconds)
{
    for (double end = marrow_os_seconds() + seconds;; Sleep(10)) {
        bool changed = false;
        for (int i = 0; i < count; i++) {
            if (processes[i].id)
                MARROW_TRY(collect_output(arena, &processes[i], &changed));
        }
        if (changed || marrow_os_seconds() >= end)
            return MARROW_OK;
    }
}

void marrow_os_process_kill(marrow_os_process *process)
{
    if (!process->id)
        return;
    TerminateProcess(LongToHandle(process->id), (UINT)-1);
    reap(process);
    process->signal = SIGTERM;
}

const char *marrow_os_signal_name(int signal)
{
    return signal == SIGINT ? "Interrupt" : "Terminated";
}

static void (*volatile interrupt_handler)(int signal);

static BOOL WINAPI pass_interrupt_on(DWORD event)
{
    void (*handler)(int signal) = interrupt_handler;
    if (handler)
        handler(event == CTRL_C_EVENT ? SIGINT : SIGTERM);
    return handler != NULL;
}

void marrow_os_catch_interrupts(void (*handler)(int signal))
{
    if (!handler != !interrupt_handler)
        SetConsoleCtrlHandler(pass_interrupt_on, handler != NULL);
    interrupt_handler = handler;
}

int marrow_os_terminal_width(void)
{
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode = 0;
    if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen) ||
        !SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return 0;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

#endif
