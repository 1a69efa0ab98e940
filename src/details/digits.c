/* A fingertip is a peak of the distance from the wrist, and its web is the saddle at which that
 * peak joins a higher one (Edelsbrunner et al., Topological Persistence and Simplification, 2002).
 * A wave sent back from the tip stays narrow along a finger, and not from the corner of a mitten.
 */
#include "details/digits.h"

#include "core/sets.h"
#include "details/wave.h"

#include <stdlib.h>

enum {
    MOST_PEAKS = 12,
    RINGS = 12
};

/* Shares of the hand's length. */
#define LOWEST_PEAK 0.035f
#define NEAREST_TIP 0.3f
#define SHORTEST_FINGER 0.13f

#define STUBBIEST 0.3f /* A finger's length over its girth. The corner of a box has 0.21. */
#define THUMB_IN_FRONT 0.12f

/* Where artists put a finger's joints, as shares of the way from knuckle to tip. */
#define MIDDLE_JOINT 0.4f
#define LAST_JOINT 0.7f

typedef struct peak {
    int tip, saddle; /* Vertices. The highest peak has no saddle. */
    float height;    /* Above its saddle. */
    float *distances;
    float free; /* From the tip to the nearest web. */
    vec3 centres[RINGS], base;
    float girth;
} peak;

typedef struct ranked {
    float distance;
    int vertex;
} ranked;

static int by_farther(const void *first, const void *second)
{
    const ranked *a = first, *b = second;
    return a->distance > b->distance ? -1 : a->distance < b->distance ? 1 : a->vertex - b->vertex;
}

static void offer(peak *peaks, int *count, peak offered)
{
    int place = *count;
    for (; place > 0 && peaks[place - 1].height < offered.height; place--) {
        if (place < MOST_PEAKS)
            peaks[place] = peaks[place - 1];
    }
    if (place < MOST_PEAKS)
        peaks[place] = offered;
    *count = int_min(*count + 1, MOST_PEAKS);
}

/* From the most prominent. Sets are of places in the order, so each is led by its peak. */
static marrow_status find_peaks(marrow_arena *arena, const marrow_hand *hand, peak *peaks,
                                int *count)
{
    int size = hand->patch.mesh.vertex_count, *places, *leaders;
    ranked *order;
    MARROW_ALLOCATE(arena, order, size);
    MARROW_ALLOCATE(arena, places, size);
    MARROW_ALLOCATE(arena, leaders, size);
    for (int v = 0; v < size; v++)
        order[v] = (ranked){hand->distances[v], v};
    qsort(order, (size_t)size, sizeof *order, by_farther);
    for (int i = 0; i < size; i++)
        places[order[i].vertex] = i;
    marrow_sets_init(leaders, size);
    offer(peaks, count, (peak){order[0].vertex, -1, .height = FLT_MAX});
    for (int i = 0; i < size; i++) {
        int v = order[i].vertex;
        for (int n = 0; n < marrow_graph_degree(&hand->patch, v); n++) {
            int other = places[marrow_graph_neighbour(&hand->patch, v, n)];
            if (other >= i)
                continue;
            ranked lower =
                order[int_max(marrow_sets_find(leaders, i), marrow_sets_find(leaders, other))];
            float height = lower.distance - order[i].distance;
            if (marrow_sets_join(leaders, i, other) && height > LOWEST_PEAK * hand->extent &&
                lower.distance > NEAREST_TIP * hand->extent)
                offer(peaks, count, (peak){lower.vertex, v, .height = height});
        }
    }
    return MARROW_OK;
}

static marrow_status spread_from_tip(marrow_arena *arena, const marrow_hand *hand, peak *p)
{
    MARROW_ALLOCATE(arena, p->distances, hand->patch.mesh.vertex_count);
    for (int v = 0; v < hand->patch.mesh.vertex_count; v++)
        p->distances[v] = v == p->tip ? 0 : FLT_MAX;
    return marrow_wave_spread(arena, (marrow_wave){&hand->patch, .limit = 0.9f * hand->extent},
                              p->distances);
}

/* Fills the rings up to the web, and returns the most that their distance is of their length. */
static float trace(const marrow_hand *hand, peak *p)
{
    marrow_contour rings[RINGS];
    float step = 0.92f * p->free / RINGS, slenderness = 0, girths[RINGS / 2];
    marrow_contours(&hand->patch.mesh, p->distances, step, step, rings, RINGS);
    for (int i = 0; i < RINGS; i++) {
        if (rings[i].length == 0)
            rings[i] =
                i ? rings[i - 1] : (marrow_contour){.centre = hand->patch.mesh.positions[p->tip]};
        p->centres[i] = rings[i].centre;
        if (i < RINGS / 2)
            continue;
        girths[i - RINGS / 2] = rings[i].length;
        if (rings[i].length > 0)
            slenderness = float_max(slenderness, step * (float)(i + 1) / rings[i].length);
    }
    p->girth = marrow_median(girths, RINGS / 2);
    int last = RINGS - 1; /* A ring that has spilled over the web is off centre. */
    while (last > RINGS / 2 && rings[last].length > 1.35f * p->girth)
        last--;
    for (int i = last + 1; i < RINGS; i++)
        p->centres[i] = p->centres[last];
    p->base = p->centres[last];
    return slenderness;
}

/* Leaves the peaks that are fingers. The first is the highest, which is always one. */
static marrow_status keep_fingers(marrow_arena *arena, const marrow_hand *hand, peak *peaks,
                                  int *count)
{
    int kept = 1;
    MARROW_TRY(spread_from_tip(arena, hand, &peaks[0]));
    for (int i = 1; i < *count && kept < MARROW_MAX_FINGERS; i++) {
        peak p = peaks[i];
        MARROW_TRY(spread_from_tip(arena, hand, &p));
        p.free = p.distances[p.saddle];
        if (p.free > hand->extent || p.free < SHORTEST_FINGER * hand->extent ||
            trace(hand, &p) < STUBBIEST)
            continue;
        bool is_new = true;
        for (int k = 0; k < kept; k++)
            is_new &= vec3_distance(hand->patch.mesh.positions[peaks[k].tip],
                                    hand->patch.mesh.positions[p.tip]) > 0.15f * p.girth;
        if (is_new)
            peaks[kept++] = p;
    }
    *count = kept;
    for (int i = 0; i < kept; i++) {
        peaks[i].free = 0.7f * hand->extent;
        for (int k = 1; k < kept; k++)
            peaks[i].free = float_min(peaks[i].free, peaks[i].distances[peaks[k].saddle]);
        peaks[i].free = float_max(peaks[i].free, SHORTEST_FINGER * hand->extent);
        trace(hand, &peaks[i]);
    }
    return MARROW_OK;
}

static float path_length(const vec3 *path, int count)
{
    float length = 0;
    for (int i = 1; i < count; i++)
        length += vec3_distance(path[i - 1], path[i]);
    return length;
}

static vec3 path_point(const vec3 *path, int count, float distance)
{
    for (int i = 1; i < count; i++) {
        float length = vec3_distance(path[i - 1], path[i]);
        if (distance < length)
            return vec3_lerp(path[i - 1], path[i], distance / length);
        distance -= length;
    }
    return path[count - 1];
}

/* `path` runs from the tip to the wrist. */
static marrow_digit divide(const vec3 *path, int count, float length, float width)
{
    return (marrow_digit){{path_point(path, count, length),
                           path_point(path, count, (1 - MIDDLE_JOINT) * length),
                           path_point(path, count, (1 - LAST_JOINT) * length), path[0]},
                          width};
}

/* A knuckle lies in the palm, behind the web; a thumb starts near the wrist. */
static marrow_digit digit_of(const marrow_hand *hand, const peak *p, bool is_thumb)
{
    vec3 near = p->centres[RINGS / 3], middle = p->centres[2 * RINGS / 3], wrist = hand->arm.wrist;
    vec3 out = vec3_normalize(vec3_sub(near, middle));
    float over = vec3_dot(vec3_sub(hand->patch.mesh.positions[p->tip], near), out);
    vec3 back = vec3_add_scaled(vec3_normalize(vec3_sub(wrist, p->base)),
                                vec3_normalize(vec3_sub(p->base, near)), is_thumb ? 0.5f : 1);
    vec3 bend =
        vec3_add_scaled(p->base, vec3_normalize(back), 0.4f * vec3_distance(p->base, wrist));
    const vec3 path[] = {
        vec3_add_scaled(near, out, float_max(over, 0)), near, middle, p->base, bend, wrist};
    float whole = path_length(path, 6), free = path_length(path, 4);
    if (is_thumb)
        return divide(path, 6, 0.78f * whole, p->girth / MARROW_PI);
    float length =
        float_max(float_min(1.35f * free, 0.55f * whole), float_max(free, 0.42f * whole));
    return divide(path, 6, length, p->girth / MARROW_PI);
}

/* Through the middles of the hand's sections, leaving out any thumb. */
static marrow_status find_mitten(marrow_arena *arena, const marrow_hand *hand, const peak *thumb,
                                 vec3 across, marrow_digit *digit)
{
    const marrow_mesh *mesh = &hand->patch.mesh;
    marrow_contour rings[4];
    float *field, reach = 0, low = FLT_MAX, high = -FLT_MAX;
    marrow_contours(mesh, hand->distances, 0.75f * hand->extent, 1, rings, 1);
    vec3 wrist = hand->arm.wrist, axis = vec3_normalize(vec3_sub(rings[0].centre, hand->arm.cut));
    axis = rings[0].length > 0 ? vec3_normalize(vec3_add(axis, hand->arm.axis)) : hand->arm.axis;
    MARROW_ALLOCATE(arena, field, mesh->vertex_count);
    for (int v = 0; v < mesh->vertex_count; v++) {
        bool on_thumb = thumb && thumb->distances[v] < 0.7f * thumb->free;
        field[v] = on_thumb ? FLT_MAX : vec3_dot(vec3_sub(mesh->positions[v], wrist), axis);
        reach = float_max(reach, on_thumb ? 0 : field[v]);
    }
    for (int v = 0; v < mesh->vertex_count; v++) {
        if (field[v] > 0.5f * reach && field[v] <= reach) {
            low = float_min(low, vec3_dot(mesh->positions[v], across));
            high = float_max(high, vec3_dot(mesh->positions[v], across));
        }
    }
    marrow_contours(mesh, field, 0.55f * reach, 0.13f * reach + 1e-6f, rings, 4);
    vec3 path[5] = {[4] = wrist};
    for (int i = 0; i < 4; i++)
        path[3 - i] = rings[i].length > 0
                          ? rings[i].centre
                          : vec3_add_scaled(path[4 - i], axis, (i ? 0.13f : 0.55f) * reach);
    path[0] = vec3_add_scaled(path[0], axis, 0.06f * reach);
    *digit = divide(path, 5, 0.55f * path_length(path, 5), float_max(high - low, 0));
    return MARROW_OK;
}

/* The way in which the hand spreads most, across the arm; towards the back if it is round. */
static vec3 find_across(const marrow_hand *hand)
{
    const marrow_mesh *mesh = &hand->patch.mesh;
    vec3 axis = hand->arm.axis, hint = fabsf(axis.z) < 0.75f ? VEC3(0, 0, -1) : VEC3(0, -1, 0);
    vec3 side = vec3_normalize(vec3_cross(axis, hint)), back = vec3_cross(side, axis);
    float total = 1e-12f, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (int t = 0; t < hand->face_count; t++) {
        vec3 middle = marrow_mesh_blend(mesh, t, VEC3(1.0f / 3, 1.0f / 3, 1.0f / 3));
        vec3 offset = vec3_sub(middle, hand->arm.cut);
        float area = marrow_mesh_area(mesh, t), a = vec3_dot(offset, back),
              b = vec3_dot(offset, side);
        total += area;
        x += area * a;
        y += area * b;
        xx += area * a * a;
        xy += area * a * b;
        yy += area * b * b;
    }
    float angle =
        atan2f(2 * (xy - x * y / total), 1.15f * (xx - x * x / total) - (yy - y * y / total)) / 2;
    return vec3_add_scaled(vec3_scale(back, cosf(angle)), side, sinf(angle));
}

/* The thumb starts and ends nearest to the wrist, and is usually in front. */
static int pick_thumb(const marrow_hand *hand, const peak *peaks, int count)
{
    int best = 0;
    float least = FLT_MAX;
    for (int i = 0; i < count; i++) {
        vec3 tip = hand->patch.mesh.positions[peaks[i].tip];
        vec3 offset = vec3_sub(tip, hand->arm.cut);
        vec3 aside = vec3_add_scaled(offset, hand->arm.axis, -vec3_dot(offset, hand->arm.axis));
        float cost = vec3_distance(peaks[i].base, hand->arm.cut) + vec3_length(offset) -
                     THUMB_IN_FRONT * hand->extent * vec3_normalize(aside).z;
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    return best;
}

static void order_from_thumb(const marrow_hand *hand, peak *peaks, int count, vec3 *across)
{
    int thumb = pick_thumb(hand, peaks, count);
    peak moved = peaks[thumb];
    peaks[thumb] = peaks[0];
    peaks[0] = moved;
    float away = 0;
    for (int i = 1; i < count; i++)
        away += vec3_dot(vec3_sub(peaks[i].base, peaks[0].base), *across);
    *across = vec3_scale(*across, away < 0 ? -1 : 1);
    for (int i = 2; i < count; i++) {
        moved = peaks[i];
        int k = i;
        for (; k > 1 && vec3_dot(vec3_sub(peaks[k - 1].base, moved.base), *across) > 0; k--)
            peaks[k] = peaks[k - 1];
        peaks[k] = moved;
    }
}

marrow_status marrow_digits_find(marrow_arena *arena, const marrow_hand *hand,
                                 marrow_digits *digits)
{
    peak peaks[MOST_PEAKS];
    int count = 0;
    *digits = (marrow_digits){0};
    if (!hand->face_count || hand->extent < 0.01f)
        return MARROW_OK;
    MARROW_TRY(find_peaks(arena, hand, peaks, &count));
    MARROW_TRY(keep_fingers(arena, hand, peaks, &count));
    if (hand->arm.is_sunk && count < 4) /* The rim of a fused hand has peaks of its own. */
        count = 1;
    *digits = (marrow_digits){.count = count, .has_thumb = count > 1, .across = find_across(hand)};
    if (count == 1)
        return find_mitten(arena, hand, NULL, digits->across, digits->items);
    order_from_thumb(hand, peaks, count, &digits->across);
    for (int i = 0; i < count; i++)
        digits->items[i] = digit_of(hand, &peaks[i], i == 0);
    if (count == 2)
        return find_mitten(arena, hand, &peaks[0], digits->across, &digits->items[1]);
    return MARROW_OK;
}
