/* Writes a plan as a folder that needs nothing of ours. repro.c.in is the fixed part of its
 * program. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "ocl/device.h"

static const char *program_name(int stage)
{
    return stage ? "post" : "kernel";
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
    size_t bytes = opc_buffer_bytes(buffer) + 2 * OPC_GUARD;
    uint8_t *data = opc_alloc(bytes);
    if (!data)
        return opc_no_memory();
    memset(data, opc_guard_poison(buffer), bytes);
    opc_status status = opc_buffer_initial(plan, buffer, inputs, result, data + OPC_GUARD);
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
            "#define GUARD %d\n#define DST %d\n"
            "static const struct {\n    const char *file;\n    size_t bytes;\n    int written;\n"
            "} buffers[] = {\n",
            OPC_GUARD, OPC_BUFFER_DST);
    for (const opc_buffer *b = plan->buffer; b < plan->buffer + plan->buffer_count; b++)
        if (b->elements)
            fprintf(out, "    {\"%s.bin\", %zu, %d},\n", b->name, opc_buffer_bytes(b),
                    b->access != OPC_READ);
        else
            fputs("    {\"unused\", 0, 0},\n", out);
    fputs("};\n", out);
}

static void describe_launch(FILE *out, const opc_stage *stage, int program, const opc_launch *l)
{
    fprintf(out, "    {%d, \"%s\", %d, {%zu, %zu, %zu}, {%zu, %zu, %zu}, %d, {", program, l->kernel,
            l->dimensions, l->global[0], l->global[1], l->global[2], l->local[0], l->local[1],
            l->local[2], stage->buffer_count);
    for (int i = 0; i < stage->buffer_count; i++)
        fprintf(out, i ? ", %d" : "%d", stage->buffer[i]);
    fputs("}},\n", out);
}

static opc_status describe_stages(FILE *out, const opc_cl_device *device, const opc_plan *plan)
{
    fputs("\nstatic const struct {\n    const char *file, *options;\n} programs[] = {\n", out);
    for (int s = 0; s < plan->stage_count; s++) {
        char *options = opc_cl_build_options(device, &plan->stage[s], plan->build);
        if (!options)
            return opc_no_memory();
        fprintf(out, "    {\"%s.cl\"", program_name(s));
        write_string(out, ", ", options, "},\n");
        free(options);
    }
    fputs("};\n\nstatic const struct {\n    int program;\n    const char *kernel;\n"
          "    cl_uint dimensions;\n    size_t global[3], local[3];\n"
          "    int buffer_count, buffer[COUNT(buffers)];\n} launches[] = {\n",
          out);
    for (int s = 0; s < plan->stage_count; s++)
        for (int i = 0; i < plan->stage[s].launch_count; i++)
            describe_launch(out, &plan->stage[s], s, &plan->stage[s].launch[i]);
    fputs("};\n", out);
    return OPC_OK;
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

static opc_status write_main(FILE *out, const opc_cl_device *device, const opc_plan *plan,
                             const opc_result *result)
{
    fprintf(
        out,
        "/*\n * Runs kernel.cl (variant %s, %s) once, and checks what it wrote.\n *\n"
        " *     cc repro.c -lOpenCL && ./a.out [PART OF A DEVICE'S NAME]\n *\n"
        " * Exit status: 0 the output is right; 1 it is wrong, or a call failed; 2 a file or the\n"
        " * device is missing.\n */\n"
        "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n#include <math.h>\n"
        "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n"
        "#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))\n\n",
        plan->variant->name, opc_build_names[plan->build]);
    write_string(out, "#define CASE ", plan->c->line, "\n");
    write_string(out, "#define DEVICE ",
                 json_string_value(json_object_get(device->description, "name")), "\n");
    describe_buffers(out, plan);
    OPC_TRY(describe_stages(out, device, plan));
    describe_output(out, result);
    fputs(opc_files_text(&device->files, "repro.c.in"), out);
    return OPC_OK;
}

opc_status opc_cl_write_reproducer(opc_cl_device *device, const opc_cl_task *task,
                                   const opc_inputs *inputs, const opc_result *result,
                                   const char *dir)
{
    opc_plan plan;
    opc_cl_trouble trouble;
    if (opc_cl_plan(device, task, &plan, &trouble) != OPC_CL_DONE)
        return opc_fail("the device skips this case: %s", trouble.reason);
    for (int i = 0; i < plan.buffer_count; i++)
        if (plan.buffer[i].elements)
            OPC_TRY(write_buffer(dir, &plan, &plan.buffer[i], inputs, result));
    OPC_TRY(write_answers(dir, result));

    file f;
    for (int s = 0; s < plan.stage_count; s++) {
        OPC_TRY(open_file(&f, dir, program_name(s), ".cl"));
        opc_write_program(f.out, &plan.stage[s], plan.build, &device->files);
        OPC_TRY(close_file(&f));
    }
    OPC_TRY(open_file(&f, dir, "repro", ".c"));
    opc_status status = write_main(f.out, device, &plan, result);
    OPC_TRY(close_file(&f));
    return status;
}
