/* Failing with a status for programs and a message for people. */
#ifndef MARROW_CORE_ERROR_H
#define MARROW_CORE_ERROR_H

#include "marrow.h"

#ifdef __GNUC__
#define MARROW_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define MARROW_PRINTF(string, first)
#endif

/* Returns from the caller with any status other than MARROW_OK. */
#define MARROW_TRY(call)                                                                           \
    do {                                                                                           \
        marrow_status tried_status = (call);                                                       \
        if (tried_status != MARROW_OK)                                                             \
            return tried_status;                                                                   \
    } while (0)

/* Fills `error`, which may be NULL. The message is made printable: see marrow_text_make_printable.
 */
void marrow_error_set(marrow_error *error, marrow_status status, const char *format, ...)
    MARROW_PRINTF(3, 4);

/* Yields `status`. A macro, so that static analysis sees that the result is a failure. */
#define marrow_fail(error, status, ...) (marrow_error_set(error, status, __VA_ARGS__), (status))

/* For the last line of a public function: puts "subject: " before the message of a failure, unless
 * `subject` is NULL or it starts so already. MARROW_OUT_OF_MEMORY gets its message here, so code
 * that can fail in no other way needs no `error`. Returns `status`. */
marrow_status marrow_error_finish(marrow_error *error, marrow_status status, const char *subject);

#endif
