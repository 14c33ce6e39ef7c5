#include "ocl/planner/row.h"

#include "ocl/planner/team.h"

enum { WIDTH = 4, USUAL_TURNS = 4, MOST_KEPT = 16 };

const opc_tile opc_row_tiles[] = {{OPC_TILE_TAPS, WIDTH}, {OPC_TILE_TAPS, 64 * WIDTH}, {0}};

opc_shape opc_row_extent(const opc_rows *rows)
{
    opc_shape extent = rows->shape;
    for (int axis = 0; axis < extent.rank; axis++)
        if (!(rows->axes >> axis & 1))
            extent.dim[axis] = 1;
    return extent;
}

typedef struct {
    int64_t rows, runs;
    int axis; /* of the runs */
} row_counts;

static row_counts count_rows(const opc_case *c, const opc_shape *extent, int width)
{
    int64_t length = opc_elements(extent);
    row_counts counts = {opc_elements(&c->input[0].shape) / length, 0, extent->rank - 1};
    while (counts.axis > 0 && extent->dim[counts.axis] == 1)
        counts.axis--;
    counts.runs = length / extent->dim[counts.axis] * opc_ceil_div(extent->dim[counts.axis], width);
    return counts;
}

static row_counts plan_rows(opc_planner *planner, const opc_shape *extent, int width)
{
    const opc_tensor *src = &planner->c->input[0];
    row_counts counts = count_rows(planner->c, extent, width);
    int64_t *row = opc_plan_array(planner, "ROW", OPC_MAX_RANK);
    int64_t *along = opc_plan_array(planner, "ROWS_ALONG", OPC_MAX_RANK);
    for (int i = 0; i < OPC_MAX_RANK; i++)
        row[i] = along[i] = 1;
    for (int axis = 0; axis < extent->rank; axis++) {
        row[opc_geometry_axis(extent->rank, axis)] = extent->dim[axis];
        along[opc_geometry_axis(extent->rank, axis)] = src->shape.dim[axis] / extent->dim[axis];
    }
    opc_plan_tensor(planner, "SRC", src);
    opc_plan_input(planner, 0);
    opc_plan_arg(planner, "RUN_AXIS", opc_geometry_axis(extent->rank, counts.axis));
    opc_plan_arg(planner, "ROWS", counts.rows);
    opc_plan_arg(planner, "RUNS", counts.runs);
    opc_plan_arg(planner, "LENGTH", opc_elements(extent));
    opc_plan_source(planner, "row.cl");
    return counts;
}

void opc_plan_row_items(opc_planner *planner, const opc_shape *extent, const char *kernel)
{
    opc_plan_launch_items(planner, kernel, plan_rows(planner, extent, 1).rows);
}

static int team_for(int64_t runs, int most)
{
    int team = 1;
    while (team < most && team * USUAL_TURNS < runs)
        team *= 2;
    return team;
}

static bool is_aligned(const opc_case *c, const opc_shape *extent, int axis)
{
    return axis == extent->rank - 1 && extent->dim[axis] % WIDTH == 0 && opc_is_dense(c->input) &&
           opc_is_dense(&c->dst);
}

static int usual_group(const opc_limits *limits)
{
    return opc_fit_group(limits, limits->gpu ? 256 : 64);
}

/* Even a short row is split, so that small cases race too. */
int64_t opc_row_parts(const opc_planner *planner, const opc_shape *extent)
{
    enum { ENOUGH_TEAMS = 2048 };
    row_counts counts = count_rows(planner->c, extent, WIDTH);
    int team = team_for(counts.runs / 2, usual_group(planner->limits));
    return opc_min(opc_ceil_div(counts.runs, 2 * team), opc_max(ENOUGH_TEAMS / counts.rows, 2));
}

void opc_plan_row_teams(opc_planner *planner, const opc_shape *extent, opc_row_teams how,
                        const char *kernel)
{
    const opc_case *c = planner->c;
    bool specialised = planner->build != OPC_GENERIC;
    row_counts counts = plan_rows(planner, extent, WIDTH);
    int group = usual_group(planner->limits);
    /* A larger work-group keeps a longer row in its registers. */
    if (specialised && how != OPC_SPLIT && planner->limits->gpu && counts.runs > group * MOST_KEPT)
        group = opc_fit_group(planner->limits, 1024);
    int team = team_for(how == OPC_SPLIT ? counts.runs / 2 : counts.runs, group);
    if (how == OPC_SUB_GROUPS)
        team = group = specialised ? (int)opc_min(opc_max(team, 32), group) : group;
    opc_plan_teams(planner, group, how == OPC_SUB_GROUPS);
    int64_t teams = how == OPC_SPLIT ? opc_row_parts(planner, extent) : 1;
    int64_t turns = opc_ceil_div(counts.runs, teams * team);
    opc_plan_define(planner, "WIDTH", WIDTH);
    opc_plan_define(planner, "ALIGNED", specialised && is_aligned(c, extent, counts.axis));
    /* Each turn that is kept has its own copy of the post-ops. */
    opc_plan_define(planner, "KEEPS",
                    specialised && turns <= MOST_KEPT && turns * c->post.count <= 8 ? turns : 0);
    opc_plan_arg(planner, "TEAM", team);
    opc_plan_arg(planner, "PARTS", teams);
    opc_plan_arg(planner, "TURNS", turns);
    opc_plan_source(planner, "row_team.cl");
    size_t items = (size_t)(counts.rows * teams * team);
    opc_plan_launch(planner, (opc_nd_range){kernel, 1, {items}, {(size_t)group}});
}

void opc_plan_broadcast(opc_planner *planner, const opc_shape *shape, int rank)
{
    int64_t *pitches = opc_plan_array(planner, "BROADCAST", OPC_MAX_RANK), pitch = 1;
    for (int own = shape->rank - 1; own >= 0; pitch *= shape->dim[own--])
        if (shape->dim[own] > 1)
            pitches[opc_geometry_axis(rank, rank - shape->rank + own)] = pitch;
}

/* An array's elements, unlike a scalar argument, do not count as indices. */
void opc_plan_float(opc_planner *planner, const char *name, double value)
{
    *opc_plan_array(planner, name, 1) = (int32_t)opc_bits_from_float((float)value);
}
