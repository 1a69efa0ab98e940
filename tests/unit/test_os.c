#include "core/os.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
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

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(listing_is_sorted_and_holds_no_temporary_file),
        TEST(identity_follows_a_renamed_file),
        TEST(a_folder_under_a_file_is_refused_by_name),
        TEST(a_sweep_takes_only_abandoned_scratch),
        TEST(folding_covers_accents_and_keeps_invalid_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
