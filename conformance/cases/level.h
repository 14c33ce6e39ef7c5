/* Which cases a level holds: each op's edge classes and seeded random cases. */
#ifndef OPC_LEVEL_H
#define OPC_LEVEL_H

#include "conformance/plan/kernel.h"

typedef enum { OPC_SMOKE, OPC_STANDARD, OPC_FULL, OPC_LEVELS } opc_level;

extern const char *const opc_level_names[OPC_LEVELS];

/* Every case runs generic on each variant that takes it. A sampled one also runs specialised. */
typedef struct {
    const opc_variant *variant; /* NULL if the case is not sampled */
    unsigned builds;            /* a bit for each build after `specialised` that it also gets */
    char kernel[OPC_MAX_KERNEL_LINE +
                1]; /* unless it is empty, the only kernel to run the case on */
} opc_sample;

/* Any status but OPC_OK stops the level, which returns it. A case may come more than once. */
typedef opc_status (*opc_level_visitor)(void *context, const opc_case *c, opc_sample sample);

/* The same cases in the same order on every host. A level holds all cases of those below it. */
opc_status opc_level_cases(opc_level level, uint64_t seed, opc_level_visitor visit, void *context);

/* The same, but it may leave out ops that have no bit in `ops`, unless that is 0. */
opc_status opc_level_cases_of(unsigned ops, opc_level level, uint64_t seed, opc_level_visitor visit,
                              void *context);

/* `count` random cases of all ops, a few of them sampled: one round of a soak. */
opc_status opc_soak_cases(uint64_t seed, int count, opc_level_visitor visit, void *context);

#define OPC_MAX_CLASSES 64

typedef struct opc_draft opc_draft;

typedef struct {
    const char *name, *summary;
    opc_level level;                  /* the first that holds cases of the class */
    bool (*holds)(const opc_case *c); /* for any case of the op, from any source */
    /* A class has one generator or both. See draft.h. */
    void (*steer)(opc_draft *d); /* moves a random case into the class, for each variant */
    void (*list)(opc_draft *d);  /* emits cases of its own choice */
} opc_edge_class;

/* Fills in the op's classes, and returns their number. */
int opc_edge_classes(const opc_op *op, const opc_edge_class *classes[OPC_MAX_CLASSES]);

#endif
