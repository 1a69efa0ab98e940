/* Public option structs start with their size, so that they can grow. They must not end in
 * padding: a field added there would look present in an older caller's struct. */
#ifndef MARROW_CORE_OPTIONS_H
#define MARROW_CORE_OPTIONS_H

#include <stddef.h>
#include <string.h>

/* The body of an `_init` function. It never writes past an older, smaller struct. */
static inline void marrow_options_init(void *options, size_t size, const void *defaults,
                                       size_t defaults_size)
{
    if (size < sizeof size)
        return;
    memset(options, 0, size);
    memcpy(options, defaults, size < defaults_size ? size : defaults_size);
    memcpy(options, &size, sizeof size);
}

/* Lays a caller's options (or NULL) over `options`, which holds the defaults. */
static inline void marrow_options_overlay(void *options, size_t size, const void *given)
{
    size_t given_size = 0;
    if (given)
        memcpy(&given_size, given, sizeof given_size);
    if (given_size)
        memcpy(options, given, given_size < size ? given_size : size);
}

#endif
