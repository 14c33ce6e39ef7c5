/* The ways in which work-items put their partial results together. */
#include "ocl/generator/forms.h"

typedef struct {
    opc_operation operation;
    opc_ref x, identity; /* x is a variable */
    opc_ref lane, lanes, slots;
} team;

static opc_ref slot(opc_builder *b, const team *t, opc_ref lane)
{
    return AT(t->slots, OP(ADD, b->work.first_slot, lane));
}

static void fold_into(opc_builder *b, const team *t, opc_ref place, opc_ref x)
{
    SET(place, opc_fold_step(b, t->operation, place, x));
}

static void publish(opc_builder *b, const team *t)
{
    SET(slot(b, t, t->lane), t->x);
    opc_barrier(b, OPC_LOCAL_FENCE);
}

/* Ends an `if`, and then a turn of the loop around it. */
static void end_round(opc_builder *b)
{
    opc_end(b);
    opc_barrier(b, OPC_LOCAL_FENCE);
    opc_end(b);
}

static opc_ref begin_doubling(opc_builder *b, const team *t)
{
    opc_ref s = NEW_INT("s");
    opc_begin_loop(b, s, INT(1), OP(LT, s, t->lanes),
                   opc_pick(b, 2) ? OP(MUL, s, INT(2)) : OP(SHL, s, INT(1)), true);
    return s;
}

static opc_ref in_tree(opc_builder *b, const team *t)
{
    int lanes = b->work.sharers, half = 1;
    while (2 * half < lanes)
        half *= 2;
    publish(b, t);
    opc_ref s = CHOSE("sum", "tree_halving") ? NEW_INT("s") : 0, takes;
    if (s) {
        opc_begin_loop(b, s, INT(half), OP(GT, s, INT(0)),
                       opc_pick(b, 2) ? OP(DIV, s, INT(2)) : OP(SHR, s, INT(1)), true);
        takes = OP(LT, t->lane, s);
    } else {
        s = begin_doubling(b, t);
        takes = OP(EQ, MODULO(t->lane, OP(MUL, s, INT(2))), INT(0));
    }
    opc_ref other = OP(ADD, t->lane, s);
    opc_begin_if(b, lanes == 2 * half ? takes : OP(BOTH, takes, OP(LT, other, t->lanes)), false);
    fold_into(b, t, slot(b, t, t->lane), slot(b, t, other));
    end_round(b);
    return slot(b, t, INT(0));
}

/* Unless the lanes are a power of two, only the first gets everything. */
static opc_ref in_butterfly(opc_builder *b, const team *t)
{
    opc_ref other = OP(XOR, t->lane, begin_doubling(b, t));
    publish(b, t);
    opc_begin_if(b, OP(LT, other, t->lanes), false);
    fold_into(b, t, t->x, slot(b, t, other));
    end_round(b);
    publish(b, t);
    return slot(b, t, INT(0));
}

static opc_ref by_scan(opc_builder *b, const team *t)
{
    publish(b, t);
    opc_ref s = begin_doubling(b, t);
    opc_ref before = opc_declare(
        b, "before", OP(CHOOSE, OP(GE, t->lane, s), slot(b, t, OP(SUB, t->lane, s)), t->identity));
    opc_barrier(b, OPC_LOCAL_FENCE);
    fold_into(b, t, t->x, before);
    publish(b, t);
    opc_end(b);
    return slot(b, t, OP(SUB, t->lanes, INT(1)));
}

static void set_by_first(opc_builder *b, const team *t, opc_ref place, opc_ref x, int fence)
{
    opc_begin_if(b, OP(EQ, t->lane, INT(0)), false);
    SET(place, x);
    opc_end(b);
    opc_barrier(b, fence);
}

static opc_ref by_relay(opc_builder *b, const team *t)
{
    set_by_first(b, t, slot(b, t, INT(0)), t->x, OPC_LOCAL_FENCE);
    opc_begin_if(b, OP(EQ, t->lane, opc_begin_count(b, "turn", INT(1), t->lanes, INT(1), true)),
                 false);
    fold_into(b, t, slot(b, t, INT(0)), t->x);
    end_round(b);
    return slot(b, t, INT(0));
}

static opc_ref fold_slots(opc_builder *b, const team *t, opc_ref count)
{
    opc_ref all = opc_declare(b, "total", t->identity);
    fold_into(b, t, all, slot(b, t, opc_begin_count(b, "i", INT(0), count, INT(1), true)));
    opc_end(b);
    return all;
}

static opc_ref by_gathering(opc_builder *b, const team *t)
{
    publish(b, t);
    if (CHOSE("sum", "gather"))
        return fold_slots(b, t, t->lanes);
    opc_begin_if(b, OP(EQ, t->lane, INT(0)), false);
    opc_ref all = fold_slots(b, t, t->lanes);
    SET(slot(b, t, INT(0)), all);
    opc_end(b);
    opc_barrier(b, OPC_LOCAL_FENCE);
    return slot(b, t, INT(0));
}

static opc_ref atomically(opc_builder *b, const team *t)
{
    bool global = CHOSE("sum", "global_atomic");
    int fence = global ? OPC_GLOBAL_FENCE : OPC_LOCAL_FENCE;
    opc_ctype type = NODE(t->x)->type;
    opc_ref cells = global ? opc_group_scratch(b)
                           : opc_local_array(b, "cells", TYPE(INT), b->work.lanes * b->work.teams);
    opc_ref cell = AT(cells, b->work.first_slot), at = OP(ADD, cells, b->work.first_slot);
    set_by_first(b, t, cell, AS(INT, t->identity), fence);
    if (type.scalar == OPC_C_INT && t->operation != OPC_FN_MUL) {
        PUT(EFFECT, 0,
            t->operation == OPC_FN_MIN   ? OP(ATOMIC_MIN, at, t->x)
            : t->operation == OPC_FN_MAX ? OP(ATOMIC_MAX, at, t->x)
            : opc_pick(b, 3)             ? OP(ATOMIC_ADD, at, t->x)
                                         : OP(ATOMIC_SUB, at, OP(NEGATE, t->x)));
    } else {
        opc_ref seen = opc_declare(b, "seen", AS(INT, t->identity)),
                guess = opc_declare_unset(b, "guess", TYPE(INT), 0);
        opc_begin_do(b, OP(NE, seen, guess));
        SET(guess, seen);
        SET(seen, OP(ATOMIC_CMPXCHG, at, guess,
                     AS(INT, opc_fold_step(b, t->operation, OP_TO(type, AS, guess), t->x))));
        opc_end(b);
    }
    opc_barrier(b, fence);
    opc_ref all = opc_declare(b, "total", OP_TO(type, AS, cell));
    if (global)
        opc_barrier(b, fence);
    return all;
}

/* The built-in reduction that follows `add` in the list of operations. */
static opc_ref reduce(opc_builder *b, const team *t, opc_operation add)
{
    return opc_operate(b, add + (t->operation == OPC_FN_ADD ? 0 : 1 + t->operation - OPC_FN_MIN),
                       (opc_ref[3]){t->x});
}

static opc_ref in_sub_group(opc_builder *b, const team *t)
{
    opc_ref size = SUB_GROUP_QUERY(SUB_GROUP_SIZE);
    if (CHOSE("sum", "sub_group_scan") && t->operation == OPC_FN_ADD)
        return OP(SUB_GROUP_BROADCAST, opc_declare(b, "scanned", OP(SUB_GROUP_SCAN, t->x)),
                  CAST(UINT, OP(SUB, size, INT(1))));
    if (CHOSE("sum", "sub_group_reduce") && t->operation != OPC_FN_MUL)
        return reduce(b, t, OPC_FN_SUB_GROUP_ADD);
    opc_ref all = opc_declare(b, "part", t->identity),
            i = opc_begin_count(b, "i", INT(0), size, INT(1), false);
    opc_ref other = CAST(UINT, MODULO(OP(ADD, SUB_GROUP_QUERY(SUB_GROUP_LOCAL_ID), i), size));
    opc_ref taken = CHOSE("sum", "sub_group_shuffle") ? OP(SUB_GROUP_SHUFFLE, t->x, other)
                    : CHOSE("sum", "sub_group_intel")
                        ? OP(INTEL_SHUFFLE, t->x, other)
                        : OP(SUB_GROUP_BROADCAST, t->x, CAST(UINT, i));
    fold_into(b, t, all, opc_declare(b, "taken", taken));
    opc_end(b);
    return all;
}

/* It assumes nothing of the sub-groups' sizes, or of which work-items they hold. */
static opc_ref in_sub_groups(opc_builder *b, const team *t)
{
    opc_ref part = in_sub_group(b, t);
    SET(t->x, part);
    opc_begin_if(b, OP(EQ, SUB_GROUP_QUERY(SUB_GROUP_LOCAL_ID), INT(0)), false);
    SET(slot(b, t, SUB_GROUP_QUERY(SUB_GROUP_ID)), t->x);
    opc_end(b);
    opc_barrier(b, OPC_LOCAL_FENCE);
    return fold_slots(b, t, SUB_GROUP_QUERY(NUM_SUB_GROUPS));
}

static opc_ref in_work_group(opc_builder *b, const team *t)
{
    if (t->operation == OPC_FN_MUL)
        return in_tree(b, t);
    if (CHOSE("sum", "work_group_reduce") || t->operation != OPC_FN_ADD)
        return reduce(b, t, OPC_FN_WORK_GROUP_ADD);
    return OP(WORK_GROUP_BROADCAST, opc_declare(b, "scanned", OP(WORK_GROUP_SCAN, t->x)),
              OP(SUB, t->lanes, INT(1)));
}

opc_ref opc_combine(opc_builder *b, opc_operation operation, opc_ref x)
{
    static const struct {
        const char *start;
        opc_ref (*combine)(opc_builder *b, const team *t);
    } ways[] = {{"tree", in_tree},
                {"butterfly", in_butterfly},
                {"scan", by_scan},
                {"relay", by_relay},
                {"gather", by_gathering},
                {"leader", by_gathering},
                {"local", atomically},
                {"global", atomically},
                {"sub_group", in_sub_groups},
                {"work_group", in_work_group}};
    opc_ctype type = NODE(x)->type;
    team t = {operation,
              x,
              opc_fold_identity(b, operation, type),
              b->work.lane,
              opc_sharers(b),
              opc_local_array(b, "slots", type, b->work.lanes * b->work.teams)};
    int way = 0;
    while (way + 1 < OPC_COUNT(ways) && !opc_chose_kind(b->choices, "sum", ways[way].start))
        way++;
    opc_ref all = ways[way].combine(b, &t);
    if (!CHOSEN("walk"))
        return all;
    SET(x, all);
    opc_barrier(b, OPC_LOCAL_FENCE); /* the next turn uses the slots again */
    return x;
}
