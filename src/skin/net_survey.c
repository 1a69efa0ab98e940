#include "skin/net_survey.h"

#include "skin/heat.h"

#define LEAST_RADIUS 0.004f

static marrow_status normalize_heat(marrow_arena *arena, const marrow_skin_survey *survey)
{
    const marrow_reach *reach = &survey->reach;
    float *sums;
    MARROW_ALLOCATE(arena, sums, reach->vertex_count);
    for (int j = 0; j < reach->joint_count; j++) {
        float *heat = marrow_heat_of(survey, j);
        const float *distances = marrow_reach_of(reach, j);
        for (int v = 0; v < reach->vertex_count; v++) {
            heat[v] = float_max(heat[v], distances[v] == reach->nearest[v] ? 1e-6f : 0);
            sums[v] += heat[v];
        }
    }
    for (int j = 0; j < reach->joint_count; j++) {
        float *heat = marrow_heat_of(survey, j);
        for (int v = 0; v < reach->vertex_count; v++)
            heat[v] /= sums[v];
    }
    return MARROW_OK;
}

static void survey_surface(marrow_skin_survey *survey)
{
    const marrow_mesh *mesh = &survey->shape->mesh;
    double total = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        vec3 a = marrow_mesh_corner(mesh, t, 0);
        vec3 normal = vec3_cross(vec3_sub(marrow_mesh_corner(mesh, t, 1), a),
                                 vec3_sub(marrow_mesh_corner(mesh, t, 2), a));
        float area = vec3_length(normal) + 1e-12f;
        for (int k = 0; k < 3; k++) {
            uint32_t v = mesh->triangles[t][k];
            survey->normals[v] = vec3_add(survey->normals[v], normal);
            survey->shares[v] += area;
        }
        total += area;
    }
    for (int v = 0; v < mesh->vertex_count; v++) {
        survey->normals[v] = vec3_normalize(survey->normals[v]);
        survey->shares[v] /= (float)(3 * total);
    }
    survey->edge_length = (float)sqrt(total / mesh->triangle_count);
}

static void survey_joint(marrow_skin_survey *survey, int j)
{
    const marrow_shape *shape = survey->shape;
    marrow_joint_survey *joint = &survey->joints[j];
    const float *heat = marrow_heat_of(survey, j);
    float radii = 0, total = 1e-12f;
    for (int v = 0; v < shape->mesh.vertex_count; v++) {
        if (heat[v] == 0)
            continue;
        float share = heat[v] * survey->shares[v];
        joint->share += share;
        marrow_part_heat_of(survey, shape->parts[v])[j] += share;
        radii += share * heat[v] * survey->reach.nearest[v];
        total += share * heat[v];
    }
    joint->radius = radii / total + LEAST_RADIUS;
    joint->subtree_share += joint->share;

    vec3 head = survey->skeleton->positions[j];
    joint->head_depth = marrow_volume_depth(&shape->volume, head);
    if (survey->bones.starts[j] < survey->bones.starts[j + 1]) {
        vec3 tail = survey->bones.bones[survey->bones.starts[j]].tail;
        joint->middle_depth = marrow_volume_depth(&shape->volume, vec3_lerp(head, tail, 0.5f));
    }
    int parent = survey->skeleton->parents[j];
    if (parent >= 0) {
        joint->arrival = vec3_normalize(vec3_sub(head, survey->skeleton->positions[parent]));
        survey->joints[parent].child_count++;
        survey->joints[parent].subtree_share += joint->subtree_share;
    }
}

static void survey_parts(marrow_skin_survey *survey)
{
    const marrow_shape *shape = survey->shape;
    for (int p = 0; p < shape->part_count; p++)
        survey->parts[p].bounds = BOX3_EMPTY;
    for (int v = 0; v < shape->mesh.vertex_count; v++) {
        marrow_part_survey *part = &survey->parts[shape->parts[v]];
        part->bounds = box3_include(part->bounds, shape->mesh.positions[v]);
        part->share += survey->shares[v];
    }
    for (int p = 0; p < shape->part_count; p++) {
        marrow_part_survey *part = &survey->parts[p];
        float *heat = marrow_part_heat_of(survey, p);
        for (int j = 0; j < survey->reach.joint_count; j++) {
            heat[j] /= part->share;
            part->purity = float_max(part->purity, heat[j]);
        }
        survey->purity += part->share * part->purity;
    }
}

marrow_status marrow_skin_survey_make(marrow_context *context, marrow_arena *arena,
                                      const marrow_shape *shape, const marrow_skeleton *skeleton,
                                      marrow_skin_survey *survey)
{
    *survey = (marrow_skin_survey){.shape = shape, .skeleton = skeleton};
    MARROW_TRY(marrow_bones_find(arena, shape, skeleton, &survey->bones));
    MARROW_TRY(marrow_reach_measure(context, arena, shape, &survey->bones, &survey->reach));
    MARROW_TRY(marrow_heat_diffuse(context, arena, &shape->mesh, &survey->reach, &survey->heat));
    MARROW_TRY(normalize_heat(arena, survey));

    MARROW_ALLOCATE(arena, survey->normals, shape->mesh.vertex_count);
    MARROW_ALLOCATE(arena, survey->shares, shape->mesh.vertex_count);
    MARROW_ALLOCATE(arena, survey->joints, skeleton->joint_count);
    MARROW_ALLOCATE(arena, survey->parts, shape->part_count);
    MARROW_ALLOCATE(arena, survey->part_heat,
                    (size_t)shape->part_count * (size_t)skeleton->joint_count);
    survey_surface(survey);
    for (int j = skeleton->joint_count - 1; j >= 0; j--)
        survey_joint(survey, j);
    survey_parts(survey);
    return MARROW_OK;
}
