#include "preview/subject.h"

#include "preview/weights.h"
#include "rig/pose.h"

static box3 turned_bounds(box3 bounds, const vec3 *points, int count, quat rotation)
{
    for (int i = 0; i < count; i++)
        bounds = box3_include(bounds, quat_rotate(rotation, points[i]));
    return bounds;
}

static marrow_status normalise(marrow_arena *arena, const marrow_rig *rig, quat upright,
                               marrow_subject *subject)
{
    box3 bounds = turned_bounds(BOX3_EMPTY, rig->mesh.positions, rig->mesh.vertex_count, upright);
    vec3 size = box3_size(bounds);
    bounds = turned_bounds(bounds, rig->skeleton.positions, rig->skeleton.joint_count, upright);
    if (!rig->mesh.vertex_count)
        size = box3_size(bounds);
    subject->yaw = size.z > float_max(0.8f * size.x, 0.8f * size.y) ? 52 : 30;
    subject->pitch = size.y < 0.5f * float_max(size.x, size.z) ? 26 : 15;

    float scale = 1 / float_max(box3_longest_side(bounds), 1e-30f);
    quat back = quat_inverse(upright);
    vec3 centre = quat_rotate(back, box3_centre(bounds));
    marrow_rig *rest = &subject->rest;
    *rest = *rig;
    MARROW_ALLOCATE(arena, rest->mesh.positions, rig->mesh.vertex_count);
    MARROW_ALLOCATE(arena, rest->skeleton.positions, rig->skeleton.joint_count);
    /* Centred first, which keeps the detail of a small model that is far from the origin. */
    similarity place = {upright, scale, VEC3(0, 0, 0)};
    for (int v = 0; v < rig->mesh.vertex_count; v++)
        rest->mesh.positions[v] = similarity_apply(place, vec3_sub(rig->mesh.positions[v], centre));
    for (int j = 0; j < rig->skeleton.joint_count; j++)
        rest->skeleton.positions[j] =
            similarity_apply(place, vec3_sub(rig->skeleton.positions[j], centre));
    return MARROW_OK;
}

static float lowest(const marrow_mesh *mesh, const marrow_skeleton *skeleton)
{
    const vec3 *points = mesh->vertex_count ? mesh->positions : skeleton->positions;
    float low = FLT_MAX;
    for (int i = 0; i < (mesh->vertex_count ? mesh->vertex_count : skeleton->joint_count); i++)
        low = float_min(points[i].y, low);
    return low;
}

marrow_status marrow_subject_create(marrow_arena *arena, const marrow_rig *rig, const vec3 *colours,
                                    quat upright, marrow_subject *subject)
{
    *subject = (marrow_subject){.colours = colours};
    MARROW_TRY(normalise(arena, rig, upright, subject));
    const marrow_rig *rest = &subject->rest;
    MARROW_TRY(marrow_chains_find(arena, &rest->skeleton, &subject->chains));
    if (rest->skin.vertex_count && rest->skeleton.joint_count) {
        vec3 *weight_colours;
        MARROW_TRY(marrow_weight_colours(arena, rest, &weight_colours));
        subject->weight_colours = weight_colours;
    }
    subject->mesh = rest->mesh;
    subject->skeleton = rest->skeleton;
    subject->floor = subject->rest_floor = lowest(&rest->mesh, &rest->skeleton);
    if (!marrow_subject_can_move(subject))
        return MARROW_OK;
    MARROW_ALLOCATE(arena, subject->mesh.positions, rest->mesh.vertex_count);
    MARROW_ALLOCATE(arena, subject->skeleton.positions, rest->skeleton.joint_count);
    MARROW_ALLOCATE(arena, subject->turns, rest->skeleton.joint_count);
    MARROW_ALLOCATE(arena, subject->moves, rest->skeleton.joint_count);
    marrow_subject_pose(NULL, subject, (marrow_posture){0});
    return MARROW_OK;
}

bool marrow_subject_can_move(const marrow_subject *subject)
{
    return subject->weight_colours || !subject->rest.mesh.vertex_count;
}

static void pose_vertices(void *user, int begin, int end, int worker)
{
    (void)worker;
    marrow_subject *subject = user;
    const marrow_skin *skin = &subject->rest.skin;
    size_t slot = (size_t)begin * (size_t)skin->influences;
    marrow_skin part = {end - begin, skin->influences, skin->joints + slot, skin->weights + slot};
    marrow_pose_vertices(&part, subject->moves, subject->rest.mesh.positions + begin,
                         subject->mesh.positions + begin);
}

void marrow_subject_pose(marrow_context *context, marrow_subject *subject, marrow_posture posture)
{
    if (!marrow_subject_can_move(subject))
        return;
    const marrow_skeleton *rest = &subject->rest.skeleton;
    marrow_posture_turns(rest, &subject->chains, posture, subject->turns);
    marrow_pose_joints(rest, subject->turns, subject->moves);
    for (int j = 0; j < rest->joint_count; j++)
        subject->skeleton.positions[j] = similarity_apply(subject->moves[j], rest->positions[j]);
    marrow_parallel_for(context, subject->mesh.vertex_count, 1 << 13, pose_vertices, subject);

    float low = lowest(&subject->mesh, &subject->skeleton);
    subject->floor =
        subject->chains.leg_count ? subject->rest_floor : float_min(low, subject->rest_floor);
    if (!subject->chains.leg_count)
        return;
    for (int v = 0; v < subject->mesh.vertex_count; v++)
        subject->mesh.positions[v].y += subject->floor - low;
    for (int j = 0; j < rest->joint_count; j++)
        subject->skeleton.positions[j].y += subject->floor - low;
}

void marrow_subject_frame(const marrow_subject *subject, marrow_camera *camera)
{
    marrow_camera_include(camera, subject->mesh.positions, subject->mesh.vertex_count);
    marrow_camera_include(camera, subject->skeleton.positions, subject->skeleton.joint_count);
}

marrow_status marrow_subject_draw(marrow_context *context, const marrow_subject *subject,
                                  marrow_look look, const marrow_camera *camera,
                                  const marrow_canvas *panel)
{
    marrow_still still = {subject->mesh, subject->weight_colours, subject->floor};
    if (look == MARROW_LOOK_COLOURS)
        still.colours = subject->colours;
    else if (look == MARROW_LOOK_SKELETON)
        still.colours = NULL;
    MARROW_TRY(marrow_render_mesh(context, &still, camera, panel));
    if (look == MARROW_LOOK_SKELETON || look == MARROW_LOOK_WEIGHTS_AND_SKELETON) {
        marrow_render_skeleton(&subject->skeleton, subject->chains.sides, still.colours ? 0.55f : 1,
                               camera, panel);
    }
    return MARROW_OK;
}
