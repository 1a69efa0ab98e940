/* The documented limits. Past one, a call fails at once with MARROW_OVER_LIMIT and names it. */
#ifndef MARROW_CORE_BOUNDS_H
#define MARROW_CORE_BOUNDS_H

#define MARROW_MAX_ASSET_BYTES (2ULL << 30)
#define MARROW_MAX_TRIANGLES 20000000 /* After instancing. */
#define MARROW_MAX_VERTICES (3 * MARROW_MAX_TRIANGLES)
#define MARROW_MAX_JOINTS 1024
#define MARROW_MAX_NESTING 256
#define MARROW_MAX_FRAMES 10000
#define MARROW_MAX_INFLUENCES 8
#define MARROW_MAX_CANDIDATES 64
#define MARROW_MAX_THREADS 256

#endif
