/* The procedural creatures keep what creature.h promises, at any seed. */
#include "dataset/creature.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    KINDS = MARROW_CREATURE_KIND_COUNT,
    COUNT = 2 * KINDS
};

/* Each kind as designed, then each with another seed. */
typedef struct zoo {
    marrow_arena arena;
    marrow_creature creatures[COUNT];
} zoo;

static int make_zoo(void **state)
{
    static zoo z;
    *state = &z;
    for (int i = 0; i < COUNT; i++) {
        if (marrow_creature_generate(&z.arena, i % KINDS, i < KINDS ? 0 : 1000 + i,
                                     &z.creatures[i]))
            return -1;
    }
    return 0;
}

static int free_zoo(void **state)
{
    marrow_arena_release(&((zoo *)*state)->arena);
    return 0;
}

static bool is_tip(const marrow_skeleton *skeleton, int joint)
{
    return strstr(skeleton->names[joint], "_tip") != NULL;
}

/* About 1 inside the mesh and 0 outside: its solid angle, as a share of the sphere. */
static float winding_number(const marrow_mesh *mesh, vec3 point)
{
    float angle = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        vec3 c[3];
        for (int k = 0; k < 3; k++)
            c[k] = vec3_normalize(vec3_sub(mesh->positions[mesh->triangles[t][k]], point));
        angle += atan2f(vec3_dot(c[0], vec3_cross(c[1], c[2])),
                        1 + vec3_dot(c[0], c[1]) + vec3_dot(c[1], c[2]) + vec3_dot(c[2], c[0]));
    }
    return angle / (2 * MARROW_PI);
}

static void they_stand_on_the_floor_and_face_forward(void **state)
{
    const zoo *z = *state;
    for (const marrow_creature *c = z->creatures; c < z->creatures + COUNT; c++) {
        const marrow_mesh *mesh = &c->rig.mesh;
        box3 bounds = marrow_mesh_bounds(mesh);
        assert_in_range(mesh->triangle_count, 3000, 8000);
        assert_true(fabsf(bounds.low.y) < 1e-6f);
        assert_true(fabsf(box3_centre(bounds).x) < 0.01f * box3_longest_side(bounds));
        int pupils = 0;
        for (int v = 0; v < mesh->vertex_count; v++) {
            assert_true(fabsf(vec3_length(c->normals[v]) - 1) < 1e-4f);
            if (c->colours[v].x < 0.015f) {
                assert_true(mesh->positions[v].z > c->rig.skeleton.positions[0].z);
                pupils++;
            }
        }
        assert_true(pupils > 0);
    }
}

static void skeletons_are_named_mirrored_trees(void **state)
{
    const zoo *z = *state;
    for (const marrow_creature *c = z->creatures; c < z->creatures + COUNT; c++) {
        const marrow_skeleton *s = &c->rig.skeleton;
        assert_int_equal(s->parents[0], -1);
        for (int j = 1; j < s->joint_count; j++) {
            assert_in_range(s->parents[j], 0, j - 1);
            assert_false(is_tip(s, s->parents[j]));
            for (int other = 0; other < j; other++)
                assert_string_not_equal(s->names[j], s->names[other]);
            vec3 own = s->positions[j];
            if (own.x > 0) {
                assert_string_equal(strrchr(s->names[j], '_'), "_l");
                assert_string_equal(strrchr(s->names[j + 1], '_'), "_r");
                assert_true(vec3_distance(s->positions[j + 1], VEC3(-own.x, own.y, own.z)) < 1e-6f);
            }
        }
    }
}

static void joints_lie_inside_a_mesh_that_faces_outwards(void **state)
{
    const zoo *z = *state;
    for (const marrow_creature *c = z->creatures; c < z->creatures + COUNT; c++) {
        const marrow_skeleton *s = &c->rig.skeleton;
        for (int j = 0; j < s->joint_count; j++) {
            /* The open sheet of a wing passes through its joints, and blurs the count there. */
            if (is_tip(s, j) || strstr(s->names[j], "finger"))
                continue;
            if (winding_number(&c->rig.mesh, s->positions[j]) < 0.5f)
                fail_msg("%s of creature %d is outside", s->names[j], (int)(c - z->creatures));
        }
    }
}

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, 2 * sizeof(unsigned));
}

static int count_open_edges(marrow_arena *arena, const marrow_mesh *mesh)
{
    size_t count = 3 * (size_t)mesh->triangle_count, vertices = (size_t)mesh->vertex_count;
    unsigned *place = marrow_arena_allocate(arena, vertices, sizeof *place);
    unsigned(*edges)[2] = marrow_arena_allocate(arena, count, sizeof *edges);
    meshopt_generateVertexRemap(place, NULL, vertices, mesh->positions, vertices, sizeof(vec3));
    for (size_t e = 0; e < count; e++) {
        edges[e][0] = place[mesh->triangles[e / 3][e % 3]];
        edges[e][1] = place[mesh->triangles[e / 3][(e + 1) % 3]];
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    int open = 0;
    for (size_t e = 0; e < count; e++)
        open += !bsearch((unsigned[]){edges[e][1], edges[e][0]}, edges, count, sizeof *edges,
                         compare_edges);
    return open;
}

static void only_wings_have_open_edges(void **state)
{
    zoo *z = *state;
    for (int i = 0; i < COUNT; i++) {
        int open = count_open_edges(&z->arena, &z->creatures[i].rig.mesh);
        if (i % KINDS == MARROW_CREATURE_DRAGON)
            assert_in_range(open, 20, 100);
        else
            assert_int_equal(open, 0);
    }
}

static void weights_are_whole_and_use_every_bone_on_its_own_side(void **state)
{
    const zoo *z = *state;
    for (const marrow_creature *c = z->creatures; c < z->creatures + COUNT; c++) {
        const marrow_skin *skin = &c->rig.skin;
        const marrow_skeleton *s = &c->rig.skeleton;
        float most[128] = {0};
        for (int v = 0; v < skin->vertex_count; v++) {
            float total = 0;
            for (int slot = v * skin->influences; slot < (v + 1) * skin->influences; slot++) {
                int joint = skin->joints[slot];
                total += skin->weights[slot];
                most[joint] = float_max(most[joint], skin->weights[slot]);
                if (skin->weights[slot] > 0.6f)
                    assert_true(s->positions[joint].x * c->rig.mesh.positions[v].x > -1e-3f);
            }
            assert_true(fabsf(total - 1) < 1e-5f);
        }
        for (int j = 0; j < s->joint_count; j++) {
            if (is_tip(s, j) ? most[j] > 0 : most[j] < 0.4f)
                fail_msg("%s has a greatest weight of %g", s->names[j], most[j]);
        }
    }
}

static void a_seed_changes_proportions_and_repeats(void **state)
{
    zoo *z = *state;
    for (int kind = 0; kind < KINDS; kind++) {
        vec3 designed = box3_size(marrow_mesh_bounds(&z->creatures[kind].rig.mesh));
        vec3 varied = box3_size(marrow_mesh_bounds(&z->creatures[KINDS + kind].rig.mesh));
        assert_true(vec3_distance(vec3_normalize(designed), vec3_normalize(varied)) > 0.005f);
    }
    marrow_creature again;
    const marrow_mesh *first = &z->creatures[KINDS].rig.mesh;
    assert_int_equal(marrow_creature_generate(&z->arena, 0, 1000 + KINDS, &again), MARROW_OK);
    assert_int_equal(again.rig.mesh.vertex_count, first->vertex_count);
    assert_memory_equal(again.rig.mesh.positions, first->positions,
                        first->vertex_count * sizeof(vec3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_stand_on_the_floor_and_face_forward),
        cmocka_unit_test(skeletons_are_named_mirrored_trees),
        cmocka_unit_test(joints_lie_inside_a_mesh_that_faces_outwards),
        cmocka_unit_test(only_wings_have_open_edges),
        cmocka_unit_test(weights_are_whole_and_use_every_bone_on_its_own_side),
        cmocka_unit_test(a_seed_changes_proportions_and_repeats),
    };
    return cmocka_run_group_tests(tests, make_zoo, free_zoo);
}
