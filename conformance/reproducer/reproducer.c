#include "conformance/reproducer/reproducer.h"

#include <errno.h>
#include <stdlib.h>

#include "conformance/plan/filter.h"
#include "conformance/plan/guards.h"
#include "conformance/plan/standalone.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/reproducer/template.h"

static opc_status write_file(const char *dir, const char *name, const char *extension,
                             const void *data, size_t bytes)
{
    opc_path path = opc_path_in(dir, "%s.%s", name, extension);
    FILE *out = fopen(path.text, "wb");
    bool failed = !out || fwrite(data, 1, bytes, out) != bytes;
    if ((out && fclose(out)) || failed)
        return opc_fail("cannot write %s: %s", path.text, strerror(errno));
    return OPC_OK;
}

static opc_status write_data(const char *dir, const char *name, const void *data, size_t bytes)
{
    return write_file(dir, name, "bin", data, bytes);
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

static opc_status write_answers(const char *dir, const opc_result *result)
{
    const opc_tensor *dst = &result->c.dst;
    OPC_TRY(write_data(dir, "expected", result->expected, opc_bytes(dst)));
    if (!opc_result_is_exact(result)) {
        OPC_TRY(write_data(dir, "lo", result->lo, opc_bytes(dst)));
        OPC_TRY(write_data(dir, "hi", result->hi, opc_bytes(dst)));
    }
    if (result->flushed)
        OPC_TRY(write_data(dir, "flushed", result->flushed, (size_t)opc_elements(&dst->shape)));
    if (!opc_is_padded(dst))
        return OPC_OK;
    void *packed = opc_alloc(opc_packed_size(dst));
    if (!packed)
        return opc_no_memory();
    opc_pack_output(dst, result->expected, packed);
    opc_status status = write_data(dir, "padded", packed, opc_packed_size(dst));
    free(packed);
    return status;
}

static opc_status write_program(const char *dir, const opc_plan *plan, int number)
{
    const opc_program *program = &plan->program[number];
    const char *name = opc_program_file(number);
    OPC_TRY(write_file(dir, name, "cl", program->source, program->length));
    if (program->form != OPC_FROM_SPIRV)
        return OPC_OK;
    const char *script = opc_files_text(&(opc_files){0}, "spirv.sh.in");
    OPC_TRY(write_file(dir, "spirv", "sh", script, strlen(script)));
    opc_filtered module;
    OPC_TRY(opc_to_spirv(program, plan->limits, &module));
    opc_status status = write_file(dir, name, "spv", module.data, module.length);
    free(module.data);
    return status;
}

static void write_translate(FILE *out, const opc_reproduction *what)
{
    const opc_limits *limits = what->plan->limits;
    fprintf(out, "    sh spirv.sh %d %d.%d ", limits->address_bits, limits->spirv_version / 10,
            limits->spirv_version % 10);
    opc_put_word(out, what->plan->program->options);
    fputs(" <kernel.cl >kernel.spv || return\n", out);
}

static void write_compile(FILE *out, const opc_reproduction *what)
{
    fputs("    options=", out);
    opc_put_word(out, what->plan->program->options);
    fputs("\n    # shellcheck disable=SC2086 # they are several words\n"
          "    clang -x cl -cl-std=CL1.2 -target spir64 $options -cl-no-stdinc -include opencl-c.h "
          "\"$@\" \\\n        >control.log 2>&1 || return 1\n",
          out);
}

static void write_script(FILE *out, const opc_reproduction *what)
{
    static const opc_template_part parts[] = {
        {"translate", write_translate}, {"compile", write_compile}, {0}};
    opc_write_template(out, "cvise.sh.in",
                       what->plan->program->form == OPC_FROM_SPIRV ? " SPIRV " : "", parts, what);
}

static opc_status write_text(const opc_reproduction *what, const char *dir, const char *name,
                             void (*write)(FILE *, const opc_reproduction *))
{
    opc_staged file;
    OPC_TRY(opc_staged_open(&file, dir, name));
    write(file.out, what);
    return opc_staged_commit(&file);
}

static opc_status write_standalone(const opc_reproduction *what, const char *dir)
{
    opc_staged file;
    OPC_TRY(opc_staged_open(&file, dir, "standalone.cl"));
    opc_status status =
        opc_write_standalone(file.out, what->plan, what->inputs, what->result, what->plan->answer);
    if (status == OPC_OK)
        status = opc_staged_commit(&file);
    opc_staged_discard(&file);
    return status;
}

opc_status opc_reproducer_write(const opc_reproduction *what, const char *dir)
{
    const opc_plan *plan = what->plan;
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffer[i].elements)
            OPC_TRY(write_buffer(dir, plan, &plan->buffer[i], what->inputs, what->result));
    OPC_TRY(write_answers(dir, what->result));
    for (int i = 0; i < plan->program_count; i++)
        OPC_TRY(write_program(dir, plan, i));
    if (plan->answer)
        OPC_TRY(write_standalone(what, dir));
    OPC_TRY(write_text(what, dir, "cvise.sh", write_script));
    return write_text(what, dir, "repro.c", opc_write_host_program);
}
