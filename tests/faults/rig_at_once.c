/* rig_at_once THREADS ROUNDS FOLDER MODEL...: each thread rigs, inspects, draws and saves a model
 * in each round, as a host program would. Half of the threads share one context. After each round
 * it prints the bytes in use on the heap, the mappings and the open files. */
#include "core/os.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THREADS = 64
};

typedef struct errand {
    marrow_context *shared; /* Or NULL, for one of its own. */
    const char *model;
    char output[4096], picture[4096];
    marrow_error error;
    bool failed;
} errand;

static marrow_status create_context(marrow_context **context, marrow_error *error)
{
    marrow_context_options options;
    marrow_context_options_init(&options, sizeof options);
    options.threads = 2;
    return marrow_context_create(&options, context, error);
}

static void run(void *user)
{
    errand *e = user;
    marrow_context *context = e->shared;
    marrow_asset *asset = NULL;
    char *report = NULL;
    marrow_preview_options look;
    marrow_preview_options_init(&look, sizeof look);
    look.panel_size = 64;
    e->failed = (!context && create_context(&context, &e->error)) ||
                marrow_asset_load(context, e->model, NULL, &asset, &e->error) ||
                marrow_asset_rig(context, asset, NULL, &e->error) ||
                marrow_asset_inspect(context, asset, &report, &e->error) ||
                marrow_asset_preview(context, asset, e->picture, &look, &e->error) ||
                marrow_asset_save(context, asset, e->output, &e->error);
    marrow_string_free(report);
    marrow_asset_free(asset);
    if (!e->shared)
        marrow_context_free(context);
}

static size_t count_entries(const char *folder)
{
    marrow_arena arena = {0};
    marrow_os_listing listing;
    marrow_os_folder_list(&arena, folder, &listing, NULL);
    marrow_arena_release(&arena);
    return listing.count;
}

int main(int count, char **arguments)
{
    static errand errands[MOST_THREADS];
    marrow_os_thread *threads[MOST_THREADS];
    marrow_context *shared;
    long thread_count = count > 4 ? strtol(arguments[1], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MOST_THREADS || create_context(&shared, NULL))
        return 2;
    bool failed = false;
    for (long round = 0; !failed && round < strtol(arguments[2], NULL, 10); round++) {
        for (int i = 0; i < thread_count; i++) {
            errand *e = &errands[i];
            *e = (errand){.shared = i % 2 ? NULL : shared, .model = arguments[4 + i % (count - 4)]};
            snprintf(e->output, sizeof e->output, "%s/%d.glb", arguments[3], i);
            snprintf(e->picture, sizeof e->picture, "%s/%d.png", arguments[3], i);
            threads[i] = marrow_os_thread_start(run, e);
        }
        for (int i = 0; i < thread_count; i++) {
            marrow_os_thread_join(threads[i]);
            if (errands[i].failed)
                fprintf(stderr, "error: %s\n", errands[i].error.message);
            failed |= errands[i].failed;
        }
        struct mallinfo2 heap = mallinfo2();
        printf("%zu %zu %zu\n", heap.uordblks + heap.hblkhd, count_entries("/proc/self/map_files"),
               count_entries("/proc/self/fd"));
    }
    marrow_context_free(shared);
    return failed;
}
