/* Deals a kernel's jobs to its work-items. */
#include "ocl/generator/forms.h"

#define USUAL_LANES 8
#define LARGEST_GROUP 4096
#define TURNS 3 /* of a group that walks over its jobs */

opc_ref opc_index_operation(opc_builder *b, opc_operation operation, opc_ref x, opc_ref y)
{
    opc_ref result = opc_operate(b, operation, (opc_ref[3]){x, y});
    return opc_is_operation(b, result, operation) && result > y && result > x
               ? opc_with_role(b, OPC_ROLE_INDEX, result)
               : result;
}

void opc_split_index(opc_builder *b, opc_ref index, const opc_shape *shape, const char *name,
                     opc_ref at[OPC_MAX_RANK])
{
    int outermost = 0;
    while (outermost < shape->rank && shape->dim[outermost] == 1)
        at[outermost++] = INT(0);
    for (int axis = shape->rank - 1; axis >= outermost; axis--) {
        char text[16];
        snprintf(text, sizeof text, "%.8s%c", name, '0' + axis);
        opc_ref size = axis > outermost ? opc_size(b, shape->dim[axis], "%ss", text) : 0;
        at[axis] = opc_let(b, text, size ? MODULO(index, size) : index);
        index = size ? OVER(index, size) : index;
    }
}

static opc_ref extent(opc_builder *b, int axis, int size)
{
    return CHOSE("local_size", "queried") && size > 1 ? QUERY(LOCAL_SIZE, axis) : INT(size);
}

static opc_ref global_id(opc_builder *b, int axis)
{
    opc_ref id = QUERY(GLOBAL_ID, axis);
    return CHOSEN("offset") ? OP(SUB, id, QUERY(GLOBAL_OFFSET, axis)) : id;
}

static opc_ref local_id(opc_builder *b, int axis, int size)
{
    if (size == 1)
        return INT(0);
    return CHOSE("ids", "global") ? MODULO(global_id(b, axis), extent(b, axis, size))
                                  : QUERY(LOCAL_ID, axis);
}

opc_ref opc_sharers(opc_builder *b)
{
    return extent(b, b->work.lane_axis, b->work.sharers);
}

opc_ref opc_group_size(opc_builder *b)
{
    const opc_work *w = &b->work;
    return OP(MUL, extent(b, w->lane_axis, w->lanes), extent(b, w->team_axis, w->teams));
}

opc_ref opc_place_in_group(opc_builder *b)
{
    const opc_work *w = &b->work;
    opc_ref row = TIMES(local_id(b, w->team_axis, w->teams), extent(b, w->lane_axis, w->lanes));
    return OP(ADD, row, local_id(b, w->lane_axis, w->lanes));
}

opc_ref opc_group_number(opc_builder *b)
{
    const opc_work *w = &b->work;
    opc_ref along = CHOSE("ids", "global")
                        ? OVER(global_id(b, w->lane_axis), extent(b, w->lane_axis, w->lanes))
                        : QUERY(GROUP_ID, w->lane_axis);
    return CHOSEN("grid")
               ? OP(ADD, TIMES(QUERY(GROUP_ID, w->grid_axis), QUERY(NUM_GROUPS, w->lane_axis)),
                    along)
               : along;
}

opc_ref opc_group_scratch(opc_builder *b)
{
    const size_t *global = b->function->global;
    int buffer = opc_add_extra_buffer(b, "scratch", OPC_S32,
                                      (int64_t)(global[0] * global[1] * global[2]), true);
    opc_ref all = opc_buffer_pointer(b, buffer, TYPE(INT));
    return opc_declare(b, "cells", OP(ADD, all, TIMES(opc_group_number(b), opc_group_size(b))));
}

static void shape_groups(opc_builder *b)
{
    opc_work *w = &b->work;
    const opc_limits *limits = b->limits;
    w->lane_axis = opc_chosen_number(b->choices, "axis", 0);
    w->team_axis = !w->lane_axis;
    w->grid_axis = 3 - w->lane_axis - w->team_axis;
    int64_t largest = opc_min((int64_t)limits->largest_group, LARGEST_GROUP);
    w->teams = (int)opc_min(opc_chosen_number(b->choices, "teams", 1),
                            opc_min(largest, (int64_t)limits->largest_range[w->team_axis]));
    w->lanes = CHOSE("lanes", "largest") ? LARGEST_GROUP
                                         : opc_chosen_number(b->choices, "lanes", USUAL_LANES);
    w->lanes = (int)opc_min(
        w->lanes, opc_min(largest / w->teams, (int64_t)limits->largest_range[w->lane_axis]));
    w->sharers = CHOSEN("sum") ? w->lanes : 1;
}

static void set_range(opc_builder *b, int64_t jobs, int at_once)
{
    const opc_work *w = &b->work;
    opc_function *kernel = b->function;
    int64_t groups = opc_ceil_div(jobs, (int64_t)at_once * (CHOSEN("walk") ? TURNS : 1));
    int64_t layers = opc_chosen_number(b->choices, "grid", 1);
    groups += CHOSEN("spare_groups") || CHOSEN("early_exit") ? 2 : 0;
    kernel->dimensions = 1 + (int)opc_max(w->lane_axis, opc_max(w->teams > 1 ? w->team_axis : 0,
                                                                layers > 1 ? w->grid_axis : 0));
    kernel->local[w->lane_axis] = (size_t)w->lanes;
    kernel->local[w->team_axis] = kernel->global[w->team_axis] = (size_t)w->teams;
    kernel->local[w->grid_axis] = 1;
    kernel->global[w->grid_axis] = (size_t)layers;
    kernel->global[w->lane_axis] =
        (size_t)(CHOSEN("groups") ? jobs : opc_ceil_div(groups, layers) * w->lanes);
    for (int axis = 0; axis < kernel->dimensions; axis++)
        kernel->offset[axis] = (size_t)opc_chosen_number(b->choices, "offset", 0);
    if (CHOSE("groups", "any"))
        memset(kernel->local, 0, sizeof kernel->local);
    kernel->requires_local_size = CHOSE("local_size", "required");
    kernel->sub_group_size = opc_chosen_number(b->choices, "sub_group_size", 0);
}

/* Gives the first job of the group's turn, in a loop over its turns if it has several. */
static opc_ref begin_turns(opc_builder *b, opc_ref count, opc_ref at_once)
{
    opc_ref group = opc_group_number(b);
    if (CHOSE("walk", "chunk"))
        group = TIMES(group, INT(TURNS));
    opc_ref first = TIMES(group, at_once);
    if (CHOSEN("early_exit"))
        opc_jump_if(b, OP(GE, first, count), OPC_NODE_RETURN, 0);
    opc_stage_input(b);
    if (CHOSE("walk", "chunk"))
        return TIMES(OP(ADD, group, opc_begin_count(b, "turn", INT(0), INT(TURNS), INT(1), true)),
                     at_once);
    if (!CHOSEN("walk"))
        return first;
    opc_ref groups = OP(MUL, QUERY(NUM_GROUPS, b->work.lane_axis),
                        INT(opc_chosen_number(b->choices, "grid", 1)));
    return opc_begin_count(b, "first", first, count, TIMES(groups, at_once), true);
}

/* A work-item without a job must stay for the barriers, unless its whole group has none. */
static opc_ref guard(opc_builder *b, opc_ref job, opc_ref count, bool uniform)
{
    bool stays = b->cursor[b->depth - 1].together && !uniform;
    opc_ref is_live = OP(LT, job, count);
    if (stays || CHOSE("guard", "clamp") || CHOSE("guard", "select")) {
        b->work.is_live = is_live;
        return opc_let(b, "kept",
                       CHOSE("guard", "select") ? OP(CHOOSE, is_live, job, INT(0))
                                                : OP(MIN, job, OP(SUB, count, INT(1))));
    }
    if (CHOSEN("guard") || CHOSEN("walk"))
        opc_begin_if(b, is_live, true);
    else
        opc_jump_if(b, OP(GE, job, count), OPC_NODE_RETURN, 0);
    return job;
}

void opc_begin_jobs(opc_builder *b, const opc_shape *shape, opc_ref at[OPC_MAX_RANK])
{
    opc_work *w = &b->work;
    shape_groups(b);
    int at_once = w->lanes * w->teams / w->sharers;
    set_range(b, opc_elements(shape), at_once);
    b->cursor[0].together = opc_choices_need(b->choices).together;
    opc_ref count = opc_size(b, opc_elements(shape), "jobs"), own;
    w->is_live = INT(1);
    w->lane = opc_let(b, "lane", local_id(b, w->lane_axis, w->sharers));
    if (w->sharers > 1) {
        own = opc_let(b, "team", local_id(b, w->team_axis, w->teams));
        w->first_slot = TIMES(own, opc_sharers(b));
    } else {
        w->first_slot = own = opc_place_in_group(b);
    }
    opc_ref first = begin_turns(
        b, count, w->sharers > 1 ? extent(b, w->team_axis, w->teams) : opc_group_size(b));
    bool is_plain = at_once == w->lanes && w->teams == 1 && !CHOSEN("grid") && !CHOSEN("walk") &&
                    !CHOSEN("ids");
    opc_ref job = opc_let(b, "job", is_plain ? global_id(b, w->lane_axis) : OP(ADD, first, own));
    bool has_spares = CHOSEN("spare_groups") || CHOSEN("grid");
    if (at_once > 1
            ? !CHOSEN("groups")
            : CHOSE("walk", "chunk") || (has_spares && !CHOSEN("early_exit") && !CHOSEN("walk")))
        job = guard(b, job, count, at_once == 1);
    opc_split_index(b, job, shape, "i", at);
    w->job = job;
    w->shape = *shape;
    memcpy(w->at, at, (size_t)shape->rank * sizeof *at);
}

opc_ref opc_begin_share(opc_builder *b, const char *name, opc_ref count)
{
    opc_ref lane = b->work.lane, sharers = opc_sharers(b);
    if (CHOSE("split", "padded")) {
        opc_ref k = opc_let(
            b, name, OP(ADD, opc_begin_count(b, "base", INT(0), count, sharers, true), lane));
        opc_begin_if(b, OP(LT, k, count), false);
        return k;
    }
    if (!CHOSE("split", "blocks"))
        return opc_begin_count(b, name, lane, count, sharers, b->work.sharers == 1);
    opc_ref part = opc_let(b, "part", OVER(OP(ADD, count, OP(SUB, sharers, INT(1))), sharers));
    opc_ref first = opc_let(b, "from", TIMES(lane, part));
    return opc_begin_count(b, name, first, OP(MIN, OP(ADD, first, part), count), INT(1), false);
}

void opc_end_share(opc_builder *b)
{
    if (CHOSE("split", "padded"))
        opc_end(b);
    opc_end(b);
}
