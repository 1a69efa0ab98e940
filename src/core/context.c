#include "core/context.h"

#include "core/bounds.h"
#include "core/maths.h"
#include "core/options.h"
#include "core/os.h"
#include "core/text.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct parallel_loop {
    marrow_work *work;
    void *user;
    int count, chunk;
    atomic_int next_chunk;
    int helpers; /* Workers inside the loop; guarded by the monitor. */
} parallel_loop;

typedef struct worker_slot {
    marrow_context *context;
    marrow_os_thread *thread;
    int index;
} worker_slot;

struct marrow_context {
    marrow_context_options options;
    marrow_os_monitor *monitor; /* Guards the three fields below. */
    parallel_loop *loop;
    unsigned loops_started;
    bool stopping;
    int worker_count; /* The caller is worker 0. */
    worker_slot workers[MARROW_MAX_THREADS];
};

static int chunk_count(const parallel_loop *loop)
{
    return loop->count / loop->chunk + (loop->count % loop->chunk != 0);
}

static void take_chunks(parallel_loop *loop, int worker)
{
    for (int chunk; (chunk = atomic_fetch_add(&loop->next_chunk, 1)) < chunk_count(loop);) {
        int begin = chunk * loop->chunk;
        loop->work(loop->user, begin, begin + int_min(loop->chunk, loop->count - begin), worker);
    }
}

static void serve(void *user)
{
    const worker_slot *slot = user;
    marrow_context *context = slot->context;
    unsigned served = 0;
    marrow_os_monitor_enter(context->monitor);
    while (!context->stopping) {
        parallel_loop *loop = context->loop;
        if (!loop || served == context->loops_started) {
            marrow_os_monitor_wait(context->monitor);
            continue;
        }
        served = context->loops_started;
        loop->helpers++;
        marrow_os_monitor_leave(context->monitor);
        take_chunks(loop, slot->index);
        marrow_os_monitor_enter(context->monitor);
        if (--loop->helpers == 0)
            marrow_os_monitor_wake_all(context->monitor);
    }
    marrow_os_monitor_leave(context->monitor);
}

static bool offer_to_workers(marrow_context *context, parallel_loop *loop)
{
    marrow_os_monitor_enter(context->monitor);
    bool idle = !context->loop;
    if (idle) {
        context->loop = loop;
        context->loops_started++;
        marrow_os_monitor_wake_all(context->monitor);
    }
    marrow_os_monitor_leave(context->monitor);
    return idle;
}

void marrow_parallel_for(marrow_context *context, int count, int chunk, marrow_work *work,
                         void *user)
{
    parallel_loop loop = {.work = work, .user = user, .count = count, .chunk = chunk};
    bool shared =
        marrow_worker_count(context) > 1 && count > chunk && offer_to_workers(context, &loop);
    take_chunks(&loop, 0);
    if (!shared)
        return;
    marrow_os_monitor_enter(context->monitor);
    while (loop.helpers > 0)
        marrow_os_monitor_wait(context->monitor);
    context->loop = NULL;
    marrow_os_monitor_leave(context->monitor);
}

int marrow_worker_count(const marrow_context *context)
{
    return context ? context->worker_count : 1;
}

marrow_backend marrow_context_backend(const marrow_context *context)
{
    return context ? context->options.backend : MARROW_BACKEND_AUTO;
}

void marrow_warn(const marrow_context *context, const char *format, ...)
{
    if (!context || !context->options.warning)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    marrow_text_make_printable(message);
    context->options.warning(context->options.user, message);
}

marrow_status marrow_progress(const marrow_context *context, const char *stage, float fraction,
                              marrow_error *error)
{
    if (context && context->options.progress &&
        context->options.progress(context->options.user, stage, fraction))
        return marrow_fail(error, MARROW_CANCELLED, "cancelled");
    return MARROW_OK;
}

void marrow_context_options_init(marrow_context_options *options, size_t size)
{
    const marrow_context_options defaults = {0};
    marrow_options_init(options, size, &defaults, sizeof defaults);
}

marrow_status marrow_context_create(const marrow_context_options *options, marrow_context **context,
                                    marrow_error *error)
{
    if (!context)
        return marrow_fail(error, MARROW_BAD_ARGUMENT, "context is NULL; pass where to store it");
    *context = NULL;
    marrow_context_options settings = {0};
    marrow_options_overlay(&settings, sizeof settings, options);
    if (settings.threads < 0 || settings.threads > MARROW_MAX_THREADS)
        return marrow_fail(error, MARROW_BAD_ARGUMENT, "threads is %d; expected 0 to %d",
                           settings.threads, MARROW_MAX_THREADS);
    if ((unsigned)settings.backend > MARROW_BACKEND_GPU)
        return marrow_fail(error, MARROW_BAD_ARGUMENT, "backend is %d; expected a marrow_backend",
                           (int)settings.backend);

    marrow_context *made = calloc(1, sizeof *made);
    if (made)
        made->monitor = marrow_os_monitor_create();
    if (!made || !made->monitor) {
        free(made);
        return marrow_error_finish(error, MARROW_OUT_OF_MEMORY, NULL);
    }
    made->options = settings;
    int wanted = settings.threads ? settings.threads
                                  : int_min(marrow_os_processor_count(), MARROW_MAX_THREADS);
    /* Fewer workers than asked give the same result, so a refused thread is no failure. */
    for (made->worker_count = 1; made->worker_count < wanted; made->worker_count++) {
        worker_slot *slot = &made->workers[made->worker_count];
        *slot = (worker_slot){.context = made, .index = made->worker_count};
        slot->thread = marrow_os_thread_start(serve, slot);
        if (!slot->thread)
            break;
    }
    *context = made;
    return MARROW_OK;
}

void marrow_context_free(marrow_context *context)
{
    if (!context)
        return;
    marrow_os_monitor_enter(context->monitor);
    context->stopping = true;
    marrow_os_monitor_wake_all(context->monitor);
    marrow_os_monitor_leave(context->monitor);
    for (int i = 1; i < context->worker_count; i++)
        marrow_os_thread_join(context->workers[i].thread);
    marrow_os_monitor_free(context->monitor);
    free(context);
}
