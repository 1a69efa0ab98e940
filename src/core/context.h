/* What a call borrows from its caller: workers and callbacks. Every `context` may be NULL. */
#ifndef MARROW_CORE_CONTEXT_H
#define MARROW_CORE_CONTEXT_H

#include "core/error.h"

/* Does items [begin, end). `worker` is below marrow_worker_count, and picks scratch memory: the
 * result must not depend on it. */
typedef void marrow_work(void *user, int begin, int end, int worker);

int marrow_worker_count(const marrow_context *context);
marrow_backend marrow_context_backend(const marrow_context *context);

/* Runs `work` over [0, count) in pieces of `chunk`, which are the same at any thread count. While
 * the workers are busy (a nested loop, or another thread's), the caller does it all itself. */
void marrow_parallel_for(marrow_context *context, int count, int chunk, marrow_work *work,
                         void *user);

void marrow_warn(const marrow_context *context, const char *format, ...) MARROW_PRINTF(2, 3);

/* MARROW_CANCELLED if the caller's callback asks for it. */
marrow_status marrow_progress(const marrow_context *context, const char *stage, float fraction,
                              marrow_error *error);

#endif
