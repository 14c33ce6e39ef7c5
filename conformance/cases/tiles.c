#include "conformance/cases/tiles.h"

#include "ref/core/layout.h"

int64_t opc_tile_extent(const opc_case *c, opc_tile_axis axis)
{
    const opc_case_generator *generator = opc_case_generators[c->op->index];
    int64_t own = generator->extent ? generator->extent(c, axis) : 0;
    if (own)
        return own;
    const opc_shape *dst = &c->dst.shape;
    switch (axis) {
    case OPC_TILE_BATCH: return dst->dim[0];
    case OPC_TILE_HEIGHT: return dst->rank > 3 ? dst->dim[dst->rank - 2] : 1;
    case OPC_TILE_WIDTH: return dst->dim[dst->rank - 1];
    case OPC_TILE_PIXELS: return dst->dim[0] * opc_plane(dst);
    default: return opc_channels(dst);
    }
}

static bool is_at(int64_t extent, int64_t tile, int offset)
{
    return tile > 1 && extent > offset && (extent - offset) % tile == 0;
}

bool opc_is_at_tile(const opc_case *c, int offset)
{
    if (is_at(opc_channels(&c->dst.shape), opc_geometry_of(&c->dst).c_block, offset))
        return true;
    for (const opc_variant *const *variant = opc_variants_of(c->op); *variant; variant++)
        for (const opc_tile *tile = (*variant)->tiles; tile && tile->size; tile++)
            if (is_at(opc_tile_extent(c, tile->axis), tile->size, offset) && (*variant)->takes(c))
                return true;
    return false;
}

/* Splits a number of pixels over the batch and the spatial axes. */
static void set_pixels(opc_draft *d, opc_shape *dst, int64_t pixels)
{
    for (int axis = 0; axis < dst->rank - 1; axis++) {
        if (axis == 1)
            continue;
        dst->dim[axis] = opc_draw(d, 1, 5);
        while (pixels % dst->dim[axis])
            dst->dim[axis]--;
        pixels /= dst->dim[axis];
    }
    dst->dim[dst->rank - 1] = pixels;
}

static void steer_to_tile(opc_draft *d)
{
    const opc_case_generator *generator = opc_case_generators[d->op->index];
    int64_t extent = d->tile.size;
    if (generator->set_extent && generator->set_extent(d, d->tile.axis, extent))
        return;
    opc_shape dst = d->c.dst.shape.rank < 4 ? opc_draw_shape(d, 4) : d->c.dst.shape;
    for (int axis = 0; axis < dst.rank && extent > 40; axis++)
        dst.dim[axis] = opc_min(dst.dim[axis], axis == 1 ? 9 : 3);
    switch (d->tile.axis) {
    case OPC_TILE_BATCH: dst.dim[0] = extent; break;
    case OPC_TILE_HEIGHT: dst.dim[dst.rank - 2] = extent; break;
    case OPC_TILE_WIDTH: dst.dim[dst.rank - 1] = extent; break;
    case OPC_TILE_PIXELS: set_pixels(d, &dst, extent); break;
    default: dst.dim[1] = extent;
    }
    opc_draft_resize(d, &dst);
}

static void steer_to_block(opc_draft *d)
{
    opc_shape dst = opc_draw_shape(d, 4);
    dst.dim[1] = d->tile.size;
    opc_draft_resize(d, &dst);
    d->c.layout = d->c.dst_layout = d->tile.size < 24 ? OPC_C16 : OPC_N4C32;
}

/* A move may miss the extent: padding, for one, can make a convolution's output larger. */
static void emit_extent(opc_draft *d, const opc_variant *variant, opc_move steer, opc_tile goal,
                        int number)
{
    opc_draft_start(d, "tile", variant->name, (goal.size * 16 + (int)goal.axis) * 256 + number);
    d->tile = goal;
    for (int i = 0; i < 8 && opc_draft_random(d, variant, steer, NULL); i++)
        if (steer == steer_to_block ? opc_channels(&d->c.dst.shape) == goal.size
                                    : opc_tile_extent(&d->c, goal.axis) == goal.size) {
            opc_emit_draft(d, (opc_sample){0});
            return;
        }
}

void opc_emit_at_tiles(opc_draft *d, int offset)
{
    static const int rounds[OPC_LEVELS] = {2, 9, 45};
    for (const opc_variant *const *variant = opc_variants_of(d->op); *variant; variant++)
        for (int i = 0; i < rounds[d->level]; i++) {
            opc_tile block = {OPC_TILE_CHANNELS, (i % 2 ? 32 : 16) + offset};
            emit_extent(d, *variant, steer_to_block, block, 128 + i);
            for (const opc_tile *tile = (*variant)->tiles; tile && tile->size; tile++) {
                opc_tile goal = {tile->axis, (1 + i % 3) * tile->size + offset};
                if (tile->size > 1)
                    emit_extent(d, *variant, steer_to_tile, goal, i);
            }
        }
}
