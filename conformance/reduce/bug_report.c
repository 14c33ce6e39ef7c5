/* bug.md: a reproducer's story, in Markdown for a bug tracker. */
#include <stdlib.h>

#include "conformance/plan/standalone.h"
#include "conformance/reduce/reduction.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/run.h"

#define SHOWN_LINES 60

/* Text is always indented as code, so that no driver's words are read as Markdown. */
static void put_code(FILE *out, const char *text)
{
    fputc('\n', out);
    opc_put_lines(out, OPC_FOR_TERMINAL, "    ", text, SHOWN_LINES);
    fputc('\n', out);
}

static void put_field(FILE *out, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    opc_putf(out, OPC_FOR_TERMINAL, "    %-14s %s", name, value);
    fputc('\n', out);
}

static void put_setting(FILE *out, const opc_reduction *r)
{
    const opc_target *t = &r->failure->target;
    const json_t *device = t->device->description, *value;
    put_field(out, "Device", t->device->name);
    put_field(out, "Platform", opc_field(device, "platform"));
    put_field(out, "Version", opc_field(device, "version"));
    put_field(out, "Driver", opc_field(device, "driver_version"));
    put_field(out, "Library", t->device->library);
    const char *name;
    json_object_foreach (json_object_get(device, "environment"), name, value) {
        opc_putf(out, OPC_FOR_TERMINAL, "    %-14s %s=%s", "Environment", name,
                 json_is_string(value) ? json_string_value(value) : "");
        fputc('\n', out);
    }
    put_field(out, "Build", opc_build_names[t->build]);
    put_field(out, "Build options", r->setup.build_options);
    put_field(out, r->least.standalone ? "From the case" : "Case", r->least.c.line);
    put_field(out, r->least.standalone ? "and kernel" : "Kernel", r->least.kernel);
}

static void put_standalone(FILE *out, const opc_reduction *r)
{
    const char *text = r->least.standalone, *program = opc_standalone_program(text);
    fprintf(out, "kernel.cl%s:\n",
            opc_is_generated(r) ? ", which opcert's evaluator finds free of undefined behaviour"
                                : "");
    put_code(out, program);
    fprintf(out, "Its data, launch and right output%s. `_` is poison, and `1*4` is four ones:\n",
            r->exact ? "" : ", which a device may round in another way");
    char *header = strndup(text, (size_t)(program - text));
    put_code(out, header ? header : "");
    free(header);
}

opc_status opc_write_bug_report(const opc_reduction *r)
{
    static const char *const titles[OPC_OUTCOMES] = {[OPC_FAIL] = "gives wrong output",
                                                     [OPC_CRASH] = "crashes the driver",
                                                     [OPC_TIMEOUT] = "hangs",
                                                     [OPC_ERROR] = "is refused",
                                                     [OPC_FLAKY] = "sometimes gives wrong output"};
    opc_staged file;
    OPC_TRY(opc_staged_open(&file, r->dir.text, "bug.md"));
    FILE *out = file.out;
    fprintf(out, "# A valid OpenCL kernel %s\n\n", titles[r->failure->status]);
    put_setting(out, r);
    fputc('\n', out);
    if (r->least.standalone)
        put_standalone(out, r);
    fputs("What happens:\n", out);
    put_code(out, r->reason ? json_string_value(r->reason) : r->failure->cause);
    fprintf(out, "%s\n", r->unoptimised ? r->unoptimised : "`-cl-opt-disable` was not tried.");
    size_t i;
    const json_t *note;
    json_array_foreach (r->notes, i, note) {
        fputs(i ? "" : "\n", out);
        opc_put_lines(out, OPC_FOR_TERMINAL, "    ", json_string_value(note), 1);
    }
    fputs("\nTo see it, in the attached folder: `cc repro.c -lOpenCL && ./a.out`\n", out);
    return opc_staged_commit(&file);
}
