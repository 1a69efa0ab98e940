/* On a dense mesh the skin network runs at a few sites, whose corrections spread to the rest. */
#ifndef MARROW_SKIN_NET_SITES_H
#define MARROW_SKIN_NET_SITES_H

#include "skin/net_features.h"

typedef struct marrow_sites {
    int count;
    int *vertices;  /* Per site. */
    int *of_vertex; /* The site that stands for each: near it along the surface. */
    int *starts;    /* Vertex v has neighbours[starts[v]..starts[v + 1]). */
    int *neighbours;
} marrow_sites;

/* Every vertex is a site where the mesh is coarse. */
marrow_status marrow_sites_choose(marrow_arena *arena, const marrow_skin_survey *survey,
                                  marrow_sites *sites);

/* Adds to the survey's heat what takes it to `weights` at the sites, smoothly between them. */
marrow_status marrow_sites_correct(marrow_context *context, marrow_arena *arena,
                                   const marrow_sites *sites, const marrow_skin_features *features,
                                   const float *weights, marrow_skin_survey *survey);

#endif
