/*
 * What the generators in conformance/ops/ work with.
 *
 * A random case for a variant starts as that variant's example. Each move then draws new values for
 * a few keys, and is undone if the variant no longer takes the case. So a generator knows nothing
 * of any variant, and a new variant is reached as soon as it is in the table.
 *
 * C leaves the order of operands and arguments open: never put two draws in one expression.
 */
#ifndef OPC_DRAFT_H
#define OPC_DRAFT_H

#include "conformance/cases/level.h"
#include "ref/core/random.h"

typedef void (*opc_move)(opc_draft *d);

/* An op's part. Lists end in a row of zeros. */
typedef struct {
    int min_rank, max_rank; /* of the output */
    /* Sets the op's keys so that the output has this shape, and keeps what it can of the rest. */
    void (*resize)(opc_draft *d, const opc_shape *dst);
    const opc_move *moves; /* each keeps the output's shape, or updates dst.shape */
    /* Replaces a fill that would make the case weak, and gives the usual size of a result. */
    double (*result_size)(opc_draft *d);
    const opc_edge_class *classes[3];
    /* The names of shared classes that none of its cases can be in, ended by NULL; or NULL. */
    const char *const *without;
    /* Optional. Writes the keys that follow from what the moves have set. */
    opc_move finish;
    /* Only for an op with tile axes that are not its output's. Both give 0 for any other axis. */
    int64_t (*extent)(const opc_case *c, opc_tile_axis axis);
    bool (*set_extent)(opc_draft *d, opc_tile_axis axis, int64_t extent);
} opc_case_generator;

#define OPC_OP(name) extern const opc_case_generator opc_##name##_case_generator;
#include "ref/core/op_list.h"
#undef OPC_OP

extern const opc_case_generator *const opc_case_generators[OPC_OPS];

struct opc_draft {
    opc_case c; /* moves change its keys; the derived fields may lag behind, except dst.shape */
    const opc_op *op;
    opc_level level;

    /* What a class asks of the post-ops, which are chosen last. */
    int steps;        /* how many to draw; OPC_NO_STEPS forbids even those that fit the range */
    const char *step; /* the name of one that must be there, or NULL */

    opc_tile tile; /* for the tile classes: the axis, and the extent to give it */
    int sample;    /* for the sampled cases: which of a variant's this is */

    uint64_t seed, stream, position;
    opc_random_block block;

    opc_level_visitor visit;
    void *context;
    opc_status status; /* once it is not OPC_OK, nothing more is emitted */
};

#define OPC_NO_STEPS (-1)

/* Starts the draws that belong to a name and a number, whatever was drawn before. */
void opc_draft_start(opc_draft *d, const char *name, const char *part, int64_t number);

int64_t opc_draw(opc_draft *d, int64_t min, int64_t max);

static inline bool opc_one_in(opc_draft *d, int64_t odds)
{
    return opc_draw(d, 1, odds) == 1;
}

/* One of the whole numbers listed. */
#define OPC_PICK(d, ...) \
    ((const int64_t[]){__VA_ARGS__}[opc_draw(d, 0, OPC_COUNT(((int64_t[]){__VA_ARGS__})) - 1)])

/* A small shape of this rank. */
opc_shape opc_draw_shape(opc_draft *d, int rank);

void opc_draft_resize(opc_draft *d, const opc_shape *dst);

/* A move that gives the output this rank. Halos, which depend on the rank, are dropped. */
void opc_draft_set_rank(opc_draft *d, int rank);

/* The size that three in four of an input's values stay within. */
double opc_input_size(opc_draft *d, int input);

/* The result_size of an op whose results are like its first input's values. */
double opc_source_size(opc_draft *d);

/*
 * Makes d->c a random case that the variant takes and, unless they are NULL, that `steer` has
 * changed and `holds` accepts. False if a few tries find none.
 */
bool opc_draft_random(opc_draft *d, const opc_variant *variant, opc_move steer,
                      bool (*holds)(const opc_case *c));

/* Passes on d->c. */
void opc_emit_draft(opc_draft *d, opc_sample sample);

/* Passes on a case of the draft's op with these keys. Unless they give a seed, one is drawn. */
void opc_emit(opc_draft *d, const char *keys, ...) OPC_PRINTF(2, 3);

/* The classes of every op, in classes.c. */
extern const opc_edge_class opc_common_classes[];

/* Whether the op has this class, of its own tables or the common one. */
bool opc_has_class(const opc_op *op, const opc_edge_class *edge);

/* For an op's own table, since each op has its own way of getting there. */
bool opc_is_huge(const opc_case *c);
bool opc_has_long_loop(const opc_case *c);

#define OPC_HUGE_CLASS(generator)                                                                 \
    {                                                                                             \
        "huge", "A buffer of more than 2^31 elements", OPC_FULL, opc_is_huge, .list = (generator) \
    }
#define OPC_LONG_LOOP_CLASS(generator)                                                       \
    {                                                                                        \
        "long_loop", "One output sums more than 65,535 terms", OPC_SMOKE, opc_has_long_loop, \
            .list = (generator)                                                              \
    }

#endif
