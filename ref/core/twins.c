#include "ref/core/twins.h"

#include "ref/core/op.h"

typedef struct {
    const opc_case *c;
    opc_case *twin;
    int count;
} twin_list;

/* Leaves out a twin that the op refuses. */
static void add(twin_list *list, opc_case keys, opc_fill_kind fill)
{
    char line[OPC_MAX_LINE + 2];
    opc_text text = opc_text_over(line, sizeof line);
    keys.fill = fill;
    opc_text_add_case(&text, &keys);
    opc_case *twin = &list->twin[list->count];
    bool is_new = opc_case_read(line, twin) == OPC_OK && strcmp(twin->id, list->c->id) != 0;
    for (int i = 0; i < list->count && is_new; i++)
        is_new = strcmp(twin->id, list->twin[i].id) != 0;
    list->count += is_new;
}

/* Up to so many terms, one sum of same-signed values shows all that two other twins would. */
#define SHORT_SUM 1024

static bool is_short_and_plain(const opc_case *c)
{
    bool plain = !c->accumulate && !c->precision;
    for (int i = 0; i < c->inputs; i++)
        plain &= !c->input[i].format;
    return plain && c->terms <= SHORT_SUM;
}

/* Whether a step or the conversion may go wrong only far from the values from -1 to 1. */
static bool has_edges(const opc_case *c)
{
    bool found =
        c->dst_type != c->type && c->dst_type != OPC_F32 && !(c->integer && opc_case_sums(c));
    for (int i = 0; i < c->post.count; i++)
        found |= !opc_case_sums(c) || !opc_post_formula(c->post.step[i].kind)->exact;
    return found;
}

static void add_sum_twins(twin_list *list, opc_twin_mode mode)
{
    const opc_case *c = list->c;
    opc_case bare = *c;
    if (mode != OPC_SAME_OUTPUT) {
        bare.post.count = 0;
        bare.dst_type = c->integer ? OPC_S32 : OPC_F32;
        bare.round = OPC_EVEN;
        bare.overflow = OPC_SATURATE;
    }
    if (mode == OPC_FEWEST && !c->integer && is_short_and_plain(c)) {
        add(list, bare, OPC_SAME_SIGN);
        /* An op that normalises a row cancels the errors that all its values share. */
        if (c->op->scalar_row)
            add(list, bare, OPC_SPARSE);
        return;
    }
    /* No order of adding rounds, so a lost term or a narrow accumulator shows at any length. */
    add(list, bare, OPC_EXACT);
    /* So few roundings that cut factors show. Integers have none to cut. */
    if (!c->integer)
        add(list, bare, OPC_SPARSE);
    /* Kernels for short factors are tempted to sum in f16. Some sums cannot be made sparse. */
    bool tempts = (c->type == OPC_F16 && mode != OPC_FEWEST) || c->precision;
    bool all_inf = c->op->sums_products && bare.dst_type == OPC_F16 && !bare.post.count;
    if (!c->accumulate && !c->integer && !all_inf &&
        (tempts || c->sparse.input < 0 || c->fill == OPC_SAME_SIGN))
        add(list, bare, OPC_SAME_SIGN);
    /* Exact sums are large, so they also take the case's own steps to their edges. */
    if (mode != OPC_FEWEST && has_edges(c))
        add(list, *c, OPC_EXACT);
}

int opc_twins_of(const opc_case *c, opc_twin_mode mode, opc_case twins[OPC_MAX_TWINS])
{
    twin_list list = {c, twins, 0};
    if (opc_case_sums(c)) {
        add_sum_twins(&list, mode);
    } else if (has_edges(c) && (mode != OPC_FEWEST || c->fill == OPC_UNIFORM)) {
        add(&list, *c, OPC_EDGES);
        if (mode != OPC_FEWEST && c->dst_type != c->type && c->dst_type != OPC_F32)
            add(&list, *c, OPC_TIES);
    }
    return list.count;
}
