/* The host program: repro.c.in, with the plan's calls written out one by one. */
#include <inttypes.h>

#include "conformance/reproducer/template.h"
#include "ref/core/judge.h"

static void write_string(FILE *out, const char *before, const char *text, const char *after)
{
    fprintf(out, "%s\"", before);
    for (; text && *text; text++) {
        bool plain = *text >= ' ' && *text <= '~' && !strchr("\"\\?", *text);
        fprintf(out, plain ? "%c" : "\\%03o", (unsigned char)*text);
    }
    fprintf(out, "\"%s", after);
}

static void write_axes(FILE *out, const opc_tensor *dst)
{
    opc_geometry g = opc_geometry_of(dst);
    fprintf(out,
            "#define ELEMENTS %" PRId64 "\n#define RANK %d\n#define ORIGIN %" PRId64 "\n"
            "static const struct {\n    size_t size, block, pitch, pitch_in_block;\n} axes[] = {",
            opc_elements(&dst->shape), dst->shape.rank, g.origin);
    for (int axis = 0; axis < dst->shape.rank; axis++)
        fprintf(out, "%s{%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "}", axis ? ", " : "",
                dst->shape.dim[axis],
                axis == 0   ? g.n_block
                : axis == 1 ? g.c_block
                            : 1,
                g.pitch[opc_geometry_axis(dst->shape.rank, axis)], axis == 0 ? g.c_block : 1);
    fputs("};\n", out);
}

static bool has_aggregate_limit(const opc_result *result)
{
    return !opc_result_is_exact(result) && opc_aggregate_limit(result) > 0;
}

static void write_constants(FILE *out, const opc_reproduction *what)
{
    static const char *const elements[OPC_TYPES] = {
        [OPC_F32] = "float", [OPC_F16] = "half", [OPC_BF16] = "ushort",
        [OPC_S32] = "int",   [OPC_S8] = "char",  [OPC_U8] = "uchar"};
    const json_t *device = what->device;
    const opc_tensor *dst = &what->result->c.dst;
    write_string(out, "#define CASE ",
                 what->plan->answer ? "A reduced kernel" : what->plan->c->line, "\n");
    write_string(out, "#define DEVICE ", json_string_value(json_object_get(device, "name")), "\n");
    write_string(out, "#define PLATFORM ", json_string_value(json_object_get(device, "platform")),
                 "\n");
    write_string(out, "#define DRIVER ",
                 json_string_value(json_object_get(device, "driver_version")), "\n");
    fprintf(out, "#define GUARD %zu\n\n/* The output, and where its elements lie. */\n",
            opc_guard_bytes(what->plan->limits));
    fprintf(out, "typedef cl_%s element;\n", elements[dst->type]);
    if (has_aggregate_limit(what->result))
        fprintf(out, "#define AGGREGATE_LIMIT %#.17g\n", opc_aggregate_limit(what->result));
    write_axes(out, dst);
}

static void write_image(FILE *out, const opc_plan *plan, const opc_argument *a)
{
    static const char *const types[OPC_TYPES] = {"FLOAT",        "HALF_FLOAT",  "UNSIGNED_INT16",
                                                 "SIGNED_INT32", "SIGNED_INT8", "UNSIGNED_INT8"};
    const opc_buffer *buffer = &plan->buffer[a->buffer];
    size_t size[2];
    opc_image_size(plan, a, size);
    fprintf(out, "cl_mem, image_of(%s, (cl_image_format){CL_%.*s, CL_%s}, %zu, %zu)", buffer->name,
            (int)a->channels, "RGBA", types[buffer->type], size[0],
            a->kind == OPC_ARG_IMAGE_2D ? size[1] : 0);
}

static void write_value(FILE *out, const opc_argument *a)
{
    if (a->bytes == sizeof(int32_t)) {
        fprintf(out, "cl_int, %" PRId32, (int32_t)opc_load_bits(OPC_S32, a->value, 0));
        return;
    }
    fprintf(out, "cl_uchar[%zu]", a->bytes);
    for (size_t i = 0; i < a->bytes; i++)
        fprintf(out, ", %d", a->value[i]);
}

static void write_argument(FILE *out, const opc_plan *plan, const opc_argument *a, int index)
{
    const opc_buffer *buffer = &plan->buffer[a->buffer];
    if (a->kind == OPC_ARG_LOCAL) {
        fprintf(out, "    CHECK(clSetKernelArg(kernel, %d, %zu, NULL));\n", index, a->bytes);
        return;
    }
    fprintf(out, "    SET(%d, ", index);
    if (a->kind == OPC_ARG_VALUE)
        write_value(out, a);
    else if (a->kind == OPC_ARG_START)
        fputs(a->bytes == sizeof(uint32_t) ? "cl_uint, GUARD" : "cl_ulong, GUARD", out);
    else if (!buffer->elements) /* any memory will do, but the kernel adds GUARD to it */
        fputs(a->kind == OPC_ARG_MEMORY ? "cl_mem, unused" : "cl_mem, NULL", out);
    else if (a->kind == OPC_ARG_MEMORY)
        fprintf(out, "cl_mem, %s.whole", buffer->name);
    else if (a->kind == OPC_ARG_SUB_BUFFER)
        fprintf(out, "cl_mem, data_of(%s)", buffer->name);
    else
        write_image(out, plan, a);
    fputs(");\n", out);
}

static void write_launch(FILE *out, const opc_plan *plan, const opc_launch *l)
{
    fprintf(out, "\n    %skernel = clCreateKernel(%s_program",
            l == plan->launch ? "cl_kernel " : "", opc_program_file(l->program));
    write_string(out, ", ", l->kernel, ", &error);\n    check(error, \"clCreateKernel\");\n");
    for (int i = 0; i < l->argument_count; i++)
        write_argument(out, plan, &l->argument[i], i);
    fprintf(out, "    launch(kernel, %d", l->dimensions);
    const size_t *ranges[] = {l->offset, l->global, l->local};
    for (int i = 0; i < OPC_COUNT(ranges); i++) {
        bool given = ranges[i][0] || ranges[i][1] || ranges[i][2];
        for (int d = 0; given && d < l->dimensions; d++)
            fprintf(out, d ? ", %zu" : ", (size_t[]){%zu", ranges[i][d]);
        fputs(given ? "}" : ", NULL", out);
    }
    fputs(");\n", out);
}

/* Whether an argument of this kind has a buffer that the case uses, or else one that it does not.
 */
static bool passes(const opc_plan *plan, opc_argument_kind kind, bool used)
{
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
        for (int i = 0; i < l->argument_count; i++)
            if (l->argument[i].kind == kind &&
                (plan->buffer[l->argument[i].buffer].elements > 0) == used)
                return true;
    return false;
}

static void write_calls(FILE *out, const opc_reproduction *what)
{
    const opc_plan *plan = what->plan;
    const opc_buffer *end = plan->buffer + plan->buffer_count;
    for (int i = 0; i < plan->program_count; i++) {
        fprintf(out, "    cl_program %s_program = build(\"%s.%s\"", opc_program_file(i),
                opc_program_file(i), plan->program[i].form == OPC_FROM_SPIRV ? "spv" : "cl");
        write_string(out, ", ", plan->program[i].options, ");\n");
    }
    for (const opc_buffer *b = plan->buffer; b < end; b++)
        if (b->elements)
            fprintf(out, "    buffer %s = load(\"%s.bin\");\n", b->name, b->name);
    if (passes(plan, OPC_ARG_MEMORY, false))
        fputs("    cl_mem unused = clCreateBuffer(context, CL_MEM_READ_WRITE, 2 * GUARD, NULL, "
              "NULL);\n",
              out);
    for (int i = 0; i < plan->launch_count; i++)
        write_launch(out, plan, &plan->launch[i]);
    fputs("\n    CHECK(clWaitForEvents(1, &done));\n    int faults = 0;\n", out);
    for (const opc_buffer *b = plan->buffer; b < end; b++)
        if (b->elements)
            fprintf(out, "    faults += read_back(%s, %d);\n", b->name, b->access == OPC_READ);
}

void opc_write_host_program(FILE *out, const opc_reproduction *what)
{
    const opc_plan *plan = what->plan;
    const opc_case *c = &what->result->c;
    const struct {
        const char *tag;
        bool holds;
    } rows[] = {
        {opc_types[c->dst.type].name, true},
        {"BINARY", plan->program->form == OPC_FROM_BINARY},
        {"SPIRV", plan->program->form == OPC_FROM_SPIRV},
        {"SUB_BUFFER", passes(plan, OPC_ARG_SUB_BUFFER, true)},
        {"IMAGE", passes(plan, OPC_ARG_IMAGE_BUFFER, true) || passes(plan, OPC_ARG_IMAGE_2D, true)},
        {"INTERVALS", !opc_result_is_exact(what->result)},
        {"AGGREGATE", has_aggregate_limit(what->result)},
        {"SIGNED_ZERO", opc_result_keeps_signs(what->result) && !opc_is_integer(c->dst.type)},
        {"FLUSHED", what->result->flushed},
        {"MAPPED", plan->transfer != OPC_COPIED},
        {"HOST_MEMORY", plan->transfer == OPC_HOST_MEMORY},
        {"UNORDERED", plan->out_of_order},
        {"PADDED", opc_is_padded(&c->dst)},
    };
    char buffer[256];
    opc_text tags = opc_text_over(buffer, sizeof buffer);
    for (int i = 0; i < OPC_COUNT(rows); i++)
        opc_text_add(&tags, " %s ", rows[i].holds ? rows[i].tag : "");
    static const opc_template_part parts[] = {
        {"constants", write_constants}, {"calls", write_calls}, {0}};
    opc_write_template(out, "repro.c.in", buffer, parts, what);
}
