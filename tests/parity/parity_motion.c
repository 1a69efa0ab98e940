#include "parity.h"

#include "motion/diffusion/network.h"

#include <string.h>

marrow_status parity_run(parity_case *test, marrow_nn *nn, marrow_error *error)
{
    static marrow_patches patches;
    static marrow_motion_network network;
    static marrow_window window = {.motion = MARROW_MOTION_RUN, .is_cycle = true};
    vec3 points[MARROW_PATCHED_POINTS];
    memcpy(patches.shapes, parity_floats(test, "shapes"), sizeof patches.shapes);
    memcpy(patches.points, parity_floats(test, "rest"), sizeof patches.points);
    memcpy(network.traits.rows, parity_floats(test, "traits"), sizeof network.traits.rows);
    memcpy(network.traits.partners, parity_ints(test, "partners"), sizeof network.traits.partners);
    memcpy(window.poses, parity_floats(test, "moves"), sizeof window.poses);
    for (int step = 0; step < MARROW_WINDOW; step++)
        window.is_given[step] = parity_ints(test, "given")[step];
    network.nn = nn;
    network.patches = &patches;
    MARROW_TRY(marrow_motion_network_start(&network, error));
    MARROW_TRY(
        marrow_motion_network_sample(&network, parity_floats(test, "noise"), &window, error));
    marrow_motion_network_deform(&network, &window.poses[5], points);
    parity_output(test, "weights", (const float *)network.weights,
                  MARROW_PATCHED_POINTS * MARROW_PATCHES);
    parity_output(test, "moves", (const float *)window.poses, MARROW_WINDOW * MARROW_PATCHES * 6);
    parity_output(test, "points", (const float *)points, 3 * MARROW_PATCHED_POINTS);
    return MARROW_OK;
}
