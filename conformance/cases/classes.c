/* The edge classes that every op has. */
#include "conformance/cases/chain.h"
#include "conformance/cases/tiles.h"
#include "ref/core/layout.h"

bool opc_has_class(const opc_op *op, const opc_edge_class *edge)
{
    const char *const *name = opc_case_generators[op->index]->without;
    while (name && *name && strcmp(*name, edge->name) != 0)
        name++;
    return !name || !*name;
}

bool opc_is_huge(const opc_case *c)
{
    return opc_max(opc_geometry_of(&c->dst).elements, opc_geometry_of(&c->input[0]).elements) >
           INT64_C(1) << 31;
}

bool opc_has_long_loop(const opc_case *c)
{
    return c->terms > 65535;
}

static bool is_under_tile(const opc_case *c)
{
    return opc_is_at_tile(c, -1);
}

static void list_under_tile(opc_draft *d)
{
    opc_emit_at_tiles(d, -1);
}

static bool is_whole_tile(const opc_case *c)
{
    return opc_is_at_tile(c, 0);
}

static void list_whole_tile(opc_draft *d)
{
    opc_emit_at_tiles(d, 0);
}

static bool is_over_tile(const opc_case *c)
{
    return opc_is_at_tile(c, 1);
}

static void list_over_tile(opc_draft *d)
{
    opc_emit_at_tiles(d, 1);
}

static bool has_spare_lanes(const opc_case *c)
{
    opc_geometry g = opc_geometry_of(&c->dst);
    return g.size[0] % g.n_block || g.size[1] % g.c_block;
}

static void to_spare_lanes(opc_draft *d)
{
    d->c.layout = d->c.dst_layout = OPC_PICK(d, OPC_C16, OPC_N4C32);
}

static bool has_halo(const opc_tensor *tensor)
{
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        if (tensor->halo[axis])
            return true;
    return false;
}

static bool has_source_halo(const opc_case *c)
{
    for (int i = 0; i < c->inputs; i++)
        if (has_halo(&c->input[i]))
            return true;
    return false;
}

static void to_source_halo(opc_draft *d)
{
    d->c.halo = (opc_shape){1, {opc_draw(d, 1, 2)}};
}

static bool has_output_halo(const opc_case *c)
{
    return has_halo(&c->dst);
}

static void to_output_halo(opc_draft *d)
{
    d->c.dst_halo = (opc_shape){1, {opc_draw(d, 1, 2)}};
}

static bool changes_layout(const opc_case *c)
{
    return c->layout != c->dst_layout;
}

static void to_other_layout(opc_draft *d)
{
    d->c.dst_layout = (d->c.layout + opc_draw(d, 1, OPC_N4C32)) % (OPC_N4C32 + 1);
}

static bool has_one_output(const opc_case *c)
{
    return opc_elements(&c->dst.shape) == 1;
}

static void to_one_output(opc_draft *d)
{
    opc_draft_resize(d, &(opc_shape){d->c.dst.shape.rank, {1, 1, 1, 1, 1, 1}});
}

static bool has_many_outputs(const opc_case *c)
{
    return opc_elements(&c->dst.shape) >= 8192;
}

static void to_many_outputs(opc_draft *d)
{
    opc_shape dst = {4, {2}};
    dst.dim[1] = opc_draw(d, 17, 36);
    dst.dim[2] = opc_draw(d, 9, 14);
    dst.dim[3] = opc_draw(d, 27, 36);
    opc_draft_resize(d, &dst);
}

static bool has_highest_rank(const opc_case *c)
{
    return c->dst.shape.rank == opc_case_generators[c->op->index]->max_rank;
}

static void to_highest_rank(opc_draft *d)
{
    if (!has_highest_rank(&d->c))
        opc_draft_set_rank(d, opc_case_generators[d->op->index]->max_rank);
}

static bool has_lowest_rank(const opc_case *c)
{
    return c->dst.shape.rank == opc_case_generators[c->op->index]->min_rank;
}

static void to_lowest_rank(opc_draft *d)
{
    if (!has_lowest_rank(&d->c))
        opc_draft_set_rank(d, opc_case_generators[d->op->index]->min_rank);
}

static bool loads_and_stores_half(const opc_case *c)
{
    return c->type == OPC_F16 && c->dst_type == OPC_F16;
}

static void to_half(opc_draft *d)
{
    d->c.type = d->c.dst_type = OPC_F16;
}

static bool has_half_ties(const opc_case *c)
{
    return c->fill == OPC_TIES && (c->dst_type == OPC_F16 || c->dst_type == OPC_BF16) &&
           (c->type != c->dst_type || c->terms > 1);
}

static void to_half_ties(opc_draft *d)
{
    d->c.fill = OPC_TIES;
    d->c.type = OPC_F32;
    d->c.dst_type = OPC_PICK(d, OPC_F16, OPC_BF16);
}

static bool has_integer_ties(const opc_case *c)
{
    return c->fill == OPC_TIES && opc_is_integer(c->dst_type) && (!c->integer || c->post.count);
}

static void to_integer_ties(opc_draft *d, opc_round round)
{
    d->c.fill = OPC_TIES;
    d->c.dst_type = OPC_PICK(d, OPC_S8, OPC_S8, OPC_U8, OPC_S32);
    d->c.round = round;
}

static bool has_ties_to_even(const opc_case *c)
{
    return has_integer_ties(c) && c->round == OPC_EVEN;
}

static void to_ties_to_even(opc_draft *d)
{
    to_integer_ties(d, OPC_EVEN);
}

static bool has_ties_away(const opc_case *c)
{
    return has_integer_ties(c) && c->round == OPC_AWAY;
}

static void to_ties_away(opc_draft *d)
{
    to_integer_ties(d, OPC_AWAY);
}

static bool wraps(const opc_case *c)
{
    return c->overflow == OPC_WRAP && opc_size_of(c->dst_type) == 1;
}

static void to_wrap(opc_draft *d)
{
    d->c.overflow = OPC_WRAP;
    d->c.dst_type = OPC_PICK(d, OPC_S8, OPC_U8);
    d->c.type = OPC_PICK(d, OPC_S8, OPC_U8, OPC_S32);
    d->steps = 0;
}

static bool has_byte_extremes(const opc_case *c)
{
    return c->fill == OPC_SPECIAL && opc_size_of(c->type) == 1;
}

static void to_byte_extremes(opc_draft *d)
{
    d->c.fill = OPC_SPECIAL;
    d->c.type = OPC_PICK(d, OPC_S8, OPC_S8, OPC_U8);
}

static void to_floats(opc_draft *d, opc_fill_kind fill)
{
    d->c.fill = fill;
    d->c.type = d->c.dst_type = OPC_PICK(d, OPC_F32, OPC_F32, OPC_F16, OPC_BF16);
    d->steps /= 2;
}

static bool has_special_floats(const opc_case *c)
{
    return c->fill == OPC_SPECIAL && !opc_is_integer(c->type);
}

static void to_special_floats(opc_draft *d)
{
    to_floats(d, OPC_SPECIAL);
    d->steps = OPC_NO_STEPS; /* they would hide the sign of a zero */
}

static bool has_wide_floats(const opc_case *c)
{
    return c->fill == OPC_WIDE && !opc_is_integer(c->type);
}

static void to_wide_floats(opc_draft *d)
{
    to_floats(d, OPC_WIDE);
}

static bool has_long_chain(const opc_case *c)
{
    return c->post.count >= 8;
}

static void to_long_chain(opc_draft *d)
{
    d->steps = (int)opc_draw(d, 6, 16);
}

static bool accumulates(const opc_case *c)
{
    return c->prior >= 0;
}

static void to_accumulation(opc_draft *d)
{
    d->step = "sum";
}

static bool narrows(const opc_case *c)
{
    return c->dst_type != OPC_F32 && opc_has_step(c, "narrow");
}

static void to_narrowing(opc_draft *d)
{
    d->step = "narrow";
}

const opc_edge_class opc_common_classes[] = {
    {"tile_minus_one", "A size one short of a whole number of tiles or blocks", OPC_SMOKE,
     is_under_tile, .list = list_under_tile},
    {"tile_whole", "A whole number of tiles or blocks", OPC_SMOKE, is_whole_tile,
     .list = list_whole_tile},
    {"tile_plus_one", "A size one past a whole number of tiles or blocks", OPC_SMOKE, is_over_tile,
     .list = list_over_tile},
    {"spare_lanes", "An output block with lanes that must end as zero", OPC_SMOKE, has_spare_lanes,
     .steer = to_spare_lanes},
    {"source_halo", "Poison around a source", OPC_SMOKE, has_source_halo, .steer = to_source_halo},
    {"output_halo", "A halo around the output that must stay untouched", OPC_SMOKE, has_output_halo,
     .steer = to_output_halo},
    {"reorder", "Source and output in different layouts", OPC_SMOKE, changes_layout,
     .steer = to_other_layout},
    {"one_output", "A single element, so nearly all work-items are idle", OPC_SMOKE, has_one_output,
     .steer = to_one_output},
    {"many_groups", "8,192 outputs or more: many full work-groups and sub-groups", OPC_SMOKE,
     has_many_outputs, .steer = to_many_outputs},
    {"lowest_rank", "The fewest axes that the op allows", OPC_SMOKE, has_lowest_rank,
     .steer = to_lowest_rank},
    {"highest_rank", "The most axes that the op allows", OPC_SMOKE, has_highest_rank,
     .steer = to_highest_rank},
    {"half", "f16 loads and stores", OPC_SMOKE, loads_and_stores_half, .steer = to_half},
    {"half_ties", "Results on and next to ties of f16 or bf16", OPC_SMOKE, has_half_ties,
     .steer = to_half_ties},
    {"ties_even", "Results on and next to integer ties, rounded to even", OPC_SMOKE,
     has_ties_to_even, .steer = to_ties_to_even},
    {"ties_away", "The same, rounded away from zero", OPC_SMOKE, has_ties_away,
     .steer = to_ties_away},
    {"wrap", "An 8-bit output that wraps", OPC_SMOKE, wraps, .steer = to_wrap},
    {"byte_extremes", "8-bit sources full of -128, 127 and 255", OPC_SMOKE, has_byte_extremes,
     .steer = to_byte_extremes},
    {"special_floats", "Signed zeros, subnormals, extremes, Inf and NaN", OPC_SMOKE,
     has_special_floats, .steer = to_special_floats},
    {"wide_floats", "Many binades, and cancellation", OPC_SMOKE, has_wide_floats,
     .steer = to_wide_floats},
    {"long_chain", "Eight post-ops or more", OPC_SMOKE, has_long_chain, .steer = to_long_chain},
    {"accumulate", "A sum step, which reads the output", OPC_SMOKE, accumulates,
     .steer = to_accumulation},
    {"narrow", "A conversion in the middle of the post-ops", OPC_SMOKE, narrows,
     .steer = to_narrowing},
    {0},
};
