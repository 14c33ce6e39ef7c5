/* repro.c.in is the fixed part of the reproducer's program. */
#include "conformance/reproducer/reproducer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "conformance/plan/guards.h"

static const char *program_name(int program)
{
    return program ? "post" : "kernel";
}

typedef struct {
    FILE *out;
    char path[PATH_MAX];
} file;

static opc_status open_file(file *f, const char *dir, const char *name, const char *extension)
{
    if (snprintf(f->path, sizeof f->path, "%s/%s%s", dir, name, extension) >= (int)sizeof f->path)
        return opc_fail("the path %s is too long", dir);
    f->out = fopen(f->path, "wb");
    return f->out ? OPC_OK : opc_fail("cannot write %s: %s", f->path, strerror(errno));
}

static opc_status close_file(file *f)
{
    bool failed = ferror(f->out);
    failed |= fclose(f->out) != 0;
    return failed ? opc_fail("cannot write %s: %s", f->path, strerror(errno)) : OPC_OK;
}

static opc_status write_data(const char *dir, const char *name, const void *data, size_t bytes)
{
    file f;
    OPC_TRY(open_file(&f, dir, name, ".bin"));
    fwrite(data, 1, bytes, f.out);
    return close_file(&f);
}

static opc_status write_buffer(const char *dir, const opc_plan *plan, const opc_buffer *buffer,
                               const opc_inputs *inputs, const opc_result *result)
{
    size_t guard = opc_guard_bytes(plan->limits), bytes = opc_buffer_bytes(buffer) + 2 * guard;
    uint8_t *data = opc_alloc(bytes);
    if (!data)
        return opc_no_memory();
    opc_status status = opc_buffer_initial(plan, buffer, guard, inputs, result, data);
    if (status == OPC_OK)
        status = write_data(dir, buffer->name, data, bytes);
    free(data);
    return status;
}

static bool is_padded(const opc_tensor *tensor)
{
    return opc_packed_size(tensor) != opc_bytes(tensor);
}

static opc_status write_answers(const char *dir, const opc_result *result)
{
    const opc_tensor *dst = &result->c.dst;
    OPC_TRY(write_data(dir, "expected", result->expected, opc_bytes(dst)));
    if (!opc_result_is_exact(result)) {
        OPC_TRY(write_data(dir, "lo", result->lo, opc_bytes(dst)));
        OPC_TRY(write_data(dir, "hi", result->hi, opc_bytes(dst)));
    }
    if (!is_padded(dst))
        return OPC_OK;
    void *packed = opc_alloc(opc_packed_size(dst));
    if (!packed)
        return opc_no_memory();
    opc_pack_output(dst, result->expected, packed);
    opc_status status = write_data(dir, "padded", packed, opc_packed_size(dst));
    free(packed);
    return status;
}

static void write_string(FILE *out, const char *before, const char *text, const char *after)
{
    fprintf(out, "%s\"", before);
    for (; *text; text++) {
        bool plain = *text >= ' ' && *text <= '~' && !strchr("\"\\?", *text);
        fprintf(out, plain ? "%c" : "\\%03o", (unsigned char)*text);
    }
    fprintf(out, "\"%s", after);
}

static void describe_buffers(FILE *out, const opc_plan *plan)
{
    fprintf(out,
            "\n/* The kernels' arguments. A file has GUARD bytes of poison on each side of its "
            "data. */\n"
            "#define GUARD %zu\n#define DST %d\n"
            "static const struct {\n    const char *file;\n    size_t bytes;\n    int written;\n"
            "} buffers[] = {\n",
            opc_guard_bytes(plan->limits), OPC_BUFFER_DST);
    for (const opc_buffer *b = plan->buffer; b < plan->buffer + plan->buffer_count; b++)
        if (b->elements)
            fprintf(out, "    {\"%s.bin\", %zu, %d},\n", b->name, opc_buffer_bytes(b),
                    b->access != OPC_READ);
        else
            fputs("    {\"unused\", 0, 0},\n", out);
    fputs("};\n", out);
}

static void describe_argument(FILE *out, const opc_plan *plan, const opc_argument *a)
{
    static const char *const kinds[] = {"MEMORY",   "START", "SUB_BUFFER", "IMAGE_BUFFER",
                                        "IMAGE_2D", "LOCAL", "VALUE"};
    static const char *const types[OPC_TYPES] = {"FLOAT",        "HALF_FLOAT",  "UNSIGNED_INT16",
                                                 "SIGNED_INT32", "SIGNED_INT8", "UNSIGNED_INT8"};
    fprintf(out, "\n        {%s, %d, .bytes = %zu", kinds[a->kind], a->buffer, a->bytes);
    if (a->kind == OPC_ARG_IMAGE_BUFFER || a->kind == OPC_ARG_IMAGE_2D) {
        size_t size[2];
        opc_image_size(plan, a, size);
        fprintf(out, ", {CL_%.*s, CL_%s}, {%zu, %zu, 1}", (int)a->channels, "RGBA",
                types[plan->buffer[a->buffer].type], size[0], size[1]);
    }
    for (size_t i = 0; a->kind == OPC_ARG_VALUE && i < a->bytes; i++)
        fprintf(out, "%s%d%s", i ? ", " : ", .value = {", a->value[i], i + 1 < a->bytes ? "" : "}");
    fputs("},", out);
}

static void describe_launches(FILE *out, const opc_plan *plan)
{
    fputs("\nstatic const struct {\n    const char *file, *options;\n} programs[] = {\n", out);
    for (int i = 0; i < plan->program_count; i++) {
        fprintf(out, "    {\"%s.cl\"", program_name(i));
        write_string(out, ", ", plan->program[i].options, "},\n");
    }
    fprintf(
        out,
        "};\n\ntypedef struct {\n"
        "    enum { MEMORY, START, SUB_BUFFER, IMAGE_BUFFER, IMAGE_2D, LOCAL, VALUE } kind;\n"
        "    int buffer;\n    size_t bytes;\n    cl_image_format format;\n    size_t pixels[3];\n"
        "    unsigned char value[%zu];\n} argument;\n\n"
        "static const struct {\n    int program;\n    const char *kernel;\n"
        "    cl_uint dimensions;\n    size_t offset[3], global[3], local[3];\n"
        "    cl_uint argument_count;\n    argument arguments[%d];\n} launches[] = {\n",
        sizeof plan->launch->argument->value, OPC_MAX_ARGUMENTS);
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++) {
        fprintf(out, "    {%d, ", l->program);
        write_string(out, "", l->kernel, ", ");
        fprintf(out, "%d, ", l->dimensions);
        const size_t *ranges[] = {l->offset, l->global, l->local};
        for (int i = 0; i < OPC_COUNT(ranges); i++)
            fprintf(out, "{%zu, %zu, %zu}, ", ranges[i][0], ranges[i][1], ranges[i][2]);
        fprintf(out, "%d, {", l->argument_count);
        for (int i = 0; i < l->argument_count; i++)
            describe_argument(out, plan, &l->argument[i]);
        fputs("}},\n", out);
    }
    fputs("};\n", out);
}

static void describe_output(FILE *out, const opc_result *result)
{
    const opc_tensor *dst = &result->c.dst;
    opc_geometry g = opc_geometry_of(dst);
    fputs("\n/* The output. expected.bin, lo.bin and hi.bin are dense, in logical order. */\n"
          "enum { F32, F16, BF16, S32, S8, U8 };\n#define DST_TYPE ",
          out);
    for (const char *name = opc_types[dst->type].name; *name; name++)
        fputc(toupper((unsigned char)*name), out);
    fprintf(out,
            "\n#define ELEMENT_BYTES %zu\n#define ELEMENTS ((size_t)%" PRId64 ")\n"
            "#define EXACT %d\n#define KEEPS_SIGN_OF_ZERO %d\n#define AGGREGATE_LIMIT %#.17g\n"
            "#define PADDED %d\n#define ORIGIN %" PRId64 "\n"
            "static const struct {\n    size_t size, block, pitch, pitch_in_block;\n} axes[] = {\n",
            opc_size_of(dst->type), opc_elements(&dst->shape), opc_result_is_exact(result),
            opc_case_only_copies(&result->c), opc_aggregate_limit(result), is_padded(dst),
            g.origin);
    for (int axis = 0; axis < dst->shape.rank; axis++)
        fprintf(out, "    {%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "},\n",
                dst->shape.dim[axis],
                axis == 0   ? g.n_block
                : axis == 1 ? g.c_block
                            : 1,
                g.pitch[opc_geometry_axis(dst->shape.rank, axis)], axis == 0 ? g.c_block : 1);
    fputs("};\n", out);
}

static void write_main(FILE *out, const opc_reproducer *what)
{
    const opc_plan *plan = what->plan;
    fprintf(
        out,
        "/*\n * Runs kernel.cl (variant %s, %s) once, and checks what it wrote.\n *\n"
        " *     cc repro.c -lOpenCL && ./a.out [PART OF A DEVICE'S NAME]\n *\n"
        " * Exit status: 0 the output is right; 1 it is wrong, or a call failed; 2 a file or the\n"
        " * device is missing.\n */\n"
        "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n#include <math.h>\n"
        "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n"
        "#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))\n\n",
        what->kernel->variant->name, opc_build_names[what->kernel->build]);
    write_string(out, "#define CASE ", plan->c->line, "\n");
    write_string(out, "#define DEVICE ", what->device, "\n");
    describe_buffers(out, plan);
    describe_launches(out, plan);
    describe_output(out, what->result);
    fputs(opc_files_text(&(opc_files){0}, "repro.c.in"), out);
}

opc_status opc_write_reproducer(const opc_reproducer *what, const char *dir)
{
    const opc_plan *plan = what->plan;
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffer[i].elements)
            OPC_TRY(write_buffer(dir, plan, &plan->buffer[i], what->inputs, what->result));
    OPC_TRY(write_answers(dir, what->result));

    file f;
    for (int i = 0; i < plan->program_count; i++) {
        OPC_TRY(open_file(&f, dir, program_name(i), ".cl"));
        fputs(plan->program[i].source, f.out);
        OPC_TRY(close_file(&f));
    }
    OPC_TRY(open_file(&f, dir, "repro", ".c"));
    write_main(f.out, what);
    return close_file(&f);
}
