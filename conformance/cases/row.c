#include "conformance/cases/row.h"

void opc_draw_float_source(opc_draft *d)
{
    if (!opc_is_integer(d->c.type))
        return;
    bool follows = d->c.dst_type == d->c.type;
    d->c.type = OPC_PICK(d, OPC_F32, OPC_F32, OPC_F16);
    if (follows) {
        d->c.dst_type = d->c.type;
        d->c.round = OPC_EVEN;
        d->c.overflow = OPC_SATURATE;
    }
}

int64_t opc_row_length(const opc_case *c, opc_tile_axis axis)
{
    return axis == OPC_TILE_TAPS ? c->terms : 0;
}

void opc_stretch_axis(opc_shape *shape, int axis, int64_t size)
{
    shape->dim[axis] = size;
    for (int i = 0; opc_elements(shape) > opc_max(3000, 3 * size); i = (i + 1) % shape->rank)
        if (i != axis)
            shape->dim[i] = (shape->dim[i] + 1) / 2;
}

opc_shape opc_draw_mask(opc_draft *d, const opc_shape *scores, int axis)
{
    int first = opc_one_in(d, 2) ? 0 : (int)opc_draw(d, 0, axis);
    opc_shape mask = {.rank = scores->rank - first};
    for (int i = first; i < scores->rank; i++)
        mask.dim[i - first] = opc_one_in(d, i == axis ? 16 : 2) ? 1 : scores->dim[i];
    return mask;
}

void opc_fit_mask(opc_shape *mask, const opc_shape *scores)
{
    if (mask->rank > scores->rank)
        *mask = *scores;
    for (int i = 1; i <= mask->rank; i++)
        if (mask->dim[mask->rank - i] > 1)
            mask->dim[mask->rank - i] = scores->dim[scores->rank - i];
}

static void set_length(opc_draft *d, int64_t length)
{
    opc_case_generators[d->op->index]->set_extent(d, OPC_TILE_TAPS, length);
}

static bool has_long_rows(const opc_case *c)
{
    return c->terms > 1024;
}

/* Only these two fills stay sharp at such a length. */
static void to_long_rows(opc_draft *d)
{
    set_length(d, opc_draw(d, 1025, 4200));
    d->c.fill = OPC_PICK(d, OPC_EXACT, OPC_EXACT, OPC_SPARSE);
    d->c.dst_type = opc_is_integer(d->c.type) ? OPC_S32 : OPC_F32;
    d->steps = OPC_NO_STEPS;
}

static bool has_one_sign(const opc_case *c)
{
    return c->sums && c->fill == OPC_SAME_SIGN && c->type == OPC_F16 && c->terms >= 4;
}

static void to_one_sign(opc_draft *d)
{
    set_length(d, opc_draw(d, 4, 200));
    d->c.fill = OPC_SAME_SIGN;
    d->c.type = OPC_F16;
    d->c.dst_type = OPC_F32;
    d->steps = OPC_NO_STEPS;
}

const opc_edge_class opc_row_classes[] = {
    {"long_rows", "Rows of more than 1,024 terms, so that each work-item takes several turns",
     OPC_SMOKE, has_long_rows, .steer = to_long_rows},
    {"one_sign", "Large f16 values of one sign, which overflow exp or an f16 accumulator",
     OPC_SMOKE, has_one_sign, .steer = to_one_sign},
    {0},
};
