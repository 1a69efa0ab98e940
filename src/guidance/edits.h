/* The steps of the editor, and what they share. Points are in shape space. */
#ifndef MARROW_GUIDANCE_EDITS_H
#define MARROW_GUIDANCE_EDITS_H

#include "guidance/editor.h"

marrow_status marrow_editor_remove(marrow_editor *editor, const marrow_hint *hint);
marrow_status marrow_editor_add(marrow_editor *editor, const marrow_hint *hint);

/* Gives the skeleton the joint that a pin asks for, if it lacks it. */
marrow_status marrow_editor_supply(marrow_editor *editor, const marrow_hint *pin);

/* Moves each joint that has a pin, and those around it. */
marrow_status marrow_editor_move(marrow_editor *editor);

static inline vec3 marrow_editor_point(const marrow_editor *editor, vec3 input)
{
    return similarity_apply(editor->shape->from_world, input);
}

/* A point as JSON, in the input's coordinates and with decimal points in any locale. */
marrow_status marrow_editor_spell_point(const marrow_editor *editor, vec3 point, float precision,
                                        const char **text);

/* Whether what is done at `point` is done at its mirror image too. */
bool marrow_editor_mirrors(const marrow_editor *editor, marrow_mirroring mirroring, vec3 point);

/* The joint that a new part of this kind hangs from, if it starts at `point`. */
int marrow_editor_host(const marrow_skeleton *skeleton, marrow_joint_label label, vec3 point);

/* The first role of the trunk, an arm or a leg for any role of these; else the role itself. */
marrow_role marrow_role_family(marrow_role role);

/* Adds a chain at the end of the skeleton, as marrow_draft_add_chain does. It has the roles in
 * `roles`, or that of `label` throughout if this is NULL. */
marrow_status marrow_editor_append(marrow_editor *editor, int parent, marrow_joint_label label,
                                   const marrow_role *roles, const vec3 *points, int count);

#endif
