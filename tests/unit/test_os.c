/* These run under Wine too, so they reach the system only through src/core. */
#include "core/context.h"
#include "core/machine.h"

#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Each test works in a scratch folder under the current one. */
typedef struct place {
    marrow_arena arena;
    marrow_os_scratch folder;
} place;

static int set_up(void **state)
{
    place *here = calloc(1, sizeof *here);
    *state = here;
    return !here || marrow_os_scratch_create(&here->arena, "file", &here->folder, NULL);
}

static int tear_down(void **state)
{
    place *here = *state;
    marrow_os_scratch_remove(&here->folder);
    marrow_arena_release(&here->arena);
    free(here);
    return 0;
}

static const char *path_of(place *here, const char *name)
{
    return marrow_arena_format(&here->arena, "%s/%s", here->folder.path, name);
}

static void write_text(const char *path, const char *text)
{
    marrow_bytes bytes = {(const uint8_t *)text, strlen(text)};
    assert_int_equal(marrow_os_file_write(path, &bytes, 1, NULL), MARROW_OK);
}

static void listing_is_sorted_and_holds_no_temporary_file(void **state)
{
    place *here = *state;
    write_text(path_of(here, "b"), "first");
    write_text(path_of(here, "a"), "");
    write_text(path_of(here, "b"), "second");
    marrow_os_listing listing;
    assert_int_equal(marrow_os_folder_list(&here->arena, here->folder.path, &listing, NULL), 0);
    assert_int_equal(listing.count, 2);
    assert_string_equal(listing.names[0], "a");
    assert_string_equal(listing.names[1], "b");
    assert_int_equal(marrow_os_file_stat(path_of(here, "b")).size, strlen("second"));
}

static void identity_follows_a_renamed_file(void **state)
{
    place *here = *state;
    write_text(path_of(here, "a"), "same");
    write_text(path_of(here, "b"), "same");
    marrow_os_file_info a = marrow_os_file_stat(path_of(here, "a"));
    assert_int_not_equal(a.identity[1], marrow_os_file_stat(path_of(here, "b")).identity[1]);
    assert_int_equal(marrow_os_file_rename(path_of(here, "a"), path_of(here, "b"), NULL), 0);
    assert_int_equal(a.identity[1], marrow_os_file_stat(path_of(here, "b")).identity[1]);
}

static void a_folder_under_a_file_is_refused_by_name(void **state)
{
    place *here = *state;
    marrow_error error;
    write_text(path_of(here, "file"), "");
    assert_int_equal(marrow_os_folder_create(here->folder.path, &error), MARROW_OK);
    assert_int_equal(marrow_os_folder_create(path_of(here, "file"), &error), MARROW_IO_ERROR);
    assert_int_equal(marrow_os_folder_create(path_of(here, "file/sub"), &error), MARROW_IO_ERROR);
    assert_non_null(strstr(error.message, "file/sub: cannot write"));
}

static void a_sweep_takes_only_abandoned_scratch(void **state)
{
    place *here = *state;
    marrow_os_scratch live = {0};
    const char *abandoned = path_of(here, ".marrow-scratch-000000");
    assert_int_equal(marrow_os_scratch_create(&here->arena, path_of(here, "a"), &live, NULL), 0);
    assert_int_equal(marrow_os_folder_create(abandoned, NULL), MARROW_OK);
    write_text(path_of(here, ".marrow-scratch-000000/half.glb"), "glTF");
    write_text(path_of(here, ".marrow-scratch-notes"), "not a folder");

    marrow_os_scratch_sweep(here->folder.path);
    assert_false(marrow_os_file_stat(abandoned).exists);
    assert_true(marrow_os_file_stat(live.path).exists);
    assert_true(marrow_os_file_stat(path_of(here, ".marrow-scratch-notes")).exists);
    marrow_os_scratch_remove(&live);
}

static void folding_covers_accents_and_keeps_invalid_bytes(void **state)
{
    place *here = *state;
    assert_string_equal(marrow_os_fold_case(&here->arena, "Fox/\xC3\x89T\xFF\xC3"),
                        "fox/\xC3\xA9t\xFF\xC3");
}

static void assert_holds(place *here, const char *path, const char *text)
{
    marrow_bytes bytes = {0};
    assert_int_equal(marrow_os_file_read(&here->arena, path, &bytes, NULL), MARROW_OK);
    assert_string_equal((const char *)bytes.data, text);
}

/* An e with an acute, the kanji for fox, and a fox from beyond 16 bits. */
#define FOREIGN "\xC3\xA9 \xE7\x8B\x90 \xF0\x9F\xA6\x8A"

static void names_in_any_script_and_long_paths_work(void **state)
{
    place *here = *state;
    const char *folder = path_of(here, FOREIGN);
    for (int i = 0; i < 3; i++)
        folder = marrow_arena_format(&here->arena, "%s/%0100d", folder, i);
    const char *path = marrow_arena_format(&here->arena, "%s/" FOREIGN ".glb", folder);
    assert_int_equal(marrow_os_folder_create(folder, NULL), MARROW_OK);
    write_text(path, "one\r\ntwo\n\x1A!");
    marrow_os_listing listing;
    assert_int_equal(marrow_os_folder_list(&here->arena, folder, &listing, NULL), MARROW_OK);
    assert_int_equal(listing.count, 1);
    assert_string_equal(listing.names[0], FOREIGN ".glb");
    /* Of the first folder only, since Wine resolves no long path. */
    const char *real = marrow_os_real_path(&here->arena, path_of(here, FOREIGN));
    assert_non_null(real);
    assert_non_null(strstr(real, path_of(here, FOREIGN)));
    assert_true(marrow_os_file_stat(real).is_folder);
    assert_holds(here, path, "one\r\ntwo\n\x1A!");
    assert_false(marrow_os_is_link(path));

    marrow_os_file_remove(path);
    marrow_error error;
    marrow_bytes bytes;
    assert_null(marrow_os_real_path(&here->arena, path));
    assert_int_equal(marrow_os_file_read(&here->arena, path, &bytes, &error), MARROW_IO_ERROR);
    assert_non_null(strstr(error.message, FOREIGN ".glb: cannot read"));
    marrow_os_set_variable("MARROW_TEST_TEXT", FOREIGN);
    assert_string_equal(marrow_os_variable("MARROW_TEST_TEXT"), FOREIGN);
    assert_null(marrow_os_variable("MARROW_TEST_UNSET"));
}

static void a_map_shows_the_file(void **state)
{
    place *here = *state;
    marrow_bytes pieces[] = {{(const uint8_t *)"gl", 2}, {(const uint8_t *)"\0TF", 3}}, mapped;
    assert_int_equal(marrow_os_file_write(path_of(here, "a"), pieces, 2, NULL), MARROW_OK);
    assert_int_equal(marrow_os_file_map(path_of(here, "a"), &mapped, NULL), MARROW_OK);
    assert_int_equal(mapped.size, 5);
    assert_memory_equal(mapped.data, "gl\0TF", 5);
    marrow_os_file_unmap(mapped);
    write_text(path_of(here, "a"), "");
    assert_int_equal(marrow_os_file_map(path_of(here, "a"), &mapped, NULL), MARROW_OK);
    assert_int_equal(mapped.size, 0);
    marrow_os_file_unmap(mapped);
    marrow_error error;
    assert_int_equal(marrow_os_file_map(here->folder.path, &mapped, &error), MARROW_IO_ERROR);
    assert_non_null(strstr(error.message, "not an ordinary file"));
}

typedef struct watcher {
    const char *path;
    atomic_int whole, torn, stop;
} watcher;

static void watch(void *user)
{
    for (watcher *w = user; !w->stop; marrow_os_sleep(0.001)) {
        marrow_arena arena = {0};
        marrow_bytes seen = {0};
        if (marrow_os_file_read(&arena, w->path, &seen, NULL) == MARROW_OK) {
            bool whole = seen.size == 200 && !memcmp(seen.data, seen.data + 1, seen.size - 1);
            atomic_fetch_add(whole ? &w->whole : &w->torn, 1);
        }
        marrow_arena_release(&arena);
    }
}

static void a_file_is_replaced_whole_or_not_at_all(void **state)
{
    place *here = *state;
    watcher w = {.path = path_of(here, "a")};
    marrow_os_thread *thread = marrow_os_thread_start(watch, &w);
    assert_non_null(thread);
    for (int round = 0; round < 20 || (!w.whole && !w.torn); round++) {
        marrow_bytes pieces[200];
        for (size_t i = 0; i < 200; i++)
            pieces[i] = (marrow_bytes){(const uint8_t *)(round % 2 ? "x" : "y"), 1};
        marrow_os_file_write(w.path, pieces, 200, NULL); /* Windows may find it in use. */
    }
    w.stop = 1;
    marrow_os_thread_join(thread);
    assert_int_equal(w.torn, 0);

    marrow_os_listing listing;
    assert_int_equal(marrow_os_folder_create(path_of(here, "folder"), NULL), MARROW_OK);
    assert_int_equal(marrow_os_file_write(path_of(here, "folder"), NULL, 0, NULL), MARROW_IO_ERROR);
    assert_int_equal(marrow_os_folder_list(&here->arena, here->folder.path, &listing, NULL), 0);
    assert_int_equal(listing.count, 2);
}

static void one_appender_has_a_file_at_a_time(void **state)
{
    place *here = *state;
    const char *path = path_of(here, "a");
    marrow_os_appender first, second;
    write_text(path, "gl");
    assert_int_equal(marrow_os_appender_open(path, &first, NULL), MARROW_OK);
    assert_int_equal(marrow_os_appender_open(path, &second, NULL), MARROW_OK);
    assert_null(second.path);
    assert_int_equal(
        marrow_os_appender_write(&first, (marrow_bytes){(const uint8_t *)"TF", 2}, NULL), 0);
    assert_int_equal(first.size, 4);
    assert_holds(here, path, "glTF");
    assert_int_equal(marrow_os_appender_empty(&first, NULL), MARROW_OK);
    marrow_os_appender_close(&first);
    assert_false(marrow_os_file_stat(path).exists);
}

typedef struct meeting {
    marrow_os_monitor *monitor;
    int arrived, visits[4];
} meeting;

/* It ends only if four threads are in it at once. */
static void meet(void *user, int begin, int end, int worker)
{
    meeting *m = user;
    marrow_os_monitor_enter(m->monitor);
    m->arrived += end - begin;
    m->visits[worker]++;
    marrow_os_monitor_wake_all(m->monitor);
    while (m->arrived % 4)
        marrow_os_monitor_wait(m->monitor);
    marrow_os_monitor_leave(m->monitor);
}

static void a_contexts_threads_work_at_once(void **state)
{
    (void)state;
    marrow_context_options options = {.size = sizeof options, .threads = 4};
    marrow_context *context = NULL;
    assert_int_equal(marrow_context_create(&options, &context, NULL), MARROW_OK);
    assert_int_equal(marrow_worker_count(context), 4);
    meeting m = {.monitor = marrow_os_monitor_create()};
    for (int round = 0; round < 50; round++)
        marrow_parallel_for(context, 4, 1, meet, &m);
    for (int worker = 0; worker < 4; worker++)
        assert_int_equal(m.visits[worker], 50);
    marrow_os_monitor_free(m.monitor);
    marrow_context_free(context);
}

static void numbers_have_a_point_in_any_locale(void **state)
{
    place *here = *state;
    setlocale(LC_ALL, "German_Germany"); /* Windows has it; tests/e2e makes one for Linux. */
    const char *before = marrow_arena_format(&here->arena, "%.1f", 0.5);
    void *previous = marrow_os_locale_use_c();
    assert_string_equal(marrow_arena_format(&here->arena, "%.1f", 0.5), "0.5");
    marrow_os_locale_restore(previous);
    assert_string_equal(marrow_arena_format(&here->arena, "%.1f", 0.5), before);
    setlocale(LC_ALL, "C");
}

static const char *program;

static int act_as_child(int count, char **arguments)
{
    if (strcmp(arguments[1], "hang") == 0)
        marrow_os_sleep(600);
    for (int i = 2; i < count; i++)
        printf("<%s>", arguments[i]);
    return 7;
}

static void a_child_gets_its_arguments_and_can_be_killed(void **state)
{
    place *here = *state;
    const char *echo[] = {program, "echo", "two words", "", "\\\"a\\b\"", "c:\\\\", NULL};
    const char *hang[] = {program, "hang", NULL};
    marrow_os_process children[2];
    assert_int_equal(marrow_os_process_launch(echo, &children[0], NULL), MARROW_OK);
    assert_int_equal(marrow_os_process_start(hang, &children[1], NULL), MARROW_OK);
    while (children[0].id)
        assert_int_equal(marrow_os_process_wait(&here->arena, children, 2, 1), MARROW_OK);
    assert_string_equal(children[0].output, "<two words><><\\\"a\\b\"><c:\\\\>");
    assert_int_equal(children[0].exit_code, 7);
    assert_true(children[1].id);
    marrow_os_process_kill(&children[1]);
    assert_int_equal(children[1].exit_code, -1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int count, char **arguments)
{
    if (count > 1)
        return act_as_child(count, arguments);
    program = arguments[0];
    const struct CMUnitTest tests[] = {
        TEST(listing_is_sorted_and_holds_no_temporary_file),
        TEST(identity_follows_a_renamed_file),
        TEST(a_folder_under_a_file_is_refused_by_name),
        TEST(a_sweep_takes_only_abandoned_scratch),
        TEST(folding_covers_accents_and_keeps_invalid_bytes),
        TEST(names_in_any_script_and_long_paths_work),
        TEST(a_map_shows_the_file),
        TEST(a_file_is_replaced_whole_or_not_at_all),
        TEST(one_appender_has_a_file_at_a_time),
        TEST(a_contexts_threads_work_at_once),
        TEST(numbers_have_a_point_in_any_locale),
        TEST(a_child_gets_its_arguments_and_can_be_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
