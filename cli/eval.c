/* `marrow eval`: scores each pair, and reports by model, by group and overall. */
#include "eval.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_COLUMN 6

/* The means over some trials. */
typedef struct summary {
    int models, failed, faulty;
    marrow_comparison means;
} summary;

static marrow_status score(marrow_session *session, marrow_trial *trial)
{
    marrow_compare_options options = {(marrow_compare_scope)session->request.metrics,
                                      session->request.tolerance};
    marrow_asset *truth = NULL, *predicted = NULL;
    marrow_status status = marrow_session_load(session, trial->truth, true, &truth);
    if (status == MARROW_OK)
        status = marrow_session_load(session, trial->predicted, true, &predicted);
    if (status == MARROW_OK)
        status = marrow_compare_assets(session->context, truth, predicted, options,
                                       &trial->comparison, &session->error);
    marrow_asset_free(truth);
    marrow_asset_free(predicted);
    return status;
}

static void score_all(marrow_session *session, const marrow_trials *trials)
{
    for (size_t i = 0; i < trials->count; i++) {
        marrow_trial *trial = &trials->items[i];
        marrow_status status = trial->failure ? MARROW_OK : score(session, trial);
        if (status != MARROW_OK) {
            trial->comparison = (marrow_comparison){0};
            trial->failure = marrow_failure_new(marrow_status_code(status), session->error.message);
        }
        marrow_console_progress(&session->console, (double)(i + 1) / (double)trials->count,
                                trial->name);
    }
}

static bool contains(const marrow_strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    return false;
}

static marrow_strings list_faults(marrow_arena *arena, const marrow_comparison *comparison)
{
    marrow_strings names = {0};
    for (marrow_rig_fault fault = 0; fault < MARROW_FAULT_COUNT; fault++) {
        if (comparison->faults[fault])
            marrow_strings_add(arena, &names, marrow_rig_fault_name(fault));
    }
    return names;
}

/* Over one group, or over all for NULL. Each mean is over the models that have that figure. */
static summary summarise(marrow_arena *arena, const marrow_trials *trials, const char *group)
{
    summary total = {0};
    int counts[MARROW_METRIC_COUNT] = {0};
    for (const marrow_trial *trial = trials->items; trial < trials->items + trials->count;
         trial++) {
        if (group && !contains(&trial->groups, group))
            continue;
        total.models++;
        total.failed += trial->failure != NULL;
        total.faulty += list_faults(arena, &trial->comparison).count > 0;
        for (int m = 0; m < MARROW_METRIC_COUNT; m++) {
            counts[m] += trial->comparison.measured[m];
            total.means.values[m] += trial->comparison.values[m];
        }
    }
    for (int m = 0; m < MARROW_METRIC_COUNT; m++) {
        total.means.measured[m] = counts[m] > 0;
        total.means.values[m] /= int_max(counts[m], 1);
    }
    return total;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static marrow_strings list_groups(marrow_arena *arena, const marrow_trials *trials)
{
    marrow_strings groups = {0};
    for (size_t i = 0; i < trials->count; i++) {
        const marrow_strings *own = &trials->items[i].groups;
        for (size_t k = 0; k < own->count; k++) {
            if (!contains(&groups, own->items[k]))
                marrow_strings_add(arena, &groups, own->items[k]);
        }
    }
    if (groups.count > 0)
        qsort((void *)groups.items, groups.count, sizeof *groups.items, compare_texts);
    return groups;
}

static void describe_metrics(marrow_arena *arena, const marrow_comparison *comparison,
                             json_object *object)
{
    json_object *metrics = marrow_result_new();
    marrow_result_set(object, "metrics", metrics);
    for (marrow_metric m = 0; m < MARROW_METRIC_COUNT; m++) {
        double value = comparison->values[m];
        if (comparison->measured[m])
            marrow_result_set(
                metrics, marrow_metric_name(m),
                marrow_must(json_object_new_double_s(value, marrow_string(arena, "%.4f", value))));
    }
}

static json_object *describe_summary(marrow_arena *arena, summary total)
{
    json_object *object = marrow_result_new();
    marrow_result_set_integer(object, "models", total.models);
    marrow_result_set_integer(object, "failed", total.failed);
    marrow_result_set_integer(object, "faulty", total.faulty);
    describe_metrics(arena, &total.means, object);
    return object;
}

static json_object *describe_trial(marrow_arena *arena, const marrow_trial *trial)
{
    json_object *object = marrow_result_new();
    marrow_strings faults = list_faults(arena, &trial->comparison);
    marrow_result_set_text(object, "name", trial->name);
    marrow_result_set_text(object, "truth", trial->truth);
    marrow_result_set_text(object, "predicted", trial->predicted);
    marrow_result_set_text(object, "body_plan", trial->body_plan);
    describe_metrics(arena, &trial->comparison, object);
    marrow_result_set_strings(object, "faults", &faults);
    marrow_result_set(object, "error", trial->failure);
    return object;
}

/* The result takes over the trials' failures. */
static void describe(marrow_session *session, const marrow_trials *trials,
                     const marrow_strings *groups)
{
    marrow_arena *arena = &session->arena;
    json_object *models = marrow_result_new_list(), *by_group = marrow_result_new();
    for (size_t i = 0; i < trials->count; i++)
        marrow_result_append(models, describe_trial(arena, &trials->items[i]));
    for (size_t i = 0; i < groups->count; i++)
        marrow_result_set(by_group, groups->items[i],
                          describe_summary(arena, summarise(arena, trials, groups->items[i])));
    marrow_result_set(session->result, "tolerance",
                      marrow_must(json_object_new_double(session->request.tolerance)));
    marrow_result_set(session->result, "models", models);
    marrow_result_set(session->result, "groups", by_group);
    marrow_result_set(session->result, "overall",
                      describe_summary(arena, summarise(arena, trials, NULL)));
}

typedef struct table {
    marrow_session *session;
    const bool *columns; /* The figures that any model has. */
    int name_width;
} table;

/* The heading for NULL. */
static void print_row(const table *t, const char *name, const marrow_comparison *row,
                      const char *note)
{
    marrow_arena *arena = &t->session->arena;
    const char *line = marrow_padded(arena, name, t->name_width);
    for (marrow_metric m = 0; m < MARROW_METRIC_COUNT; m++) {
        const char *cell = marrow_metric_name(m);
        int width = int_max((int)strlen(cell), LEAST_COLUMN);
        if (row)
            cell = row->measured[m]
                       ? marrow_string(arena, "%.*f", m == MARROW_METRIC_L1 ? 3 : 2, row->values[m])
                       : "-";
        if (t->columns[m])
            line = marrow_string(arena, "%s %*s", line, width, cell);
    }
    marrow_console_line(&t->session->console, "%s%s%s", line, *note ? " " : "", note);
}

static void print_trial(const table *t, const marrow_trial *trial)
{
    marrow_arena *arena = &t->session->arena;
    marrow_strings faults = list_faults(arena, &trial->comparison);
    const char *note = "";
    for (size_t i = 0; i < faults.count; i++)
        note = marrow_string(arena, "%s %s", note, faults.items[i]);
    if (trial->failure)
        marrow_console_line(&t->session->console, "%s failed: %s",
                            marrow_padded(arena, trial->name, t->name_width),
                            marrow_result_text(trial->failure, "message"));
    else
        print_row(t, trial->name, &trial->comparison, note);
}

static void print_summary(const table *t, const char *name, summary total)
{
    print_row(t, name, &total.means,
              marrow_string(&t->session->arena, " %d model%s, %d failed, %d faulty", total.models,
                            marrow_plural((size_t)total.models), total.failed, total.faulty));
}

static void print_table(marrow_session *session, const marrow_trials *trials,
                        const marrow_strings *groups, const summary *overall)
{
    table t = {session, overall->means.measured, (int)strlen("model")};
    for (size_t i = 0; i < trials->count; i++)
        t.name_width = int_max(t.name_width, (int)strlen(trials->items[i].name));
    for (size_t i = 0; i < groups->count; i++)
        t.name_width = int_max(t.name_width, (int)strlen(groups->items[i]));
    print_row(&t, "model", NULL, "");
    for (size_t i = 0; i < trials->count; i++)
        print_trial(&t, &trials->items[i]);
    if (trials->count == 1)
        return;
    marrow_console_line(&session->console, "%s", "");
    print_row(&t, "mean", NULL, "");
    for (size_t i = 0; i < groups->count; i++)
        print_summary(&t, groups->items[i], summarise(&session->arena, trials, groups->items[i]));
    print_summary(&t, "all", *overall);
}

marrow_status marrow_run_eval(marrow_session *session)
{
    marrow_trials trials = {0};
    MARROW_TRY(marrow_session_start_workers(session));
    MARROW_TRY(marrow_trials_find(session, &trials));
    score_all(session, &trials);

    marrow_strings groups = list_groups(&session->arena, &trials);
    summary overall = summarise(&session->arena, &trials, NULL);
    describe(session, &trials, &groups);
    if (trials.count == 1 && overall.failed)
        return marrow_fail(&session->error, MARROW_BAD_INPUT, "%s",
                           marrow_result_text(trials.items[0].failure, "message"));
    print_table(session, &trials, &groups, &overall);
    if (overall.failed)
        return marrow_fail(&session->error, MARROW_BAD_INPUT,
                           "%d of %d models could not be scored, and are left out of the means",
                           overall.failed, overall.models);
    return MARROW_OK;
}
