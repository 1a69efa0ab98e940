/* Text and errors, between UTF-8 and what Windows has. */
#ifdef _WIN32

#include "core/text.h"
#include "core/windows/windows.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

wchar_t *marrow_os_to_wide(marrow_arena *arena, const char *text)
{
    int count = text ? MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0) : 0;
    wchar_t *wide = count ? marrow_arena_allocate(arena, (size_t)count, sizeof *wide) : NULL;
    return wide && MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count) ? wide : NULL;
}

char *marrow_os_to_utf8(marrow_arena *arena, const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = size ? marrow_arena_allocate(arena, (size_t)size, 1) : NULL;
    return text && WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) ? text : NULL;
}

/* In the \\?\ form, which lifts the limit of 260 characters. A path that cannot be converted
 * becomes the empty one, which every call refuses. */
const wchar_t *marrow_os_system_path(marrow_arena *arena, const char *path)
{
    const wchar_t *given = marrow_os_to_wide(arena, path), prefix[] = L"\\\\?\\UNC";
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *room = count ? marrow_arena_allocate(arena, count + 8, sizeof *room) : NULL;
    if (!room || GetFullPathNameW(given, count, room + 8, NULL) >= count)
        return L"";
    wchar_t *full = room + 8;
    if (full[0] != L'\\')
        return wmemcpy(full - 4, prefix, 4);
    return full[2] == L'?' || full[2] == L'.' ? full : wmemcpy(full - 6, prefix, 7);
}

void marrow_os_release(marrow_arena *arena)
{
    DWORD cause = GetLastError();
    marrow_arena_release(arena);
    SetLastError(cause);
}

const char *marrow_os_describe_error(DWORD cause)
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

marrow_status marrow_os_fail_reading(const char *path, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, MARROW_CANNOT_READ, path,
                       marrow_os_describe_error(GetLastError()));
}

marrow_status marrow_os_fail_writing(const char *path, DWORD cause, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, MARROW_CANNOT_WRITE, path,
                       marrow_os_describe_error(cause));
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

#endif
