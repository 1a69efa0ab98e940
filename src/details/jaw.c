/* A jaw can open if a line up through the head meets chin, air and then more head, and does so for
 * some way back from the lips. Painted lips, and a nose over a chin, do not. */
#include "details/head.h"

#include "details/wave.h"
#include "skin/blend.h"
#include "skin/rigid.h"

enum {
    STATIONS = 32,
    MOST_CROSSINGS = 10
};

/* Shares of the head's length or height. */
#define SHALLOWEST_MOUTH 0.14f
#define FARTHEST_LIPS 0.4f
#define LIP_BAND 0.07f

typedef struct gap {
    vec3 middle;
    float below, height, above; /* Of jaw, air and skull. All 0 for none. */
} gap;

static bool faces_up(const marrow_surface *surface, int part, vec3 point, vec3 up)
{
    const marrow_mesh *mesh = &surface->shape->mesh;
    int t = marrow_bvh_closest(&surface->shape->bvh, point, 1e-3f, marrow_only_part(part)).triangle;
    if (t < 0)
        return false;
    vec3 normal = marrow_mesh_normal(mesh, t), outward = VEC3(0, 0, 0);
    for (int k = 0; k < 3; k++)
        outward = vec3_add(outward, surface->normals[mesh->triangles[t][k]]);
    return vec3_dot(normal, up) * vec3_dot(normal, outward) > 0;
}

static gap gap_along(const marrow_surface *surface, int part, vec3 from, vec3 up, float length)
{
    float at[MOST_CROSSINGS];
    bool leaves[MOST_CROSSINGS];
    int count = marrow_ray_crossings(surface->shape, from, up, length, marrow_only_part(part), at,
                                     MOST_CROSSINGS);
    for (int i = 0; count > 2 && i < count; i++)
        leaves[i] = faces_up(surface, part, vec3_add_scaled(from, up, at[i]), up);
    for (int i = 1; i + 1 < count; i++) {
        if (leaves[i - 1] || !leaves[i] || leaves[i + 1])
            continue;
        float top = leaves[count - 1] ? at[count - 1] : length;
        return (gap){vec3_add_scaled(from, up, (at[i] + at[i + 1]) / 2), at[i] - at[i - 1],
                     at[i + 1] - at[i], top - at[i + 1]};
    }
    return (gap){0};
}

/* Half of what the head's bounds measure along a unit direction. */
static float half_extent(const marrow_head *head, vec3 direction)
{
    vec3 size = box3_size(head->bounds);
    return vec3_length(VEC3(0, size.y * direction.y, size.z * direction.z)) / 2;
}

static marrow_mouth mouth_in(const marrow_surface *surface, const marrow_head *head, vec3 centre,
                             int part)
{
    float length = 2.3f * half_extent(head, head->forward),
          height = 2 * half_extent(head, head->up);
    gap gaps[STATIONS];
    for (int s = 0; s < STATIONS; s++) {
        vec3 from = vec3_add_scaled(centre, head->forward, length * (0.5f - (float)s / STATIONS));
        gaps[s] = gap_along(surface, part, vec3_add_scaled(from, head->up, -0.85f * height),
                            head->up, 1.5f * height);
    }
    marrow_mouth mouth = {.part = -1};
    float longest = SHALLOWEST_MOUTH * STATIONS;
    for (int first = 0, last; first < FARTHEST_LIPS * STATIONS; first = last + 1) {
        for (last = first; last + 1 < STATIONS && gaps[last].below > 0 &&
                           gaps[last + 1].below > 0 &&
                           vec3_distance(gaps[last].middle, gaps[last + 1].middle) <
                               0.12f * height + length / STATIONS;)
            last++;
        const gap *inner = &gaps[last - (last - first) / 4];
        if ((float)(last - first + 1) > longest &&
            inner->below < (head->is_upright ? 1.1f : 1.4f) * inner->above &&
            gaps[last].height < 0.4f * height) {
            longest = (float)(last - first + 1);
            mouth = (marrow_mouth){part, gaps[first].middle, inner->middle};
        }
    }
    return mouth;
}

marrow_mouth marrow_mouth_find(const marrow_surface *surface, const marrow_skeleton *skeleton,
                               const marrow_head *head)
{
    marrow_mouth mouth = {.part = -1};
    vec3 centre = box3_centre(head->bounds);
    centre.x = skeleton->positions[head->joint].x + 1e-4f; /* Off the edges in the mirror plane. */
    for (int i = 0; i < 3 && head->parts[i] >= 0 && mouth.part < 0; i++)
        mouth = mouth_in(surface, head, centre, head->parts[i]);
    return mouth;
}

void marrow_jaw_add(const marrow_head *head, const marrow_mouth *mouth, marrow_draft *draft)
{
    vec3 skull = draft->skeleton.positions[head->joint];
    float behind = float_max(vec3_dot(vec3_sub(mouth->back, skull), head->forward), 0);
    float back = float_max(0.5f * behind, 0.4f * vec3_distance(mouth->front, mouth->back));
    vec3 points[] = {vec3_add_scaled(mouth->back, head->forward, -back), mouth->front};
    if (head->is_upright) /* A person's is up by the ears. */
        points[0] = vec3_add_scaled(points[0], head->up, 0.3f * back);
    points[0].x = points[1].x = skull.x;
    marrow_draft_add_chain(draft, head->joint, (marrow_joint_label){.role = MARROW_ROLE_JAW}, NULL,
                           points, 1);
}

static float weight_of(const marrow_skin *skin, int vertex, int joint)
{
    float weight = 0;
    for (size_t i = 0, first = (size_t)vertex * (size_t)skin->influences;
         i < (size_t)skin->influences; i++)
        weight += skin->joints[first + i] == joint ? skin->weights[first + i] : 0;
    return weight;
}

static void hand_over(int from, int to, float share, marrow_skin *skin, int vertex)
{
    marrow_mixture mixture = {0};
    size_t first = (size_t)vertex * (size_t)skin->influences;
    for (int i = 0; i < skin->influences; i++) {
        int joint = skin->joints[first + i];
        float moved = joint == from ? share * skin->weights[first + i] : 0;
        marrow_mixture_add(&mixture, joint, skin->weights[first + i] - moved);
        marrow_mixture_add(&mixture, to, moved);
    }
    marrow_mixture_store(&mixture, 1, skin, vertex);
}

/* Teeth and a tongue. */
static void bind_loose_parts(const marrow_surface *surface, const marrow_head *head,
                             const marrow_mouth *mouth, vec3 up, vec3 hinge, int jaw,
                             marrow_skin *skin)
{
    vec3 size = box3_size(head->bounds);
    for (int p = 0; p < surface->shape->part_count; p++) {
        const marrow_loose_part *part = &surface->parts[p];
        vec3 offset = vec3_sub(part->centre, hinge);
        if (p == mouth->part || part->size > 0.6f * vec3_length(size) ||
            vec3_dot(vec3_sub(part->centre, mouth->back), up) > 0 ||
            vec3_dot(offset, head->forward) < 0.2f * vec3_distance(hinge, mouth->front) ||
            weight_of(skin, part->vertices[0], head->joint) < 0.6f)
            continue;
        for (int i = 0; i < part->vertex_count; i++)
            marrow_skin_bind(skin, part->vertices[i], jaw);
    }
}

/* Lips that touch are still far apart along the surface, so each goes with the jaw that it is
 * joined to. */
marrow_status marrow_jaw_weigh(marrow_arena *scratch, const marrow_surface *surface,
                               const marrow_head *head, const marrow_mouth *mouth, vec3 hinge,
                               int jaw, marrow_skin *skin)
{
    const marrow_mesh *mesh = &surface->shape->mesh;
    const marrow_loose_part *part = &surface->parts[mouth->part];
    vec3 along = vec3_normalize(vec3_sub(mouth->front, mouth->back));
    vec3 up = vec3_cross(along, VEC3(1, 0, 0));
    float band = LIP_BAND * 2 * half_extent(head, head->up), *from_skull, *from_chin;
    float length = vec3_dot(vec3_sub(mouth->front, hinge), along);
    bool *open;
    if (!(length > 0))
        return MARROW_OK;
    MARROW_ALLOCATE(scratch, open, mesh->vertex_count);
    MARROW_ALLOCATE(scratch, from_skull, mesh->vertex_count);
    MARROW_ALLOCATE(scratch, from_chin, mesh->vertex_count);
    for (int v = 0; v < mesh->vertex_count; v++) {
        float height = vec3_dot(vec3_sub(mesh->positions[v], mouth->back), up);
        bool on_head =
            surface->shape->parts[v] == mouth->part && weight_of(skin, v, head->joint) > 0;
        open[v] = on_head && fabsf(height) < band;
        from_skull[v] = on_head && height >= band ? 0 : FLT_MAX;
        from_chin[v] = on_head && height <= -band ? 0 : FLT_MAX;
    }
    marrow_wave wave = {&surface->graph, open, .limit = FLT_MAX};
    MARROW_TRY(marrow_wave_spread(scratch, wave, from_skull));
    MARROW_TRY(marrow_wave_spread(scratch, wave, from_chin));
    for (int i = 0; i < part->vertex_count; i++) {
        int v = part->vertices[i];
        if (from_chin[v] == FLT_MAX)
            continue;
        float lower = from_skull[v] == FLT_MAX ? 1 : from_skull[v] / (from_skull[v] + from_chin[v]);
        float ahead = vec3_dot(vec3_sub(mesh->positions[v], hinge), along) / length;
        float share = marrow_ramp(lower, 0.25f, 0.75f) * marrow_ramp(ahead, -0.15f, 0.35f);
        if (share > 0)
            hand_over(head->joint, jaw, share, skin, v);
    }
    bind_loose_parts(surface, head, mouth, up, hinge, jaw, skin);
    return MARROW_OK;
}
