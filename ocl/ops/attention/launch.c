#include "ocl/planner/row.h"
#include "ocl/planner/team.h"
#include "ref/ops/attention/attention.h"

static int64_t head_rows(const opc_attention_params *p)
{
    return p->heads / p->key_heads * p->queries;
}

static void plan_rows(opc_planner *planner, const char *file)
{
    static const char *const names[] = {"QUERY", "KEY", "VALUE"};
    const opc_case *c = planner->c;
    const opc_attention_params *p = opc_attention_of(c);
    for (int i = 0; i < OPC_COUNT(names); i++) {
        opc_plan_tensor(planner, names[i], &c->input[i]);
        opc_plan_input(planner, i);
    }
    opc_plan_input(planner, c->mask);
    opc_plan_broadcast(planner, &p->mask, 4);
    opc_plan_float(planner, "SCALE", p->factor);
    opc_plan_arg(planner, "MASKED", p->mask.rank > 0);
    opc_plan_arg(planner, "CAUSAL", p->causal);
    opc_plan_arg(planner, "HEADS", p->heads);
    opc_plan_arg(planner, "HEAD_ROWS", head_rows(p));
    opc_plan_arg(planner, "QUERIES", p->queries);
    opc_plan_arg(planner, "KEYS", p->keys);
    opc_plan_source(planner, "attention_rows.cl");
    opc_plan_source(planner, file);
}

static void plan_direct(opc_planner *planner)
{
    enum { STRIP = 32 };
    const opc_attention_params *p = opc_attention_of(planner->c);
    plan_rows(planner, "attention_direct.cl");
    opc_plan_define(planner, "STRIP", STRIP);
    opc_plan_launch_items(planner, "attention_direct",
                          p->batch * p->heads * p->queries * opc_ceil_div(p->width, STRIP));
}

/* The generic program has small tiles, so that small cases have several. */
static int choose_group(const opc_case *c, opc_build build)
{
    (void)c;
    return build == OPC_GENERIC ? 16 : 128;
}

static int choose_lanes(const opc_case *c, opc_build build)
{
    (void)c;
    return build == OPC_GENERIC ? 4 : 16;
}

static int choose_rows(const opc_case *c, opc_build build)
{
    int64_t rows = head_rows(opc_attention_of(c));
    return build == OPC_GENERIC ? 2 : rows >= 24 ? 4 : rows >= 12 ? 2 : 1;
}

static int choose_step(const opc_case *c, opc_build build)
{
    return build == OPC_GENERIC || opc_attention_of(c)->depth < 32 ? 8 : 32;
}

static const opc_parameter parameters[] = {{"group", {16, 32, 64, 128, 256}, choose_group},
                                           {"lanes", {4, 8, 16}, choose_lanes},
                                           {"rows", {1, 2, 4, 8}, choose_rows},
                                           {"step", {8, 16, 32, 64}, choose_step},
                                           {0}};

/* The constants of attention_tiled.cl. */
typedef struct {
    int group, lanes, rows, runs, step;
} tiling;

static int tile_rows(const tiling *t)
{
    return t->group / t->lanes * t->rows;
}

static int staged_runs(const tiling *t)
{
    return (int)opc_max((tile_rows(t) + 4 * t->lanes) * (t->step / 4 + 1),
                        t->step * t->lanes * t->runs);
}

static size_t local_bytes(const tiling *t)
{
    return 16 * (size_t)staged_runs(t) + (size_t)tile_rows(t) * (20 * (size_t)t->lanes + 16);
}

/* A small device gets shorter steps, and then fewer queries. */
static tiling fit_tiling(const opc_planner *planner)
{
    tiling t = {opc_fit_group(planner->limits, opc_plan_parameter(planner, "group")),
                .rows = opc_plan_parameter(planner, "rows"), .runs = 2};
    t.lanes = (int)opc_min(opc_plan_parameter(planner, "lanes"), t.group);
    t.step = (int)opc_min(opc_plan_parameter(planner, "step"), 4 * t.lanes);
    if (planner->build != OPC_GENERIC)
        t.runs = (int)opc_min(opc_ceil_div(opc_attention_of(planner->c)->width, 4 * t.lanes),
                              t.rows == 8 ? 2 : 4);
    while (local_bytes(&t) > planner->limits->local_memory && (t.step > 8 || t.rows > 1))
        *(t.step > 8 ? &t.step : &t.rows) /= 2;
    return t;
}

static bool is_aligned(const opc_case *c)
{
    const opc_attention_params *p = opc_attention_of(c);
    int64_t sizes = p->depth | p->width | c->halo.dim[0] | c->dst_halo.dim[0];
    return (sizes | (p->mask.rank ? p->keys : 0)) % 4 == 0;
}

static void plan_tiled(opc_planner *planner)
{
    const opc_attention_params *p = opc_attention_of(planner->c);
    tiling t = fit_tiling(planner);
    plan_rows(planner, "attention_tiled.cl");
    opc_plan_define(planner, "WIDTH", 4);
    opc_plan_define(planner, "ALIGNED", planner->build != OPC_GENERIC && is_aligned(planner->c));
    opc_plan_define(planner, "GROUP_SIZE", t.group);
    opc_plan_define(planner, "LANES", t.lanes);
    opc_plan_define(planner, "ITEM_ROWS", t.rows);
    opc_plan_define(planner, "ITEM_RUNS", t.runs);
    opc_plan_define(planner, "STEP", t.step);
    opc_plan_define(planner, "STAGED_RUNS", staged_runs(&t));
    opc_plan_local_memory(planner, local_bytes(&t));
    /* The offset of a row past the end is formed, though not used. */
    for (int i = 0; i <= OPC_ATTENTION_VALUE; i++) {
        opc_tensor rows = opc_as_rows(&planner->c->input[i]);
        opc_plan_reach(planner, 512.0 * (double)opc_geometry_of(&rows).pitch[0]);
    }
    int64_t groups = p->batch * p->key_heads * opc_ceil_div(head_rows(p), tile_rows(&t)) *
                     opc_ceil_div(p->width, 4 * t.lanes * t.runs);
    opc_plan_launch(
        planner,
        (opc_nd_range){"attention_tiled", 1, {(size_t)(groups * t.group)}, {(size_t)t.group}});
}

#define EXAMPLE "attention query=1x4x9x16 key=1x2x21x16 value=1x2x21x16"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

/* Queries, keys, the terms of a score, and outputs. */
static const opc_tile tiles[] = {
    {OPC_TILE_HEIGHT, 8}, {OPC_TILE_TAPS, 16}, {OPC_TILE_FILTERS, 8}, {OPC_TILE_WIDTH, 32}, {0}};

static const opc_variant tiled = {
    "tiled", "every case", EXAMPLE, opc_takes_all, tiles, plan_tiled, .parameters = parameters};

const opc_variant *const opc_attention_variants[] = {&direct, &tiled, NULL};
