#include "ocl/planner/planner.h"

#include <assert.h>
#include <stdlib.h>

#include "ocl/planner/post.h"

/* Half of int's range, which leaves room for a tile past the end and for a sum of two indices. */
#define NARROW_INDEX_LIMIT 0x1p30

/* Above this many outputs, a second stage's buffer would cost more than a build. */
#define LARGEST_SPLIT (1 << 22)

int opc_plan_parameter(const opc_planner *planner, const char *name)
{
    const opc_parameter *rows = planner->kernel->variant->parameters;
    int i = 0;
    while (strcmp(rows[i].name, name) != 0)
        i++;
    return planner->kernel->parameter[i];
}

void opc_plan_source(opc_planner *planner, const char *name)
{
    assert(planner->stage.source_count < OPC_COUNT(planner->stage.source));
    planner->stage.source[planner->stage.source_count++] = name;
}

static void add_constant(opc_planner *planner, opc_constant constant)
{
    assert(planner->stage.constant_count < OPC_COUNT(planner->stage.constant));
    planner->stage.constant[planner->stage.constant_count++] = constant;
}

void opc_plan_define(opc_planner *planner, const char *name, int64_t value)
{
    if (!strcmp(name, "WIDTH")) /* the vectors of base.cl, on which post-ops work */
        planner->plan->lanes = (int)opc_max(planner->plan->lanes, value);
    add_constant(planner, (opc_constant){name, OPC_DEFINE, .value = value});
}

void opc_plan_names(opc_planner *planner, const char *prefix, const char *const *names)
{
    add_constant(planner, (opc_constant){prefix, OPC_NAMES, .names = names});
}

static int64_t *add_argument(opc_planner *planner, const char *name, opc_constant_kind kind,
                             int count)
{
    assert(planner->stage.table_count + count <= OPC_COUNT(planner->stage.table));
    add_constant(planner,
                 (opc_constant){name, kind, .first = planner->stage.table_count, .count = count});
    planner->stage.table_count += count;
    return memset(planner->stage.table + planner->stage.table_count - count, 0,
                  (size_t)count * sizeof(int64_t));
}

void opc_plan_arg(opc_planner *planner, const char *name, int64_t value)
{
    *add_argument(planner, name, OPC_SCALAR, 1) = value;
    opc_plan_reach(planner, (double)value);
}

int64_t *opc_plan_array(opc_planner *planner, const char *name, int count)
{
    return add_argument(planner, name, OPC_ARRAY, count);
}

void opc_tensor_fields(const opc_tensor *tensor, int64_t fields[OPC_TENSOR_FIELDS])
{
    opc_tensor rows = opc_as_rows(tensor);
    opc_geometry g = opc_geometry_of(&rows);
    memcpy(fields, g.size, sizeof g.size);
    memcpy(fields + OPC_MAX_RANK, g.pitch, sizeof g.pitch);
    fields[2 * OPC_MAX_RANK] = g.origin;
    fields[2 * OPC_MAX_RANK + 1] = __builtin_ctzll((uint64_t)g.n_block);
    fields[2 * OPC_MAX_RANK + 2] = __builtin_ctzll((uint64_t)g.c_block);
}

void opc_plan_tensor(opc_planner *planner, const char *name, const opc_tensor *tensor)
{
    opc_tensor_fields(tensor, opc_plan_array(planner, name, OPC_TENSOR_FIELDS));
}

void opc_plan_reach(opc_planner *planner, double index)
{
    planner->stage.wide |= fabs(index) >= NARROW_INDEX_LIMIT;
}

static void use_buffer(opc_planner *planner, int buffer, opc_argument how)
{
    how.buffer = buffer;
    if (how.kind == OPC_ARG_START)
        opc_launch_add(&planner->stage.arguments, (opc_argument){OPC_ARG_MEMORY, .buffer = buffer});
    opc_launch_add(&planner->stage.arguments, how);
    opc_plan_reach(planner, (double)planner->plan->buffer[buffer].elements);
}

static const opc_argument with_start = {OPC_ARG_START, .bytes = sizeof(uint32_t)};

void opc_plan_buffer_as(opc_planner *planner, opc_buffer buffer, opc_argument how)
{
    use_buffer(planner, opc_plan_add_buffer(planner->plan, buffer), how);
}

void opc_plan_buffer(opc_planner *planner, opc_buffer buffer)
{
    opc_plan_buffer_as(planner, buffer, with_start);
}

void opc_plan_input(opc_planner *planner, int input)
{
    /* The plan's own case outlives the planner, and the buffer borrows its tensor's name. */
    if (input == 0 && planner->earlier_result >= 0)
        use_buffer(planner, planner->earlier_result, with_start);
    else
        opc_plan_buffer(planner, input < 0 ? (opc_buffer){.name = "unused"}
                                           : opc_input_buffer(planner->plan->c, input, false));
}

void opc_plan_sub_groups(opc_planner *planner, int size)
{
    planner->plan->sub_groups = opc_sub_groups_of(planner->limits, size);
    if (!strcmp(planner->plan->sub_groups, "intel"))
        opc_plan_define(planner, "SUB_GROUPS_INTEL", 1);
    if (!strcmp(planner->plan->sub_groups, "khronos")) {
        opc_plan_define(planner, "SUB_GROUPS_KHRONOS", 1);
        planner->stage.standard =
            planner->limits->version >= 30 ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    }
    opc_plan_define(planner, "SUB_GROUP_SIZE", size);
    opc_plan_source(planner, "sub_group.cl");
}

void opc_plan_launch(opc_planner *planner, opc_nd_range range)
{
    opc_launch *launch =
        opc_plan_add_launch(planner->plan, planner->plan->program_count, range.kernel);
    launch->dimensions = range.dimensions;
    for (int i = 0; i < range.dimensions; i++) {
        launch->local[i] = range.local[i];
        launch->global[i] = (size_t)opc_round_up((int64_t)range.global[i], (int64_t)range.local[i]);
        opc_plan_reach(planner, (double)launch->global[i]);
    }
}

void opc_plan_launch_items(opc_planner *planner, const char *kernel, int64_t items)
{
    /* One size for all cases, since PoCL compiles again for each. */
    const opc_limits *limits = planner->limits;
    int64_t largest = opc_min((int64_t)limits->largest_group, (int64_t)limits->largest_range[0]);
    size_t local = (size_t)opc_min(128, opc_max(largest, 1));
    opc_plan_launch(planner, (opc_nd_range){kernel, 1, {(size_t)items}, {local}});
}

void opc_plan_local_memory(opc_planner *planner, size_t bytes)
{
    if (bytes > planner->limits->local_memory)
        opc_plan_skip(planner->plan, "it needs %zu bytes of local memory, and the device has %zu",
                      bytes, (size_t)planner->limits->local_memory);
}

/* For planner->c, with sources of `type`, and buffer number `dst` as the output. */
static void begin_stage(opc_planner *planner, opc_type type, int dst, bool direct)
{
    static const char *const tables[OPC_MAX_PROGRAMS] = {"arguments", "post_arguments"};
    opc_stage *stage = &planner->stage;
    stage->source_count = stage->constant_count = stage->table_count = 0;
    stage->arguments.argument_count = 0;
    stage->table_buffer = planner->plan->buffer_count;
    stage->limits = planner->limits;
    stage->wide = false;
    stage->standard = "";
    opc_plan_source(planner, "base.cl");
    opc_plan_source(planner, "element.cl");
    opc_plan_source(planner, "post.cl");
    opc_plan_source(planner, "output.cl");
    opc_plan_define(planner, "SPECIALISED", planner->build != OPC_GENERIC);
    opc_plan_buffer(planner, (opc_buffer){tables[planner->plan->program_count], .type = OPC_S32});
    use_buffer(planner, dst, with_start);
    opc_plan_tensor(planner, "DST", &planner->c->dst);
    opc_plan_arg(planner, "TYPE", type);
    opc_plan_post(planner);
    /*
     * A generic program takes every type. But Clover, of OpenCL 1.1, cannot compile vload_half, so
     * up to that version the direct kernels have a second program without it.
     */
    bool every_type = planner->build == OPC_GENERIC && (!direct || planner->limits->version > 11);
    bool halves = type == OPC_F16 || planner->c->dst_type == OPC_F16;
    for (int i = 0; i < planner->c->inputs; i++) /* block formats have f16 scales */
        halves |= planner->c->input[i].type == OPC_F16 || planner->c->input[i].format;
    opc_plan_define(planner, "HAS_F16", halves || every_type);
}

static opc_status store_table(opc_planner *planner)
{
    const opc_stage *stage = &planner->stage;
    opc_buffer *buffer = &planner->plan->buffer[stage->table_buffer];
    buffer->elements = stage->table_count * (stage->wide ? 2 : 1);
    int32_t *words = buffer->contents = calloc((size_t)buffer->elements, sizeof *words);
    if (!words)
        return opc_no_memory();
    /* A driver that runs the generic program in place of a specialised one must not get by. */
    if (planner->build != OPC_GENERIC)
        return OPC_OK;
    if (stage->wide)
        memcpy(words, stage->table, opc_buffer_bytes(buffer));
    for (int i = 0; i < stage->table_count && !stage->wide; i++)
        words[i] = (int32_t)stage->table[i];
    return OPC_OK;
}

/* A piece of a launch has a smaller range, so a kernel that asks for that must run whole. */
static void allow_pieces(const opc_planner *planner, const opc_program *program)
{
    opc_plan *plan = planner->plan;
    if (strstr(program->source, "get_global_size") || strstr(program->source, "get_num_groups"))
        return;
    for (opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
        if (&plan->program[l->program] == program)
            l->divisible_work = opc_case_work(planner->c);
}

static opc_status end_stage(opc_planner *planner, const opc_plan_options *options)
{
    opc_plan *plan = planner->plan;
    const opc_stage *stage = &planner->stage;
    for (opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
        for (int i = 0; l->program == plan->program_count && i < stage->arguments.argument_count;
             i++)
            opc_launch_add(l, stage->arguments.argument[i]);
    if (stage->wide)
        opc_plan_require(plan, OPC_HAS_LONG);

    opc_program *program = &plan->program[plan->program_count++];
    program->reused = planner->build == OPC_GENERIC;
    FILE *out = open_memstream(&program->source, &program->length);
    if (!out)
        return opc_no_memory();
    opc_write_program(out, stage, planner->build, options->files);
    if (fclose(out))
        return opc_no_memory();
    OPC_TRY(opc_program_set_build(plan, program, planner->build, stage->standard,
                                  options->build_options));
    allow_pieces(planner, program);
    return store_table(planner);
}

static opc_status plan_variant(opc_planner *planner, int dst, const opc_plan_options *options)
{
    const opc_variant *variant = planner->kernel->variant;
    begin_stage(planner, planner->c->type, dst, variant == opc_variants_of(planner->c->op)[0]);
    if (variant->needs & OPC_HAS_HALF) {
        opc_plan_define(planner, "NATIVE_HALF", 1);
        opc_plan_define(planner, "HALF_DENORMALS", planner->limits->half_denormals);
    }
    variant->plan(planner);
    return end_stage(planner, options);
}

/* Whether the case is one for two stages. If so, `bare` is the first stage's. */
static bool splits(const opc_planner *planner, opc_case *bare)
{
    const opc_case *c = planner->c;
    if (!opc_chain_is_transcendental(&c->post) || planner->build != OPC_GENERIC ||
        c->op->is_identity || planner->plan->buffer[OPC_BUFFER_DST].elements > LARGEST_SPLIT)
        return false;
    *bare = *c;
    bare->post.count = 0;
    bare->dst_type = bare->dst.type = c->integer ? OPC_S32 : OPC_F32;
    return planner->kernel->variant->takes(bare);
}

static opc_status plan_two_stages(opc_planner *planner, opc_case *stage_case,
                                  const opc_plan_options *options)
{
    opc_plan *plan = planner->plan;
    opc_tensor result = stage_case->dst;
    int buffer = opc_plan_add_buffer(plan, (opc_buffer){"op_result", result.type,
                                                        plan->buffer[OPC_BUFFER_DST].elements,
                                                        .access = OPC_SCRATCH});
    planner->c = stage_case;
    OPC_TRY(plan_variant(planner, buffer, options));

    const opc_op *const *identity = opc_ops;
    while (!(*identity)->is_identity)
        identity++;
    *stage_case = *plan->c;
    stage_case->input[0] = result;
    planner->earlier_result = buffer;
    begin_stage(planner, result.type, OPC_BUFFER_DST, true);
    opc_variants_of(*identity)[0]->plan(planner);
    return end_stage(planner, options);
}

opc_status opc_kernel_plan(const opc_kernel *kernel, const opc_case *c,
                           const opc_plan_options *options, opc_plan *plan)
{
    const opc_variant *variant = kernel->variant;
    opc_plan_begin(plan, c, options->limits);
    if (!variant->takes(c)) {
        opc_plan_skip(plan, "variant %s takes only %s", variant->name, variant->cases);
        return OPC_OK;
    }
    if (variant->provide)
        return variant->provide(kernel, c, options, plan);
    opc_planner planner = {c, kernel, kernel->build, options->limits, plan, .earlier_result = -1};
    opc_case bare;
    OPC_TRY(splits(&planner, &bare) ? plan_two_stages(&planner, &bare, options)
                                    : plan_variant(&planner, OPC_BUFFER_DST, options));
    opc_plan_check_limits(plan);
    opc_plan_require(plan, variant->needs);
    return OPC_OK;
}
