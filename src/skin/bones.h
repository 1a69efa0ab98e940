/* The line segments through which a skeleton's joints move a shape. */
#ifndef MARROW_SKIN_BONES_H
#define MARROW_SKIN_BONES_H

#include "shape/shape.h"

typedef struct marrow_bone {
    vec3 head, tail;
} marrow_bone;

/* A joint has one bone to each child, and a leaf one that runs on into the part beyond it. */
typedef struct marrow_bones {
    int joint_count;
    int *starts; /* Joint j has bones[starts[j]..starts[j + 1]): none if it is to get no weight. */
    marrow_bone *bones;
} marrow_bones;

/* `skeleton` is in shape space. Tips, leaves named "..._end" and a root on the floor get no bones.
 */
marrow_status marrow_bones_find(marrow_arena *arena, const marrow_shape *shape,
                                const marrow_skeleton *skeleton, marrow_bones *bones);

/* The nearest point on the bones of a joint that has some. */
vec3 marrow_bones_closest(const marrow_bones *bones, int joint, vec3 point);

#endif
