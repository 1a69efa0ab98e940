#include "details/details.h"

#include "details/draft.h"

marrow_status marrow_details_add(marrow_arena *arena, const marrow_shape *shape,
                                 marrow_detail_options options, marrow_skeleton *skeleton)
{
    (void)shape;
    marrow_draft draft;
    MARROW_TRY(marrow_draft_begin(arena, skeleton, &draft));
    for (int j = 1; j < skeleton->joint_count; j++) {
        marrow_role role = skeleton->labels[j].role;
        if (role == MARROW_ROLE_FINGER)
            draft.dropped[j] = !options.fingers && skeleton->plan == MARROW_BODY_BIPED;
        if (role == MARROW_ROLE_HAIR || role == MARROW_ROLE_SKIRT || role == MARROW_ROLE_CAPE)
            draft.dropped[j] = !options.springs;
    }
    return marrow_draft_commit(&draft, options.most_joints, skeleton);
}
