/* Locales and letter case. */
#ifndef _WIN32

#include "core/posix/posix.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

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

static void write_lower_case(const char *text, char *lower)
{
    mbstate_t reading = {0}, writing = {0};
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t letter = 0;
        size_t length = mbrtowc(&letter, text, (size_t)(end - text), &reading);
        if (length > (size_t)(end - text)) { /* Not UTF-8: the byte stands for itself. */
            reading = (mbstate_t){0};
            *lower++ = *text++;
        } else {
            lower += wcrtomb(lower, (wchar_t)towlower((wint_t)letter), &writing);
            text += length;
        }
    }
}

char *marrow_os_fold_case(marrow_arena *arena, const char *text)
{
    /* A letter's lower case takes at most twice its bytes. */
    char *lower = marrow_arena_allocate(arena, strlen(text) + 1, 2);
    if (!lower)
        return NULL;
    locale_t unicode = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
    void *previous = unicode ? uselocale(unicode) : NULL;
    write_lower_case(text, lower);
    marrow_os_locale_restore(previous);
    return lower;
}

#endif
