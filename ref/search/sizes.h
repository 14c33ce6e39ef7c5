/*
 * Which of a case's sizes can change, and which must change together. No op says so: it is found by
 * trying changes against the op's shape rule. In "src=4x64 weights=64x64" of a matrix product, the
 * groups are the 4, the two inner 64s, and the last 64.
 */
#ifndef OPC_SIZES_H
#define OPC_SIZES_H

#include "ref/core/case.h"

#define OPC_MAX_SIZES 64

/* A bit for each of a case's sizes. Its value is their greatest common divisor. */
typedef uint64_t opc_size_group;

typedef struct {
    int count, groups;
    size_t offset[OPC_MAX_SIZES]; /* of each size's int64_t, in an opc_case of these ranks */
    opc_size_group group[OPC_MAX_SIZES];
    /*
     * For each size, the first of those that it must equal, which may be itself. It is -1 for one
     * that stays as it is, such as a 1 that is broadcast.
     */
    int equals[OPC_MAX_SIZES];
} opc_sizes;

/* The shapes that a key holds, of sizes or of spatial values. Returns their number. */
int opc_key_shapes(opc_case *c, const opc_key *key, opc_shape **first);

static inline bool opc_key_has_sizes(const opc_key *key)
{
    return key->kind == OPC_KEY_SHAPE || key->kind == OPC_KEY_SHAPES;
}

/* `counts` has a bit for each key, in canonical order, whose integer counts as a size too. */
void opc_sizes_find(const opc_case *c, uint64_t counts, opc_sizes *sizes);

/* Whether `c`, which has the example's ranks, keeps `equals`. */
bool opc_sizes_match(const opc_sizes *sizes, const opc_case *example, const opc_case *c);

int64_t opc_group_value(const opc_sizes *sizes, opc_size_group group, const opc_case *c);

/* Keeps the ratios among the group's sizes. */
void opc_group_set(const opc_sizes *sizes, opc_size_group group, int64_t value, opc_case *c);

/*
 * The values to try in turn where a rule or a constraint may refuse `target`, going in `direction`,
 * which is 1 or -1. Step 0 is the target. The steps below OPC_ROUNDINGS round it to multiples of
 * powers of two, and the others count on from it. A step with nothing new to offer gives 0.
 */
enum { OPC_ROUNDINGS = 13, OPC_NEARBY = OPC_ROUNDINGS + 128 };
int64_t opc_nearby(int64_t target, int direction, int step);

/* Reads the case that a changed copy's keys spell. `c` may be `keys`. */
opc_status opc_case_from_keys(const opc_case *keys, opc_case *c);

#endif
