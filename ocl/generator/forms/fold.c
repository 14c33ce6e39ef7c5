/* One work-item's part of a fold. */
#include "ocl/generator/forms.h"

opc_ref opc_fold_identity(opc_builder *b, opc_operation operation, opc_ctype type)
{
    bool real = opc_is_real(type.scalar);
    return opc_tree_literal(
        b->tree, type,
        operation == OPC_FN_MIN   ? (real ? opc_float_bound(b->c) : (double)INT32_MAX)
        : operation == OPC_FN_MAX ? (real ? -opc_float_bound(b->c) : (double)INT32_MIN)
                                  : operation == OPC_FN_MUL);
}

opc_ref opc_fold_step(opc_builder *b, opc_operation operation, opc_ref x, opc_ref y)
{
    if (opc_is_real(NODE(x)->type.scalar) && opc_operations[operation].class == OPC_BUILT_IN)
        operation = operation == OPC_FN_MIN ? OPC_FN_FMIN : OPC_FN_FMAX;
    return opc_operate(b, operation, (opc_ref[3]){x, y});
}

/* Takes a term, or a vector of them, into a partial result. */
static void take(opc_builder *b, const opc_fold *f, opc_ref partial, const opc_ref factor[2])
{
    opc_scalar scalar = NODE(partial)->type.scalar;
    opc_ref x = opc_convert(b, scalar, factor[0]);
    if (f->factors == 1) {
        SET(partial, opc_fold_step(b, f->operation, partial, x));
        return;
    }
    opc_ref w = opc_convert(b, scalar, factor[1]);
    if (NODE(partial)->type.width != NODE(x)->type.width) {
        if (scalar == OPC_C_INT) {
            x = opc_convert(b, f->bytes[0], x);
            w = opc_convert(b, f->bytes[1], w);
        }
        UPDATE(partial, ADD, OP_TO(NODE(partial)->type, DOT, x, w));
    } else if (CHOSE("product", "mul24")) {
        UPDATE(partial, ADD, OP(MUL24, x, w));
    } else {
        SET(partial, CHOSE("product", "mad")     ? OP(MAD, x, w, partial)
                     : CHOSE("product", "fma")   ? OP(FMA, x, w, partial)
                     : CHOSE("product", "mad24") ? OP(MAD24, x, w, partial)
                                                 : OP(ADD, partial, OP(MUL, x, w)));
    }
}

static const char *const factor_names[] = {"x", "w"};

static opc_ref name_factor(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    opc_ref x = f->factor(b, f, which, k);
    return f->whole ? opc_name_source(b, factor_names[which], x)
                    : opc_declare_as(b, f->scalar == OPC_C_UINT ? OPC_ROLE_NONE : OPC_ROLE_VALUE,
                                     factor_names[which], x);
}

static void take_term(opc_builder *b, const opc_fold *f, opc_ref partial, opc_ref k)
{
    opc_ref factor[2] = {name_factor(b, f, 0, k)};
    if (f->factors > 1)
        factor[1] = name_factor(b, f, 1, k);
    take(b, f, partial, factor);
}

/* An expression for `width` neighbouring values of the variable, if their loads are neighbours. */
static opc_ref widen(opc_builder *b, opc_ref ref, int variable, int width)
{
    opc_node n = *NODE(ref);
    opc_ctype type = opc_vector_type(n.type.scalar, width);
    if (!opc_tree_holds(b->tree, ref, OPC_NODE_VARIABLE, variable))
        return opc_splat(b, width, ref);
    bool halves = opc_is_operation(b, ref, OPC_FN_VLOAD_HALF);
    if (halves || n.role == OPC_ROLE_LOAD) {
        opc_ref offset = opc_child(b->tree, ref, !halves), slope = opc_slope(b, offset, variable);
        if (!slope || !opc_is_literal(b, slope, 1))
            return 0;
        const opc_ref place[3] = {INT(0), OP(ADD, opc_child(b->tree, ref, halves), offset)};
        return opc_operate_to(b, type, halves ? OPC_FN_VLOAD_HALF : OPC_FN_VLOAD, place);
    }
    if (n.kind != OPC_NODE_OPERATION || (n.operation > OPC_FN_SHR && n.operation != OPC_FN_CAST &&
                                         n.operation != OPC_FN_AS && n.operation != OPC_FN_MATH))
        return 0;
    opc_ref operands[3] = {0};
    int count = 0;
    OPC_EACH_CHILD (b->tree, ref, child)
        if (!(operands[count++] = widen(b, child, variable, width)))
            return 0;
    n.type = type;
    n.role = OPC_ROLE_NONE;
    n.operation = n.operation == OPC_FN_CAST ? OPC_FN_CONVERT : n.operation;
    return opc_tree_add(b->tree, n, count, operands);
}

static opc_ref load_vector(opc_builder *b, const opc_fold *f, int which, opc_ref k, int width)
{
    b->inlines = true;
    opc_ref one = f->factor(b, f, which, k), all = widen(b, one, (int)NODE(k)->value, width);
    b->inlines = false;
    if (!all) {
        opc_ref gathered = opc_declare_unset(b, "gathered", NODE(one)->type, width);
        opc_ref j = opc_begin_count(b, "j", INT(0), INT(width), INT(1), true);
        SET(AT(gathered, j), name_factor(b, f, which, OP(ADD, k, j)));
        opc_end(b);
        all = OP_TO(opc_vector_type(NODE(one)->type.scalar, width), VLOAD, INT(0), gathered);
    }
    return opc_declare(b, factor_names[which], all);
}

static opc_ref fold_components(opc_builder *b, opc_operation operation, opc_ref v)
{
    for (int width; (width = NODE(v)->type.width / 2) > 1;) {
        int step = 1 + opc_pick(b, 2);
        opc_ref first = opc_components(b, v, 0, width, step);
        v = opc_declare(b, "halved",
                        opc_fold_step(b, operation, first,
                                      opc_components(b, v, step == 1 ? width : 1, width, step)));
    }
    opc_ref x = opc_components(b, v, 0, 1, 1);
    for (int i = 1; i < NODE(v)->type.width; i++)
        x = opc_fold_step(b, operation, x, opc_components(b, v, i, 1, 1));
    return x;
}

static void take_vectors(opc_builder *b, const opc_fold *f, opc_ref partial, int width, bool dots)
{
    opc_ref whole = OVER(f->count, INT(width));
    opc_ref into =
        dots ? partial
             : opc_declare(b, "partials",
                           opc_fold_identity(b, f->operation,
                                             opc_vector_type(NODE(partial)->type.scalar, width)));
    opc_ref k = opc_declare(b, "k", TIMES(opc_begin_share(b, "run", whole), INT(width)));
    opc_ref factor[2] = {load_vector(b, f, 0, k, width)};
    if (f->factors > 1)
        factor[1] = load_vector(b, f, 1, k, width);
    take(b, f, into, factor);
    opc_end_share(b);
    if (!dots)
        SET(partial, fold_components(b, f->operation, into));
    opc_ref first = OP(ADD, TIMES(whole, INT(width)), b->work.lane);
    take_term(b, f, partial,
              opc_begin_count(b, "k", first, f->count, opc_sharers(b), b->work.sharers == 1));
    opc_end(b);
}

static void take_tiles(opc_builder *b, const opc_fold *f, opc_ref partial, int length)
{
    opc_ref tile = opc_declare_unset(b, "tile", NODE(partial)->type, length);
    SET(AT(tile, opc_begin_count(b, "j", INT(0), INT(length), INT(1), true)), partial);
    opc_end(b);
    opc_ref run = opc_begin_share(b, "run", OVER(OP(ADD, f->count, INT(length - 1)), INT(length)));
    opc_ref j = opc_begin_count(b, "j", INT(0), INT(length), INT(1), true);
    opc_ref k = opc_let(b, "k", OP(ADD, TIMES(run, INT(length)), j));
    opc_begin_if(b, OP(LT, k, f->count), true);
    take_term(b, f, AT(tile, j), k);
    opc_end(b);
    opc_end(b);
    opc_end_share(b);
    j = opc_begin_count(b, "j", INT(0), INT(length), INT(1), true);
    SET(partial, opc_fold_step(b, f->operation, partial, AT(tile, j)));
    opc_end(b);
}

/* Each sharer puts a first factor in local memory, and takes the term of the next sharer. */
static void take_staged(opc_builder *b, const opc_fold *f, opc_ref partial)
{
    const opc_work *w = &b->work;
    opc_ref next = opc_let(b, "next", MODULO(OP(ADD, w->lane, INT(1)), opc_sharers(b)));
    opc_ref base = opc_begin_count(b, "base", INT(0), f->count, opc_sharers(b), true);
    opc_begin_if(b, OP(LT, OP(ADD, base, w->lane), f->count), w->sharers == 1);
    opc_ref factor[2] = {name_factor(b, f, 0, OP(ADD, base, w->lane))};
    opc_ref stage = opc_local_array(b, "stage", NODE(*factor)->type, w->lanes * w->teams);
    SET(AT(stage, OP(ADD, w->first_slot, w->lane)), factor[0]);
    opc_end(b);
    opc_barrier(b, OPC_LOCAL_FENCE);
    opc_begin_if(b, OP(LT, OP(ADD, base, next), f->count), w->sharers == 1);
    factor[0] = AT(stage, OP(ADD, w->first_slot, next));
    if (f->factors > 1)
        factor[1] = name_factor(b, f, 1, OP(ADD, base, next));
    take(b, f, partial, factor);
    opc_end(b);
    opc_barrier(b, OPC_LOCAL_FENCE);
    opc_end(b);
}

opc_ref opc_fold_terms(opc_builder *b, const opc_fold *f)
{
    opc_scalar scalar = f->may_halve && CHOSEN("half_sums") ? OPC_C_HALF : f->scalar;
    opc_ref partial =
        opc_declare(b, "partial", opc_fold_identity(b, f->operation, opc_scalar_type(scalar)));
    int width = opc_chosen_number(b->choices, "vector", 0),
        tile = opc_chosen_number(b->choices, "tile", 0);
    bool dots = CHOSE("product", "dot") || (CHOSE("product", "integer_dot") && f->bytes[0]);
    if (dots && (!width || width > 4 || scalar == OPC_C_INT))
        width = 4;
    if (width) {
        take_vectors(b, f, partial, width, dots);
    } else if (tile) {
        take_tiles(b, f, partial, tile);
    } else if (CHOSEN("staged")) {
        take_staged(b, f, partial);
    } else {
        take_term(b, f, partial, opc_begin_share(b, "k", f->count));
        opc_end_share(b);
    }
    opc_ref result = opc_convert(b, f->scalar, partial);
    if (CHOSEN("sum"))
        result = opc_combine(b, f->operation,
                             scalar == f->scalar ? partial : opc_declare(b, "partial", result));
    if (f->scalar == OPC_C_UINT)
        result = AS(INT, result);
    bool whole = f->whole && f->operation != OPC_FN_MUL && opc_has_whole_sources(b->c);
    return opc_declare_as(b, whole ? OPC_ROLE_WHOLE : OPC_ROLE_VALUE, f->name, result);
}
