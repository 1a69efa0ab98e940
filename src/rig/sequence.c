#include "rig/sequence.h"

#include "core/bounds.h"

#define FARTHEST 1e15f

marrow_status marrow_sequence_check_size(uint64_t vertex_count, uint64_t frame_count,
                                         marrow_error *error)
{
    if (!vertex_count || !frame_count)
        return marrow_fail(error, MARROW_BAD_INPUT, "it has no %s; export it again",
                           frame_count ? "vertices" : "frames");
    if (frame_count > MARROW_MAX_FRAMES)
        return marrow_fail(error, MARROW_OVER_LIMIT,
                           "it has %llu frames, and the limit is %d; export a part of them",
                           (unsigned long long)frame_count, MARROW_MAX_FRAMES);
    if (vertex_count > MARROW_MAX_ASSET_BYTES / sizeof(vec3) / frame_count)
        return marrow_fail(error, MARROW_OVER_LIMIT,
                           "%llu frames of %llu vertices pass the limit of 2 GiB; export fewer",
                           (unsigned long long)frame_count, (unsigned long long)vertex_count);
    return MARROW_OK;
}

marrow_status marrow_sequence_allocate(marrow_arena *arena, uint64_t vertex_count,
                                       uint64_t frame_count, marrow_sequence *sequence,
                                       marrow_error *error)
{
    MARROW_TRY(marrow_sequence_check_size(vertex_count, frame_count, error));
    *sequence = (marrow_sequence){
        .name = "", .vertex_count = (int)vertex_count, .frame_count = (int)frame_count};
    MARROW_ALLOCATE(arena, sequence->positions, vertex_count * frame_count);
    return MARROW_OK;
}

marrow_status marrow_sequence_check(const marrow_sequence *sequence, marrow_error *error)
{
    for (int frame = 0; frame < sequence->frame_count; frame++) {
        const vec3 *positions = marrow_sequence_frame(sequence, frame);
        for (int v = 0; v < sequence->vertex_count; v++) {
            if (!(vec3_dot(positions[v], positions[v]) < FARTHEST * FARTHEST))
                return marrow_fail(error, MARROW_BAD_INPUT,
                                   "vertex %d of frame %d is NaN or out of all range; bake or "
                                   "export it again",
                                   v, frame);
        }
    }
    return MARROW_OK;
}
