#include "ocl/plan.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "ocl/post.h"

/* Half of int's range, which leaves room for a tile past the end and for a sum of two indices. */
#define NARROW_INDEX_LIMIT 0x1p30

/* Above this many outputs, a second stage's buffer would cost more than a build. */
#define LARGEST_SPLIT (1 << 22)

static opc_stage *current(opc_plan *plan)
{
    return &plan->stage[plan->stage_count - 1];
}

void opc_plan_source(opc_plan *plan, const char *name)
{
    assert(current(plan)->source_count < OPC_COUNT(current(plan)->source));
    current(plan)->source[current(plan)->source_count++] = name;
}

static void add_constant(opc_plan *plan, opc_constant constant)
{
    assert(current(plan)->constant_count < OPC_COUNT(current(plan)->constant));
    current(plan)->constant[current(plan)->constant_count++] = constant;
}

void opc_plan_flavour(opc_plan *plan, const char *name, int64_t value)
{
    add_constant(plan, (opc_constant){name, OPC_FLAVOUR, .value = value});
}

void opc_plan_names(opc_plan *plan, const char *prefix, const char *const *names)
{
    add_constant(plan, (opc_constant){prefix, OPC_NAMES, .names = names});
}

static int64_t *add_argument(opc_plan *plan, const char *name, opc_constant_kind kind, int count)
{
    assert(current(plan)->table_count + count <= OPC_COUNT(current(plan)->table));
    add_constant(plan,
                 (opc_constant){name, kind, .first = current(plan)->table_count, .count = count});
    current(plan)->table_count += count;
    return memset(current(plan)->table + current(plan)->table_count - count, 0,
                  (size_t)count * sizeof(int64_t));
}

void opc_plan_arg(opc_plan *plan, const char *name, int64_t value)
{
    *add_argument(plan, name, OPC_SCALAR, 1) = value;
    opc_plan_reach(plan, (double)value);
}

int64_t *opc_plan_array(opc_plan *plan, const char *name, int count)
{
    return add_argument(plan, name, OPC_ARRAY, count);
}

void opc_tensor_fields(const opc_tensor *tensor, int64_t fields[OPC_TENSOR_FIELDS])
{
    opc_geometry g = opc_geometry_of(tensor);
    memcpy(fields, g.size, sizeof g.size);
    memcpy(fields + OPC_MAX_RANK, g.pitch, sizeof g.pitch);
    fields[2 * OPC_MAX_RANK] = g.origin;
    fields[2 * OPC_MAX_RANK + 1] = __builtin_ctzll((uint64_t)g.n_block);
    fields[2 * OPC_MAX_RANK + 2] = __builtin_ctzll((uint64_t)g.c_block);
}

void opc_plan_tensor(opc_plan *plan, const char *name, const opc_tensor *tensor)
{
    opc_tensor_fields(tensor, opc_plan_array(plan, name, OPC_TENSOR_FIELDS));
}

void opc_plan_reach(opc_plan *plan, double index)
{
    current(plan)->wide |= fabs(index) >= NARROW_INDEX_LIMIT;
}

static int add_buffer(opc_plan *plan, opc_buffer buffer)
{
    assert(plan->buffer_count < OPC_MAX_BUFFERS);
    plan->buffer[plan->buffer_count] = buffer;
    return plan->buffer_count++;
}

static void use_buffer(opc_plan *plan, int buffer)
{
    current(plan)->buffer[current(plan)->buffer_count++] = buffer;
    opc_plan_reach(plan, (double)plan->buffer[buffer].elements);
}

void opc_plan_buffer(opc_plan *plan, opc_buffer buffer)
{
    use_buffer(plan, add_buffer(plan, buffer));
}

static void fill_input(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                       void *data)
{
    opc_pack_input(&plan->c->input[buffer->detail], inputs->data[buffer->detail], data);
}

void opc_plan_input(opc_plan *plan, int input)
{
    opc_buffer buffer = {.name = "unused"};
    if (input >= 0) {
        const opc_tensor *tensor = &plan->c->input[input];
        buffer = (opc_buffer){tensor->name, tensor->type, opc_geometry_of(tensor).elements,
                              fill_input, .detail = input};
    }
    opc_plan_buffer(plan, buffer);
}

const void *opc_buffer_as_given(const opc_plan *plan, const opc_buffer *buffer,
                                const opc_inputs *inputs)
{
    bool as_given = buffer->fill == fill_input && opc_is_dense(&plan->c->input[buffer->detail]);
    return as_given ? inputs->data[buffer->detail] : NULL;
}

void opc_plan_copy(opc_plan *plan, const opc_tensor *tensor)
{
    opc_plan_tensor(plan, "SRC", tensor);
    opc_plan_source(plan, "convert_direct.cl");
    opc_plan_launch_items(plan, "convert_direct", opc_elements(&tensor->shape));
}

const char *opc_sub_groups_of(const opc_limits *limits, int size)
{
    if (limits->intel_sub_groups & (unsigned)size)
        return "intel";
    return limits->khronos_shuffles ? "khronos" : "local memory";
}

void opc_plan_sub_groups(opc_plan *plan, int size)
{
    plan->sub_groups = opc_sub_groups_of(plan->limits, size);
    if (!strcmp(plan->sub_groups, "intel"))
        opc_plan_flavour(plan, "SUB_GROUPS_INTEL", 1);
    if (!strcmp(plan->sub_groups, "khronos")) {
        opc_plan_flavour(plan, "SUB_GROUPS_KHRONOS", 1);
        /* Compilers declare the Khronos functions only from OpenCL C 2.0 on. */
        current(plan)->standard = plan->limits->version >= 30 ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    }
    opc_plan_flavour(plan, "SUB_GROUP_SIZE", size);
    opc_plan_source(plan, "sub_group.cl");
}

void opc_plan_launch(opc_plan *plan, opc_launch launch)
{
    size_t group = 1;
    for (int i = 0; i < launch.dimensions; i++) {
        launch.global[i] =
            (size_t)opc_round_up((int64_t)launch.global[i], (int64_t)launch.local[i]);
        opc_plan_reach(plan, (double)launch.global[i]);
        group *= launch.local[i];
        if (launch.local[i] > plan->limits->largest_range[i])
            opc_plan_skip(plan,
                          "it needs %zu work-items along dimension %d of a work-group, and the "
                          "device allows %zu",
                          launch.local[i], i, plan->limits->largest_range[i]);
    }
    if (group > plan->limits->largest_group)
        opc_plan_skip(plan, "it needs work-groups of %zu, and the device's largest has %zu", group,
                      plan->limits->largest_group);
    assert(current(plan)->launch_count < OPC_COUNT(current(plan)->launch));
    current(plan)->launch[current(plan)->launch_count++] = launch;
}

void opc_plan_launch_items(opc_plan *plan, const char *kernel, int64_t items)
{
    /* One size for all cases, since PoCL compiles again for each. */
    const opc_limits *limits = plan->limits;
    int64_t largest = opc_min((int64_t)limits->largest_group, (int64_t)limits->largest_range[0]);
    size_t local = (size_t)opc_min(128, opc_max(largest, 1));
    opc_plan_launch(plan, (opc_launch){kernel, 1, {(size_t)items}, {local}});
}

void opc_plan_local_memory(opc_plan *plan, size_t bytes)
{
    if (bytes > plan->limits->local_memory)
        opc_plan_skip(plan, "it needs %zu bytes of local memory, and the device has %zu", bytes,
                      (size_t)plan->limits->local_memory);
}

void opc_plan_skip(opc_plan *plan, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(plan->skip, sizeof plan->skip, format, args);
    va_end(args);
}

static void fill_table(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                       void *data)
{
    (void)inputs;
    const opc_stage *stage = &plan->stage[buffer->detail];
    /* A driver that runs the generic program in place of a specialised one must not get by. */
    if (plan->build != OPC_GENERIC)
        memset(data, 0, opc_buffer_bytes(buffer));
    else if (stage->wide)
        memcpy(data, stage->table, opc_buffer_bytes(buffer));
    else
        for (int i = 0; i < stage->table_count; i++)
            ((int32_t *)data)[i] = (int32_t)stage->table[i];
}

static void check_limits(opc_plan *plan)
{
    const opc_limits *limits = plan->limits;
    double total = 0;
    for (int i = 0; i < plan->buffer_count; i++) {
        double bytes = (double)opc_buffer_bytes(&plan->buffer[i]) + 2 * OPC_GUARD;
        if (bytes > (double)limits->largest_buffer)
            opc_plan_skip(plan, "%s needs %.0f bytes, and the device's largest buffer has %.0f",
                          plan->buffer[i].name, bytes, (double)limits->largest_buffer);
        total += bytes;
    }
    if (total > (double)limits->memory)
        opc_plan_skip(plan, "its buffers need %.0f bytes, and the device has %.0f", total,
                      (double)limits->memory);
    if (plan->stage[0].wide && !limits->has_long)
        opc_plan_skip(plan, "its indices need 64-bit integers, which the device lacks");
    if (plan->variant->native_half && !limits->has_half)
        opc_plan_skip(plan, "the device lacks cl_khr_fp16 with Inf, NaN and rounding to nearest");
}

/* For plan->c, with sources of `type`, and buffer number `dst` as the output. */
static void begin_stage(opc_plan *plan, opc_type type, int dst, bool direct)
{
    static const char *const tables[OPC_MAX_STAGES] = {"arguments", "post_arguments"};
    int stage = plan->stage_count++;
    current(plan)->standard = "";
    opc_plan_source(plan, "base.cl");
    opc_plan_source(plan, "element.cl");
    opc_plan_source(plan, "post.cl");
    opc_plan_source(plan, "output.cl");
    opc_plan_flavour(plan, "SPECIALISED", plan->build != OPC_GENERIC);
    opc_plan_buffer(plan,
                    (opc_buffer){tables[stage], OPC_S32, .fill = fill_table, .detail = stage});
    use_buffer(plan, dst);
    opc_plan_tensor(plan, "DST", &plan->c->dst);
    opc_plan_arg(plan, "TYPE", type);
    opc_plan_post(plan);
    /* A driver that cannot compile vload_half, such as Clover, still runs the direct kernels. */
    opc_plan_flavour(plan, "HAS_F16",
                     type == OPC_F16 || plan->c->dst_type == OPC_F16 ||
                         (!direct && plan->build == OPC_GENERIC));
}

static void plan_variant(opc_plan *plan, int dst)
{
    begin_stage(plan, plan->c->type, dst, plan->variant == opc_variants_of(plan->c->op)[0]);
    if (plan->variant->native_half) {
        opc_plan_flavour(plan, "NATIVE_HALF", 1);
        opc_plan_flavour(plan, "HALF_DENORMALS", plan->limits->half_denormals);
    }
    plan->variant->plan(plan);
}

/* Adds both stages and returns true, if the case is one to split. */
static bool plan_split(opc_plan *plan)
{
    const opc_case *c = plan->c;
    if (!opc_chain_is_transcendental(&c->post) || plan->build != OPC_GENERIC ||
        c->op == &opc_convert_op || plan->buffer[OPC_BUFFER_DST].elements > LARGEST_SPLIT)
        return false;
    opc_case bare = *c;
    bare.post.count = 0;
    bare.dst_type = bare.dst.type = c->integer ? OPC_S32 : OPC_F32;
    if (!plan->variant->takes(&bare))
        return false;

    int result = add_buffer(plan, (opc_buffer){"op_result", bare.dst_type,
                                               plan->buffer[OPC_BUFFER_DST].elements,
                                               .access = OPC_SCRATCH});
    plan->c = &bare;
    plan_variant(plan, result);
    plan->c = c;
    begin_stage(plan, bare.dst_type, OPC_BUFFER_DST, true);
    use_buffer(plan, result);
    opc_plan_copy(plan, &bare.dst);
    return true;
}

void opc_plan_make(opc_plan *plan, const opc_case *c, const opc_variant *variant, opc_build build,
                   const opc_limits *limits)
{
    *plan = (opc_plan){.c = c, .variant = variant, .build = build, .limits = limits};
    if (!variant->takes(c)) {
        opc_plan_skip(plan, "variant %s takes only %s", variant->name, variant->cases);
        return;
    }
    add_buffer(plan, (opc_buffer){"dst", c->dst_type, opc_geometry_of(&c->dst).elements,
                                  .access = OPC_WRITTEN});
    if (!plan_split(plan))
        plan_variant(plan, OPC_BUFFER_DST);
    for (const opc_stage *stage = plan->stage; stage < plan->stage + plan->stage_count; stage++)
        plan->buffer[stage->buffer[0]].elements = stage->table_count * (stage->wide ? 2 : 1);
    check_limits(plan);
}
