#include "skeleton/curve.h"

#define LAST (MARROW_CURVE_POINTS - 1)

/* What a joint gains by a bend or a pinch, against the square of its shift from the usual place. */
#define BEND_WEIGHT 3.0f
#define PINCH_WEIGHT 0.03f

static void resample(const vec3 *points, int count, marrow_curve *curve)
{
    curve->length = 0;
    for (int i = 1; i < count; i++)
        curve->length += vec3_distance(points[i - 1], points[i]);
    float passed = 0;
    for (int i = 0, segment = 0; i <= LAST; i++) {
        float wanted = curve->length * marrow_curve_place(i), step = 0;
        for (; segment + 1 < count; segment++) {
            step = vec3_distance(points[segment], points[segment + 1]);
            if (passed + step > wanted)
                break;
            passed += step;
        }
        curve->points[i] = segment + 1 < count ? vec3_lerp(points[segment], points[segment + 1],
                                                           (wanted - passed) / step)
                                               : points[segment];
    }
}

static void measure_radii(const marrow_volume *volume, marrow_curve *curve)
{
    for (int i = 0; i <= LAST; i++)
        curve->radii[i] =
            float_max(marrow_volume_depth(volume, curve->points[i]), volume->grid.spacing / 4);
}

marrow_curve marrow_curve_through(const marrow_volume *volume, const vec3 *points, int count)
{
    marrow_curve rough, curve;
    resample(points, count, &rough);
    measure_radii(volume, &rough);
    vec3 smooth[MARROW_CURVE_POINTS];
    for (int i = 0; i <= LAST; i++) {
        float span = 1.2f * rough.radii[i] + 2 * volume->grid.spacing;
        int reach =
            (int)float_min(span * LAST / (rough.length + 1e-6f), (float)int_min(i, LAST - i));
        smooth[i] = VEC3(0, 0, 0);
        for (int k = -reach; k <= reach; k++) {
            float weight =
                ((float)reach + 1 - fabsf((float)k)) / (float)((reach + 1) * (reach + 1));
            smooth[i] = vec3_add_scaled(smooth[i], rough.points[i + k], weight);
        }
    }
    resample(smooth, MARROW_CURVE_POINTS, &curve);
    measure_radii(volume, &curve);
    return curve;
}

static int index_below(float place, float *beyond)
{
    float exact = float_clamp(place, 0, 1) * LAST;
    int index = int_min((int)exact, LAST - 1);
    *beyond = exact - (float)index;
    return index;
}

static int index_near(float place)
{
    return (int)(float_clamp(place, 0, 1) * LAST + 0.5f);
}

vec3 marrow_curve_point(const marrow_curve *curve, float place)
{
    float beyond;
    int index = index_below(place, &beyond);
    return vec3_lerp(curve->points[index], curve->points[index + 1], beyond);
}

float marrow_curve_radius(const marrow_curve *curve, float place)
{
    float beyond;
    int index = index_below(place, &beyond);
    return float_lerp(curve->radii[index], curve->radii[index + 1], beyond);
}

float marrow_curve_nearest(const marrow_curve *curve, vec3 point, float from, float to)
{
    int best = index_near(from);
    for (int i = best + 1; i <= index_near(to); i++) {
        if (vec3_distance_squared(curve->points[i], point) <
            vec3_distance_squared(curve->points[best], point))
            best = i;
    }
    return marrow_curve_place(best);
}

static float distance_from_chord(const marrow_curve *curve, int first, int last, int index)
{
    vec3 point = curve->points[index];
    return vec3_distance(point, segment_closest(curve->points[first], curve->points[last], point));
}

static float chord_error(const marrow_curve *curve, int first, int last)
{
    float total = 0;
    for (int i = first + 1; i < last; i++)
        total += distance_from_chord(curve, first, last, i);
    return total;
}

/* Negative where the curve is thinner than a little way to both sides. */
static float swelling(const marrow_curve *curve, int index)
{
    float before = 0, after = 0;
    for (int k = 1; k <= LAST / 6; k++) {
        before = float_max(before, curve->radii[int_max(index - k, 0)]);
        after = float_max(after, curve->radii[int_min(index + k, LAST)]);
    }
    return float_min(curve->radii[index] / float_min(before, after) - 1, 0);
}

/* Dynamic programming over the points: the chain that follows the curve best, and strays least from
 * the places asked for. */
void marrow_curve_find_bends(const marrow_curve *curve, float from, float to, float *places,
                             int count)
{
    int first = index_near(from), last = index_near(to), span = last - first;
    if (count == 0 || span < 2 * (count + 1))
        return;
    float costs[MARROW_MOST_BENDS + 1][MARROW_CURVE_POINTS];
    int choices[MARROW_MOST_BENDS + 1][MARROW_CURVE_POINTS] = {{0}};
    float fit_weight = BEND_WEIGHT * LAST / (curve->length * (float)(span * span) + 1e-9f);
    for (int k = 0; k <= count; k++) {
        for (int i = k < count ? first + k + 1 : last; i <= last - (count - k); i++) {
            costs[k][i] = k == 0 ? fit_weight * chord_error(curve, first, i) : FLT_MAX;
            for (int before = first + k; k > 0 && before < i; before++) {
                float cost = costs[k - 1][before] + fit_weight * chord_error(curve, before, i);
                if (cost < costs[k][i]) {
                    costs[k][i] = cost;
                    choices[k][i] = before;
                }
            }
            float shift = k < count ? (marrow_curve_place(i) - places[k]) / (to - from) : 0;
            costs[k][i] += shift * shift + PINCH_WEIGHT * swelling(curve, i);
        }
    }
    for (int k = count, i = last; k > 0; k--) {
        i = choices[k][i];
        places[k - 1] = marrow_curve_place(i);
    }
}

float marrow_curve_straying(const marrow_curve *curve, float from, float to)
{
    int first = index_near(from), last = index_near(to);
    float worst = 0;
    for (int i = first + 1; i < last; i++)
        worst = float_max(worst,
                          distance_from_chord(curve, first, last, i) / (curve->radii[i] + 0.008f));
    return worst;
}
