#include "quality/score.h"

#include "quality/stretch.h"
#include "shape/geodesic.h"
#include "skin/bones.h"

#define STEPS_PER_BONE 12
#define COVERAGE_SAMPLES 1024
/* Surface this far beyond the ball around its nearest bone starts, and stops, counting as bare. */
#define COVERED 0.06f
#define BARE 0.16f
/* What lies farther from a joint cannot bend, whatever bone it is on. */
#define LONGEST_BONE 0.3f
/* Mean distances from the surface to a bone: of a slim body, and at which closeness would be 0. */
#define CLOSE 0.03f
#define REMOTE 0.6f
#define SYMMETRIC_SHAPE 0.8f
#define LOPSIDED 0.03f
/* Artists' rigs stretch by about the first; the second is a rig that tears. */
#define FAIR_STRETCH 0.08f
#define RUINOUS_STRETCH 0.5f

static vec3 bone_step(marrow_bone bone, int step)
{
    return vec3_lerp(bone.head, bone.tail, ((float)step + 0.5f) / STEPS_PER_BONE);
}

static float share_inside(const marrow_volume *volume, const marrow_bones *bones)
{
    float inside = 0, total = 0;
    for (int b = 0; b < bones->starts[bones->joint_count]; b++) {
        float length =
            float_min(vec3_distance(bones->bones[b].head, bones->bones[b].tail), 10) + 1e-6f;
        for (int step = 0; step < STEPS_PER_BONE; step++) {
            inside +=
                marrow_volume_depth(volume, bone_step(bones->bones[b], step)) > 0 ? length : 0;
            total += length;
        }
    }
    return inside / total;
}

static marrow_status share_covered(marrow_arena *scratch, const marrow_shape *shape,
                                   const marrow_bones *bones, float *coverage)
{
    const marrow_volume *volume = &shape->volume;
    marrow_search search;
    MARROW_TRY(marrow_search_create(scratch, volume, &search));
    for (int b = 0; b < bones->starts[bones->joint_count]; b++) {
        for (int step = 0; step < STEPS_PER_BONE; step++) {
            vec3 point = bone_step(bones->bones[b], step);
            if (vec3_distance(point, bones->bones[b].head) > LONGEST_BONE)
                break;
            int node = volume->node_at[marrow_grid_cell(&volume->grid, point)];
            if (node >= 0)
                marrow_search_seed(&search, node, -volume->depths[node]);
        }
    }
    marrow_search_run(&search, NULL, NULL);
    *coverage = 0;
    for (int i = 0; i < COVERAGE_SAMPLES; i++) {
        float distance =
            search.distances[marrow_volume_nearest(volume, shape->samples[i].position)];
        *coverage +=
            (BARE - float_clamp(distance, COVERED, BARE)) / (BARE - COVERED) / COVERAGE_SAMPLES;
    }
    return MARROW_OK;
}

/* In a thin limb a bone has one place to be. In a bulky body, or with few bones, it is a guess. */
static float measure_closeness(const marrow_shape *shape, const marrow_bones *bones)
{
    float mean = 0;
    for (int i = 0; i < COVERAGE_SAMPLES; i++) {
        vec3 point = shape->samples[i].position;
        float least = REMOTE * REMOTE;
        for (int b = 0; b < bones->starts[bones->joint_count]; b++)
            least = float_min(
                least, vec3_distance_squared(point, segment_closest(bones->bones[b].head,
                                                                    bones->bones[b].tail, point)));
        mean += sqrtf(least) / COVERAGE_SAMPLES;
    }
    return float_clamp((REMOTE - mean) / (REMOTE - CLOSE), 0, 1);
}

static float joint_symmetry(const marrow_skeleton *skeleton)
{
    float total = 0;
    for (int j = 0; j < skeleton->joint_count; j++) {
        vec3 image = skeleton->positions[j];
        image.x = -image.x;
        float least = LOPSIDED;
        for (int other = 0; other < skeleton->joint_count; other++)
            least = float_min(least, vec3_distance(image, skeleton->positions[other]));
        total += 1 - least / LOPSIDED;
    }
    return total / (float)skeleton->joint_count;
}

static void note_if(marrow_quality *quality, bool doubtful, const char *note)
{
    if (doubtful)
        quality->notes[quality->note_count++] = note;
}

marrow_status marrow_score_skeleton(marrow_arena *scratch, const marrow_shape *shape,
                                    const marrow_skeleton *skeleton, marrow_quality *quality)
{
    *quality = (marrow_quality){0};
    marrow_bones bones;
    MARROW_TRY(marrow_bones_find(scratch, shape, skeleton, &bones));
    quality->inside = share_inside(&shape->volume, &bones);
    quality->closeness = measure_closeness(shape, &bones);
    quality->symmetry = shape->symmetry >= SYMMETRIC_SHAPE ? joint_symmetry(skeleton) : -1;
    return share_covered(scratch, shape, &bones, &quality->coverage);
}

marrow_status marrow_score_rig(marrow_arena *scratch, const marrow_shape *shape,
                               const marrow_rig *rig, marrow_quality *quality)
{
    marrow_skeleton skeleton;
    MARROW_TRY(marrow_skeleton_transform(scratch, &rig->skeleton, shape->from_world, &skeleton));
    MARROW_TRY(marrow_score_skeleton(scratch, shape, &skeleton, quality));
    MARROW_TRY(marrow_measure_stretch(scratch, rig, &quality->stretch));

    float balance = quality->symmetry < 0 ? 1 : 0.8f + 0.2f * quality->symmetry;
    float firmness =
        float_clamp((RUINOUS_STRETCH - quality->stretch) / (RUINOUS_STRETCH - FAIR_STRETCH), 0, 1);
    quality->score =
        100 * quality->inside * quality->coverage * quality->closeness * balance * firmness;

    note_if(quality, quality->inside < 0.85f,
            "Bones pass outside the mesh. If the file holds scenery or several models, pick one "
            "with --only or --exclude; else move joints with --save-hints and --hints.");
    note_if(quality, quality->coverage < 0.8f,
            "Much of the surface is far from any bone. Check --up, --forward and --body, raise "
            "--detail, or \"add\" a chain with --hints.");
    note_if(quality, balance < 0.94f,
            "The shape is symmetric, but the skeleton is not. Check --forward, or \"pin\" one "
            "side's joints with --hints, which mirrors them.");
    note_if(quality, firmness < 0.7f,
            "The surface stretches a lot when posed. Limbs that are fused to the body may be the "
            "cause; a T or A pose rigs best. Make armour and props \"rigid\" with --hints.");
    return MARROW_OK;
}
