/* Which joints of a template have a counterpart in the guess, and where that puts them. */
#include "guidance/fitting.h"

#include "anatomy/humanoid.h"
#include "skeleton/polyline.h"

#define FARTHEST_STRAND 0.15f /* Between the ends of two chains that are one part. */

static bool is_single(marrow_role role)
{
    return !marrow_role_is_chain(role) && role != MARROW_ROLE_FACE && role >= MARROW_ROLE_HIPS &&
           role < MARROW_ROLE_PROP;
}

int marrow_fitting_match(marrow_fitting *fitting)
{
    const marrow_skeleton *given = &fitting->given.skeleton, *guess = &fitting->guess->skeleton;
    int count = 0;
    for (int j = 0; j < given->joint_count; j++) {
        marrow_joint_label label = given->labels[j];
        bool counts = is_single(label.role) && marrow_skeleton_find(given, label) == j;
        int match = fitting->matches[j] = counts ? marrow_skeleton_find(guess, label) : -1;
        if (match < 0)
            continue;
        fitting->is_placed[j] = true;
        fitting->positions[j] = guess->positions[match];
        fitting->ends[j] = fitting->guess_ends[match];
        count++;
    }
    return count;
}

typedef struct line {
    int count;
    int *joints;
    vec3 *points; /* With room for one more. */
} line;

static marrow_status extend(marrow_arena *arena, const marrow_skeleton *skeleton, int joint,
                            line *l)
{
    MARROW_RESERVE(arena, l->joints, l->count + 1);
    MARROW_RESERVE(arena, l->points, l->count + 2);
    l->joints[l->count] = joint;
    l->points[l->count++] = skeleton->positions[joint];
    return MARROW_OK;
}

/* Each of the first `count` joints of `from` goes as far along `to` as it is along its own. */
static void spread(marrow_fitting *fitting, const line *from, int count, const line *to)
{
    float length = float_max(marrow_polyline_length(from->points, from->count), 1e-9f);
    for (int i = 0; i < count; i++) {
        int j = from->joints[i];
        float start = marrow_polyline_length(from->points, i + 1) / length;
        float end = marrow_polyline_length(from->points, i + 2) / length;
        fitting->is_placed[j] = true;
        fitting->positions[j] = marrow_polyline_point(to->points, to->count, start);
        fitting->ends[j] = marrow_polyline_point(to->points, to->count, end);
    }
}

/* By label, since a tree may be rooted anywhere along the trunk. */
static marrow_status trace_trunk(marrow_arena *arena, const marrow_skeleton *skeleton, line *l)
{
    for (int role = MARROW_ROLE_HIPS; role <= MARROW_ROLE_HEAD; role++) {
        marrow_joint_label label = {.role = (uint8_t)role};
        for (int j; label.index < UINT8_MAX && (j = marrow_skeleton_find(skeleton, label)) >= 0;
             label.index++)
            MARROW_TRY(extend(arena, skeleton, j, l));
    }
    return MARROW_OK;
}

static int place_in(const line *l, int joint)
{
    int place = l->count - 1;
    while (place >= 0 && l->joints[place] != joint)
        place--;
    return place;
}

static line part_of(const line *l, int first, int last)
{
    return (line){last - first + 1, l->joints + first, l->points + first};
}

/* Artists disagree on which joint is the chest, so only the two ends are pinned. */
marrow_status marrow_fitting_place_trunk(marrow_fitting *fitting)
{
    line from = {0}, to = {0};
    MARROW_TRY(trace_trunk(fitting->arena, &fitting->given.skeleton, &from));
    MARROW_TRY(trace_trunk(fitting->arena, &fitting->guess->skeleton, &to));
    int first = 0, last = from.count - 1;
    while (first < last && fitting->matches[from.joints[first]] < 0)
        first++;
    while (first < last && fitting->matches[from.joints[last]] < 0)
        last--;
    if (first >= last)
        return MARROW_OK;
    int start = place_in(&to, fitting->matches[from.joints[first]]);
    int end = place_in(&to, fitting->matches[from.joints[last]]);
    if (start < 0 || end <= start)
        return MARROW_OK;
    from = part_of(&from, first, last);
    to = part_of(&to, start, end);
    spread(fitting, &from, from.count - 1, &to);
    return MARROW_OK;
}

static int next_in_chain(const marrow_skeleton *skeleton, int joint)
{
    marrow_joint_label label = skeleton->labels[joint];
    for (int j = joint + 1; j < skeleton->joint_count; j++) {
        if (skeleton->parents[j] == joint && skeleton->labels[j].role == label.role &&
            skeleton->labels[j].index == label.index + 1)
            return j;
    }
    return -1;
}

int marrow_chain_last(const marrow_skeleton *skeleton, int first)
{
    for (int next; (next = next_in_chain(skeleton, first)) >= 0;)
        first = next;
    return first;
}

static marrow_status trace_chain(marrow_arena *arena, const marrow_skeleton *skeleton,
                                 const vec3 *ends, int joint, line *l)
{
    do
        MARROW_TRY(extend(arena, skeleton, joint, l));
    while ((joint = next_in_chain(skeleton, joint)) >= 0);
    l->points[l->count] = ends[l->joints[l->count - 1]];
    l->count++;
    return MARROW_OK;
}

static int find_counterpart(const marrow_fitting *fitting, int first, vec3 expected,
                            const bool *taken)
{
    const marrow_skeleton *given = &fitting->given.skeleton, *guess = &fitting->guess->skeleton;
    marrow_joint_label label = given->labels[first];
    if (label.role == MARROW_ROLE_FINGER || label.role == MARROW_ROLE_TOES) {
        /* A mitten says nothing of where five fingers are. */
        int own = marrow_digit_count(given, label), other = marrow_digit_count(guess, label);
        return own == other || (own > 2 && other > 2) ? marrow_skeleton_find(guess, label) : -1;
    }
    bool is_only = label.role == MARROW_ROLE_TAIL || label.role == MARROW_ROLE_WING ||
                   label.role == MARROW_ROLE_EAR || label.role == MARROW_ROLE_TRUNK;
    float least = is_only ? FLT_MAX : FARTHEST_STRAND;
    int best = -1;
    for (int j = 0; j < guess->joint_count; j++) {
        marrow_joint_label other = guess->labels[j];
        if (taken[j] || other.role != label.role || other.side != label.side || other.index)
            continue;
        float distance = vec3_distance(fitting->guess_ends[marrow_chain_last(guess, j)], expected);
        if (distance < least) {
            least = distance;
            best = j;
        }
    }
    return best;
}

marrow_status marrow_fitting_place_chain(marrow_fitting *fitting, int first, vec3 expected,
                                         bool *taken)
{
    int match = find_counterpart(fitting, first, expected, taken);
    if (match < 0)
        return MARROW_OK;
    line from = {0}, to = {0};
    taken[match] = true;
    MARROW_TRY(
        trace_chain(fitting->arena, &fitting->given.skeleton, fitting->given_ends, first, &from));
    MARROW_TRY(
        trace_chain(fitting->arena, &fitting->guess->skeleton, fitting->guess_ends, match, &to));
    spread(fitting, &from, from.count - 1, &to);
    return MARROW_OK;
}
