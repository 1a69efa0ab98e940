/* The shape of meshes as people really have them: split, holed, layered and in pieces. */
#include "support_shapes.h"

#include "core/random.h"
#include "dataset/creature.h"
#include "shape/align.h"
#include "shape/geodesic.h"
#include "shape/sample.h"

static float depth_at(const marrow_shape *shape, vec3 world)
{
    return marrow_volume_depth(&shape->volume, similarity_apply(shape->from_world, world)) /
           shape->from_world.scale;
}

static float distance_through(marrow_arena *arena, const marrow_shape *shape, vec3 from, vec3 to)
{
    marrow_search search;
    assert_int_equal(marrow_search_create(arena, &shape->volume, &search), MARROW_OK);
    marrow_search_seed(
        &search, marrow_volume_nearest(&shape->volume, similarity_apply(shape->from_world, from)),
        0);
    marrow_search_run(&search, NULL, NULL);
    assert_int_equal(search.reached_count, shape->volume.node_count);
    return search.distances[marrow_volume_nearest(&shape->volume,
                                                  similarity_apply(shape->from_world, to))] /
           shape->from_world.scale;
}

/* No link offers a shorter way, and each node is one step from the one before it. */
static void assert_shortest(const marrow_search *search, const float *slowness)
{
    const marrow_volume *volume = search->volume;
    assert_int_equal(search->reached_count, volume->node_count);
    for (int node = 0; node < volume->node_count; node++) {
        bool is_explained = search->previous[node] < 0;
        for (uint32_t links = volume->links[node]; links;) {
            int k = marrow_volume_take_link(&links);
            int other = marrow_volume_neighbour(volume, node, k);
            float factor = slowness ? (slowness[node] + slowness[other]) / 2 : 1;
            float slack = search->distances[other] + factor * volume->step_lengths[k] -
                          search->distances[node];
            assert_true(slack > -1e-5f);
            is_explained |= other == search->previous[node] && slack < 1e-5f;
        }
        assert_true(is_explained);
    }
}

static void searches_find_the_shortest_paths(void **state)
{
    marrow_mesh mesh = {0};
    shapes_add_box(*state, &mesh, VEC3(0, 0, 0), VEC3(0.3f, 8, 0.3f), 1);
    shapes_add_box(*state, &mesh, VEC3(0, 7, 0), VEC3(4, 7.3f, 0.4f), 1);
    shapes_add_box(*state, &mesh, VEC3(3, 2, 0.5f), VEC3(3.3f, 7, 0.8f), 1);
    marrow_shape shape = shapes_prepare(*state, &mesh, 1000);
    int count = shape.volume.node_count;
    marrow_random random = {3};
    float *slowness = test_calloc((size_t)count, sizeof *slowness);
    for (int node = 0; node < count; node++)
        slowness[node] = marrow_random_range(&random, 0.2f, 5);
    marrow_search search;
    assert_int_equal(marrow_search_create(*state, &shape.volume, &search), MARROW_OK);
    for (int run = 0; run < 2; run++) {
        marrow_search_clear(&search);
        for (int seed = 0; seed < 3; seed++)
            marrow_search_seed(&search, marrow_random_index(&random, count), 0.1f * (float)seed);
        marrow_search_run(&search, run ? slowness : NULL, NULL);
        assert_shortest(&search, run ? slowness : NULL);
        assert_int_equal(marrow_search_sort(*state, &search), MARROW_OK);
        for (int i = 1; i < count; i++)
            assert_true(search.distances[search.reached[i]] >
                        search.distances[search.reached[i - 1]] - 1e-3f);
    }
    test_free(slowness);
}

static void seams_are_welded_and_parts_ranked(void **state)
{
    marrow_mesh mesh = {0};
    shapes_add_box(*state, &mesh, VEC3(5, 0, 0), VEC3(5.5f, 0.5f, 0.5f), 1);
    shapes_add_box(*state, &mesh, VEC3(0, 0, 0), VEC3(4, 1, 1), 1);
    marrow_shape shape = shapes_prepare(*state, &mesh, 1000);
    assert_int_equal(shape.point_count, 16);
    assert_int_equal(shape.part_count, 2);
    assert_int_equal(shape.point_parts[shape.point_of_vertex[0]], 1);
    assert_float_equal(box3_longest_side(shape.bounds), 1, 1e-5);
}

static void holes_flips_and_inner_surfaces_leave_the_inside_whole(void **state)
{
    marrow_mesh mesh = {0};
    shapes_add_box(*state, &mesh, VEC3(-1, 0, -1), VEC3(1, 8, 1), 5);
    shapes_add_box(*state, &mesh, VEC3(-0.5f, 3, -0.5f), VEC3(0.5f, 5, 0.5f), 2);
    marrow_mesh rough = shapes_roughen(*state, &mesh);
    assert_true(rough.triangle_count < mesh.triangle_count);
    marrow_shape shape = shapes_prepare(*state, &rough, 1000);
    for (int y = 1; y < 8; y++)
        assert_float_equal(depth_at(&shape, VEC3(0, (float)y, 0)), 1, 0.1);
    assert_float_equal(depth_at(&shape, VEC3(1.3f, 4, 0)), 0, 1e-6);
}

static void limbs_a_hair_apart_stay_apart(void **state)
{
    marrow_mesh mesh = {0};
    shapes_add_box(*state, &mesh, VEC3(-1, 0, -0.5f), VEC3(0.012f, 8, 0.5f), 2);
    shapes_add_box(*state, &mesh, VEC3(0.022f, 0, -0.5f), VEC3(1, 8, 0.5f), 2);
    shapes_add_box(*state, &mesh, VEC3(-1, 7.5f, -0.5f), VEC3(1, 9, 0.5f), 2);
    marrow_shape shape = shapes_prepare(*state, &mesh, 1000);
    assert_true(distance_through(*state, &shape, VEC3(-0.5f, 1, 0), VEC3(0.5f, 1, 0)) > 12);
}

static void floating_parts_and_thin_sheets_are_reached(void **state)
{
    marrow_mesh mesh = {0};
    shapes_add_box(*state, &mesh, VEC3(-1, 0, -1), VEC3(1, 4, 1), 2);
    shapes_add_box(*state, &mesh, VEC3(-0.5f, 5, -0.5f), VEC3(0.5f, 6, 0.5f), 2);
    shapes_add_box(*state, &mesh, VEC3(0.9f, 2.013f, -1), VEC3(5, 2.014f, 1), 2);
    marrow_shape shape = shapes_prepare(*state, &mesh, 1000);
    assert_float_equal(distance_through(*state, &shape, VEC3(0, 2, 0), VEC3(0, 5.5f, 0)), 3.5, 0.7);
    assert_float_equal(distance_through(*state, &shape, VEC3(0, 2, 0), VEC3(5, 2, 0)), 5, 0.3);
    assert_false(marrow_volume_contains(&shape.volume,
                                        similarity_apply(shape.from_world, VEC3(0, 4.5f, 0))));
}

static void a_held_prop_does_not_move_the_mirror_plane(void **state)
{
    marrow_mesh mesh = {0};
    shapes_add_box(*state, &mesh, VEC3(2, 0, -1), VEC3(4, 8, 1), 2);
    shapes_add_box(*state, &mesh, VEC3(4, 4, 0), VEC3(7, 4.1f, 0.1f), 1);
    marrow_shape shape = shapes_prepare(*state, &mesh, 1000);
    assert_float_equal(similarity_apply(shape.from_world, VEC3(3, 0, 0)).x, 0, 0.002);
    assert_true(shape.symmetry > 0.85f);
}

static void a_turned_animal_is_faced_forward(void **state)
{
    marrow_creature fox;
    assert_int_equal(marrow_creature_generate(*state, MARROW_CREATURE_FOX, 0, &fox), MARROW_OK);
    marrow_mesh *mesh = &fox.rig.mesh;
    quat turn = quat_from_turn(VEC3(0, 0.6f, 0));
    for (int v = 0; v < mesh->vertex_count; v++)
        mesh->positions[v] = quat_rotate(turn, mesh->positions[v]);
    marrow_shape shape;
    marrow_stance stance = {.file_forward = MARROW_AXIS_POSITIVE_Z};
    assert_int_equal(marrow_shape_prepare_surface(*state, mesh, stance, 2000, &shape, NULL),
                     MARROW_OK);
    assert_true(shape.mesh.triangle_count <= 2000);
    assert_true(quat_rotate(quat_multiply(shape.from_world.rotation, turn), VEC3(0, 0, 1)).z >
                0.999f);
}

static void a_cloud_gets_an_inside(void **state)
{
    vec3 points[4000];
    marrow_random random = {1};
    for (int i = 0; i < 4000; i++) {
        float y = marrow_random_range(&random, -1, 1),
              angle = marrow_random_range(&random, 0, 2 * MARROW_PI);
        points[i] = VEC3(sqrtf(1 - y * y) * cosf(angle), 3 * y, sqrtf(1 - y * y) * sinf(angle));
    }
    marrow_shape shape =
        shapes_prepare(*state, &(marrow_mesh){.vertex_count = 4000, .positions = points}, 50000);
    assert_float_equal(depth_at(&shape, VEC3(0, 0, 0)), 1, 0.2);
}

static void the_hierarchy_finds_the_closest_point(void **state)
{
    marrow_mesh mesh = {0};
    marrow_bvh bvh;
    shapes_add_box(*state, &mesh, VEC3(-1, -1, -1), VEC3(1, 1, 1), 6);
    assert_int_equal(marrow_bvh_build(*state, &mesh, NULL, &bvh), MARROW_OK);
    marrow_random random = {2};
    for (int i = 0; i < 300; i++) {
        vec3 point;
        for (int axis = 0; axis < 3; axis++)
            point.v[axis] = marrow_random_range(&random, -2, 2);
        float outside =
            vec3_distance(point, vec3_min(vec3_max(point, VEC3(-1, -1, -1)), VEC3(1, 1, 1)));
        float reach = float_max(fabsf(point.x), float_max(fabsf(point.y), fabsf(point.z)));
        assert_float_equal(marrow_bvh_closest(&bvh, point, 10, MARROW_ALL_PARTS).distance,
                           outside > 0 ? outside : 1 - reach, 1e-5);
        assert_float_equal(marrow_bvh_first_hit(&bvh, VEC3(0, 0, 0), point, MARROW_ALL_PARTS),
                           float_min(1 / reach, 1), 1e-5);
    }
}

static void add_chair(marrow_arena *arena, marrow_mesh *mesh, int cuts)
{
    shapes_add_box(arena, mesh, VEC3(0, 0, 0), VEC3(2, 1, 3), cuts);
    shapes_add_box(arena, mesh, VEC3(0, 1, 0), VEC3(1, 5, 1), cuts);
}

static void alignment_finds_unit_and_up_axis_and_refuses_another_shape(void **state)
{
    marrow_mesh source = {0}, target = {0}, other = {0};
    add_chair(*state, &source, 1);
    add_chair(*state, &target, 3);
    shapes_add_box(*state, &other, VEC3(0, 0, 0), VEC3(2, 5, 3), 1);
    similarity truth = {quat_from_turn(VEC3(MARROW_PI / 2, 0, 0)), 100, VEC3(30, -20, 7)};
    for (int v = 0; v < target.vertex_count; v++)
        target.positions[v] = similarity_apply(truth, target.positions[v]);
    marrow_alignment found;
    assert_int_equal(marrow_align(*state, &source, &target, &found), MARROW_OK);
    assert_true(found.misfit < 1e-4f);
    assert_true(vec3_distance(similarity_apply(found.placement, VEC3(1, 2, 3)),
                              similarity_apply(truth, VEC3(1, 2, 3))) < 0.1f);
    assert_int_equal(marrow_align(*state, &source, &other, &found), MARROW_OK);
    assert_true(found.misfit > MARROW_SAME_SHAPE_MISFIT);
}

static void a_mesh_without_a_surface_is_refused(void **state)
{
    vec3 points[3] = {VEC3(0, 0, 0), VEC3(1, 0, 0), VEC3(2, 0, 0)};
    uint32_t triangles[1][3] = {{0, 1, 2}};
    const marrow_mesh meshes[] = {{0}, {1, 0, points, NULL}, {3, 1, points, triangles}};
    for (int i = 0; i < 3; i++) {
        marrow_shape shape;
        marrow_stance stance = {.file_forward = MARROW_AXIS_POSITIVE_Z};
        assert_int_equal(
            marrow_shape_prepare_surface(*state, &meshes[i], stance, 100, &shape, NULL),
            MARROW_BAD_INPUT);
    }
}

static void samples_follow_area_and_not_triangles(void **state)
{
    enum {
        COUNT = 2000
    };
    marrow_mesh meshes[2] = {0};
    marrow_surface_point *samples[2];
    shapes_add_box(*state, &meshes[0], VEC3(0, 0, 0), VEC3(1, 1, 1), 1);
    shapes_add_box(*state, &meshes[0], VEC3(3, 0, 0), VEC3(4, 1, 4), 9);
    shapes_add_box(*state, &meshes[1], VEC3(3, 0, 0), VEC3(4, 1, 4), 2);
    shapes_add_box(*state, &meshes[1], VEC3(0, 0, 0), VEC3(1, 1, 1), 30);
    for (int m = 0; m < 2; m++)
        assert_int_equal(marrow_sample_surface(*state, &meshes[m], COUNT, &samples[m]), MARROW_OK);
    int on_cube = 0, on_top = 0, shared = 0;
    for (int i = 0; i < COUNT; i++) {
        on_cube += samples[0][i].position.x < 2;
        on_top += samples[0][i].position.y > 0.9999f;
        for (int other = 0; other < COUNT; other++)
            shared += vec3_distance(samples[0][i].position, samples[1][other].position) < 1e-4f;
    }
    assert_in_range(on_cube, COUNT * 6 / 24 - 30, COUNT * 6 / 24 + 30);
    assert_in_range(on_top, COUNT * 5 / 24 - 30, COUNT * 5 / 24 + 30);
    assert_in_range(shared, COUNT - 10, COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(seams_are_welded_and_parts_ranked),
        arena_test(holes_flips_and_inner_surfaces_leave_the_inside_whole),
        arena_test(limbs_a_hair_apart_stay_apart),
        arena_test(floating_parts_and_thin_sheets_are_reached),
        arena_test(searches_find_the_shortest_paths),
        arena_test(a_held_prop_does_not_move_the_mirror_plane),
        arena_test(a_turned_animal_is_faced_forward),
        arena_test(samples_follow_area_and_not_triangles),
        arena_test(a_cloud_gets_an_inside),
        arena_test(the_hierarchy_finds_the_closest_point),
        arena_test(alignment_finds_unit_and_up_axis_and_refuses_another_shape),
        arena_test(a_mesh_without_a_surface_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
