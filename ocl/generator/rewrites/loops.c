/* Other ways to write a loop. */
#include "ocl/generator/rewrites/rewrites.h"

/* for (int k = first; k < limit; k += step) body */
typedef struct {
    opc_ref k, first, limit, step, body;
} counted;

static counted parts_of(opc_builder *b, opc_ref loop)
{
    opc_ref start = CHILD(CHILD(loop, 0), 0), next = CHILD(CHILD(CHILD(loop, 2), 0), 1);
    return (counted){opc_use_variable(b, (int)NODE(start)->value), NODE(start)->child,
                     CHILD(CHILD(loop, 1), 1), CHILD(next, 1), CHILD(loop, 3)};
}

bool opc_is_loop(const opc_builder *b, opc_ref node)
{
    return NODE(node)->kind == OPC_NODE_FOR || NODE(node)->kind == OPC_NODE_DO;
}

bool opc_is_counted(const opc_builder *b, opc_ref node)
{
    return NODE(node)->kind == OPC_NODE_FOR && NODE(node)->role == OPC_ROLE_COUNTED;
}

bool opc_is_own_loop(const opc_builder *b, opc_ref node)
{
    return opc_is_counted(b, node) && !opc_has_collective(b, node);
}

static opc_ref after(opc_builder *b, const counted *l, opc_ref from, opc_ref turns)
{
    return OP(ADD, from, OP(MUL, turns, l->step));
}

/* Puts a copy of the body, which takes this value of the counter. */
static void put_turn(opc_builder *b, const counted *l, opc_ref k)
{
    opc_append(b, opc_tree_copy(b->tree, l->body, (int)NODE(l->k)->value,
                                NODE(k)->kind <= OPC_NODE_VARIABLE ? k : opc_declare(b, "k", k)));
}

static void put_turns(opc_builder *b, const counted *l, opc_ref first, opc_ref limit)
{
    put_turn(b, l,
             opc_begin_count(b, b->tree->variable[NODE(l->k)->value].name, first, limit, l->step,
                             false));
    opc_end(b);
}

/* Runs of turns whose length doubles, or halves. */
static void put_runs(opc_builder *b, const counted *l)
{
    opc_ref start = opc_declare(b, "start", l->first), n = NEW_INT("n"),
            end = after(b, l, start, n);
    if (IS("doubling")) {
        opc_begin_loop(b, n, INT(1), OP(LT, start, l->limit), OP(MUL, n, INT(2)), false);
        put_turns(b, l, start, OP(MIN, end, l->limit));
    } else {
        opc_begin_loop(b, n, INT(8), OP(GT, n, INT(0)), OP(SHR, n, INT(1)), false);
        opc_begin_loop(b, 0, 0, OP(LT, OP(SUB, end, l->step), l->limit), 0, false);
        put_turns(b, l, start, end);
    }
    SET(start, end);
}

/* The turns that do not fill a run of three come first, falling through a switch. */
static void put_remainder(opc_builder *b, const counted *l, opc_ref turns)
{
    opc_ref odd = opc_declare(b, "odd", OP(REM, OP(MAX, turns, INT(0)), INT(3)));
    opc_begin_switch(b, odd);
    for (int i = 2; i; i--) {
        PUT(CASE, i, 0);
        put_turn(b, l, after(b, l, l->first, INT(i - 1)));
    }
    opc_end(b);
    put_turns(b, l, after(b, l, l->first, odd), l->limit);
}

void opc_reorder_loop(opc_builder *b, opc_ref site)
{
    counted l = parts_of(b, opc_take_out(b, site));
    opc_ref turns = OP(DIV, OP(ADD, OP(SUB, l.limit, l.first), OP(SUB, l.step, INT(1))), l.step);
    if (IS("down")) {
        opc_begin_loop(b, l.k, after(b, &l, l.first, OP(SUB, turns, INT(1))), OP(GE, l.k, l.first),
                       OP(SUB, l.k, l.step), false);
        opc_append(b, l.body);
    } else if (IS("countdown")) {
        opc_ref left = NEW_INT("left");
        opc_begin_loop(b, left, OP(MAX, turns, INT(0)), left, OP(SUB, left, INT(1)), false);
        put_turn(b, &l, after(b, &l, l.first, OP(SUB, left, INT(1))));
    } else if (IS("halves")) {
        opc_ref middle = opc_declare(
            b, "middle", after(b, &l, l.first, OP(DIV, OP(MAX, turns, INT(0)), INT(2))));
        put_turns(b, &l, l.first, middle);
        put_turns(b, &l, middle, l.limit);
    } else if (IS("peel")) {
        opc_begin_if(b, OP(LT, l.first, l.limit), false);
        put_turn(b, &l, l.first);
        opc_end(b);
        put_turns(b, &l, OP(ADD, l.first, l.step), l.limit);
    } else if (IS("blocks")) {
        opc_ref length = OP(MUL, INT(2 + opc_pick(b, 7)), l.step),
                block = opc_begin_count(b, "block", l.first, l.limit, length, false);
        put_turns(b, &l, block, OP(MIN, OP(ADD, block, length), l.limit));
    } else if (IS("remainder")) {
        put_remainder(b, &l, turns);
    } else {
        put_runs(b, &l);
    }
}

/* Work-items take different numbers of idle turns. */
void opc_make_ragged(opc_builder *b, opc_ref site)
{
    counted l = parts_of(b, opc_take_out(b, site));
    opc_ref limit = after(b, &l, l.limit, opc_noise(b, 2 + opc_pick(b, 4)));
    opc_ref k = opc_begin_count(b, "k", l.first, limit, l.step, false);
    opc_begin_if(b, OP(LT, k, l.limit), false);
    put_turn(b, &l, k);
}

void opc_retype_counter(opc_builder *b, opc_ref site)
{
    counted l = parts_of(b, opc_take_out(b, site));
    opc_scalar scalar = opc_scalar_named(b->value);
    opc_ref n = opc_new_variable(b, "n", (opc_variable){.type = opc_scalar_type(scalar)});
    opc_begin_loop(b, n, opc_convert(b, scalar, l.first),
                   OP(LT, n, opc_convert(b, scalar, l.limit)),
                   OP(ADD, n, opc_convert(b, scalar, l.step)), false);
    put_turn(b, &l, CAST(INT, n));
}

void opc_change_exit(opc_builder *b, opc_ref site)
{
    counted l = parts_of(b, opc_take_out(b, site));
    opc_ref next = OP(ADD, l.k, l.step), is_past = OP(GE, l.k, l.limit), going = INT(1);
    int label = ++b->labels;
    if (IS("last") || IS("flag"))
        going = opc_declare(b, "going", OP(LT, l.first, l.limit));
    if (IS("last"))
        opc_begin_if(b, going, false);
    opc_begin_loop(b, l.k, l.first,
                   IS("continue") ? OP(LT, l.k, after(b, &l, l.limit, INT(2)))
                   : IS("flag")   ? going
                                  : INT(1),
                   next, false);
    if (!IS("last") && !IS("flag"))
        opc_jump_if(b, is_past,
                    IS("break")  ? OPC_NODE_BREAK
                    : IS("goto") ? OPC_NODE_GOTO
                                 : OPC_NODE_CONTINUE,
                    IS("goto") ? label : 0);
    opc_append(b, l.body);
    if (IS("last"))
        opc_jump_if(b, OP(GE, next, l.limit), OPC_NODE_BREAK, 0);
    if (IS("flag"))
        SET(going, OP(LT, next, l.limit));
    opc_end(b);
    if (IS("goto"))
        PUT(LABEL, label, 0);
}

/* Whether an expression depends on a variable that the loop's body declares or changes. */
static bool varies_in(const opc_builder *b, opc_ref body, opc_ref ref)
{
    const opc_node *n = NODE(ref);
    if (n->kind == OPC_NODE_VARIABLE)
        return opc_tree_holds(b->tree, body, OPC_NODE_DECLARE, n->value) ||
               opc_changes(b, body, (int)n->value);
    OPC_EACH_CHILD (b->tree, ref, child)
        if (varies_in(b, body, child))
            return true;
    return false;
}

/* A load that every turn makes, at an index that changes evenly; or 0. */
static opc_ref find_even_load(opc_builder *b, const counted *l, opc_ref ref)
{
    const opc_node *n = NODE(ref);
    if (n->role == OPC_ROLE_LOAD && !varies_in(b, l->body, ref)) {
        opc_ref slope = opc_slope(b, CHILD(ref, 1), (int)NODE(l->k)->value);
        if (slope && !opc_is_literal(b, slope, 0))
            return ref;
    }
    if (n->kind >= OPC_NODE_IF || (n->kind == OPC_NODE_OPERATION && n->operation >= OPC_FN_BOTH &&
                                   n->operation <= OPC_FN_CHOOSE))
        return 0;
    opc_ref found = 0;
    OPC_EACH_CHILD (b->tree, ref, child)
        found = found ? found : find_even_load(b, l, child);
    return found;
}

bool opc_is_steppable(const opc_builder *b, opc_ref node)
{
    opc_builder scratch = *b;
    if (!opc_is_counted(b, node))
        return false;
    counted l = parts_of(&scratch, node);
    return find_even_load(&scratch, &l, l.body);
}

/* A pointer must not leave its buffer, so it takes no step after the last turn. */
void opc_step_pointers(opc_builder *b, opc_ref site)
{
    counted l = parts_of(b, opc_take_out(b, site));
    int k = (int)NODE(l.k)->value, count = 0;
    opc_ref pointer[2], step[2], next = OP(ADD, l.k, l.step);
    opc_begin_if(b, OP(LT, l.first, l.limit), false);
    for (opc_ref load; count < OPC_COUNT(pointer) && (load = find_even_load(b, &l, l.body));
         count++) {
        pointer[count] = opc_declare(
            b, "p", OP(ADD, CHILD(load, 0), opc_tree_copy(b->tree, CHILD(load, 1), k, l.first)));
        step[count] = OP(MUL, opc_slope(b, CHILD(load, 1), k), l.step);
        opc_tree_replace(b->tree, load, AT(pointer[count], INT(0)));
    }
    opc_begin_loop(b, l.k, l.first, INT(1), next, false);
    opc_append(b, l.body);
    opc_jump_if(b, OP(GE, next, l.limit), OPC_NODE_BREAK, 0);
    for (int i = 0; i < count; i++)
        UPDATE(pointer[i], ADD, step[i]);
}

bool opc_is_simple_loop(const opc_builder *b, opc_ref node)
{
    return NODE(node)->kind == OPC_NODE_FOR && !HOLDS(node, CONTINUE) &&
           (IS("while") || IS("do") || !HOLDS(node, BREAK));
}

void opc_respell_loop(opc_builder *b, opc_ref site)
{
    opc_ref loop = opc_take_out(b, site), condition = CHILD(loop, 1), state = 0;
    int top = ++b->labels, end = ++b->labels;
    if (CHILD(CHILD(loop, 0), 0))
        opc_append(b, CHILD(CHILD(loop, 0), 0));
    if (IS("while")) {
        opc_begin_loop(b, 0, 0, condition, 0, false);
    } else if (IS("do")) {
        opc_begin_if(b, condition, false);
        opc_begin_do(b, condition);
    } else if (IS("goto")) {
        PUT(LABEL, top, 0);
        opc_jump_if(b, OP(NOT, condition), OPC_NODE_GOTO, end);
    } else {
        state = opc_declare(b, "state", INT(1));
        opc_begin_loop(b, 0, 0, state, 0, false);
        opc_begin_switch(b, state);
        PUT(CASE, 1, 0);
        SET(state, OP(CHOOSE, condition, INT(2), INT(0)));
        PUT(BREAK, 0, 0);
        PUT(CASE, OPC_DEFAULT_CASE, 0);
    }
    opc_append(b, CHILD(loop, 3));
    opc_append(b, CHILD(loop, 2));
    if (state)
        SET(state, INT(1));
    if (IS("goto")) {
        PUT(GOTO, top, 0);
        PUT(LABEL, end, 0);
    }
}

void opc_unroll(opc_builder *b, opc_ref site)
{
    NODE(site)->value = opc_chosen_number(b->choices, "unroll", -1);
}
