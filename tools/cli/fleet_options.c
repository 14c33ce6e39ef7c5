/* DEVICES: where a command runs its cases. */
#include <stdarg.h>
#include <sys/stat.h>

#include "conformance/report/escape.h"
#include "tools/cli/command.h"

enum {
    DEVICE = 0x100,
    ICD,
    PROGRAM,
    VARIANT,
    BUILD,
    BUILD_OPTIONS,
    KERNEL_DIR,
    KERNEL_LINE,
    TIMEOUT,
    LAUNCH_SECONDS,
    VERBOSE
};

static const struct argp_option options[] = {
    {"device", DEVICE, "NAME", 0,
     "scalar, cpu, cpu:TIER, an index from `opcert devices`, or part of a device's or platform's "
     "name; may be repeated",
     0},
    {"icd", ICD, "FILE", 0,
     "Only this driver, installed or not: an .icd file or a shared library; may be repeated", 0},
    {"program", PROGRAM, "COMMAND", 0,
     "Only this device: a program of yours, which speaks the protocol of docs/programs.md", 0},
    {"variant", VARIANT, "NAME", 0,
     "Only this kernel variant; may be repeated. `opcert help OP` lists them", 0},
    {"kernel-line", KERNEL_LINE, "LINE", 0, "Only this kernel, such as 'vector width=8'", 0},
    {"build", BUILD, "BUILD", 0, "Build every case " OPC_BUILD_NAMES, 0},
    {"build-options", BUILD_OPTIONS, "TEXT", 0, "More options for the OpenCL compiler", 0},
    {"kernel-dir", KERNEL_DIR, "DIR", 0, "Kernel files that replace the built-in ones", 0},
    {"timeout", TIMEOUT, "SECONDS", 0,
     "For a build or a small case; larger cases get more (default: 60)", 0},
    {"launch-seconds", LAUNCH_SECONDS, "N", 0,
     "The longest launch that a GPU's watchdog allows; 0 forces every launch, whole (default: 0.5)",
     0},
    {"verbose", VERBOSE, NULL, 0, "Pass on what the driver prints, to standard error", 0},
    {0},
};

static void append(struct argp_state *state, const char **list, int *count, const char *text)
{
    if (*count == OPC_MAX_DEVICES)
        argp_error(state, "the devices are past the limit of %d", OPC_MAX_DEVICES);
    if (!*text)
        argp_error(state, "--device and --icd need a name, and one is empty");
    list[(*count)++] = text;
}

static void check_variant(struct argp_state *state, const char *name)
{
    char buffer[2048];
    opc_text known = opc_text_over(buffer, sizeof buffer);
    for (int op = 0; op < OPC_OPS; op++)
        for (const opc_variant *const *variant = opc_variants_of(opc_ops[op]); *variant;
             variant++) {
            if (!strcasecmp((*variant)->name, name))
                return;
            if (!strstr(buffer, (*variant)->name))
                opc_text_add(&known, known.length ? ", %s" : "%s", (*variant)->name);
        }
    for (const opc_variant *const *variant = opc_shared_variants; *variant; variant++) {
        if (!strcasecmp((*variant)->name, name))
            return;
        opc_text_add(&known, ", %s", (*variant)->name);
    }
    if (strcasecmp(name, "simd") != 0 && strcasecmp(name, "scalar") != 0)
        argp_error(state, "unknown variant '%s'; the variants are %s", name, buffer);
}

static void add_variants(struct argp_state *state, const char *names, opc_fleet_options *o)
{
    char *copy = strdupa(names), *all;
    for (const char *name; (name = strsep(&copy, ","));)
        check_variant(state, name);
    if (asprintf(&all, "%s%s%s", o->variant ? o->variant : "", o->variant ? "," : "", names) < 0)
        argp_failure(state, OPC_EXIT_USAGE, 0, "out of memory");
    o->variant = all; /* it lives to the end of the program, as the command line does */
}

static void check_kernel_dir(struct argp_state *state, const char *dir)
{
    struct stat info;
    opc_files files = {0};
    if (stat(dir, &info) || !S_ISDIR(info.st_mode))
        argp_error(state, "--kernel-dir '%s' is not a folder", dir);
    if (opc_files_replace(&files, dir) != OPC_OK)
        argp_error(state, "--kernel-dir: %s", opc_error());
    opc_files_release(&files);
}

/* The line must be right for some op. */
static void check_kernel(struct argp_state *state, const char *line)
{
    char why[512] = "kernel line: it must start with a variant's name; `opcert help OP` lists them";
    for (int op = 0; op < OPC_OPS; op++) {
        const opc_variant *variant = opc_kernel_variant(opc_ops[op], line);
        opc_case c;
        opc_kernel kernel;
        const opc_variant *shown =
            variant && variant->example ? variant : *opc_variants_of(opc_ops[op]);
        if (!variant || opc_case_read(shown->example, &c) != OPC_OK)
            continue;
        if (opc_kernel_read(line, &c, OPC_GENERIC, &kernel) == OPC_OK)
            return;
        snprintf(why, sizeof why, "%s", opc_error());
    }
    argp_error(state, "%s", why);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    opc_fleet_options *o = state->input;
    opc_build build;
    switch (key) {
    case ARGP_KEY_INIT:
        o->build = -1;
        o->setup.timeout = OPC_DEFAULT_TIMEOUT;
        o->setup.launch_seconds = OPC_DEFAULT_LAUNCH_SECONDS;
        break;
    case DEVICE: append(state, o->names, &o->name_count, text); break;
    case ICD: append(state, o->icds, &o->icd_count, text); break;
    case PROGRAM: o->setup.program = text; break;
    case ARGP_KEY_END:
        if (o->setup.program && (o->name_count || o->icd_count || o->variant || o->kernel ||
                                 o->build >= 0 || o->setup.build_options || o->setup.kernel_dir))
            argp_error(state, "--program is a device with its own kernels, and goes with no option "
                              "that names other devices, variants, kernels or builds");
        break;
    case VARIANT: add_variants(state, text, o); break;
    case KERNEL_LINE:
        check_kernel(state, text);
        o->kernel = text;
        break;
    case BUILD:
        if (!opc_build_find(strcasecmp(text, "specialized") ? text : "specialised", &build))
            argp_error(state, "--build '%s' is not " OPC_BUILD_NAMES, text);
        o->build = (int)build;
        break;
    case BUILD_OPTIONS: o->setup.build_options = *text ? text : NULL; break;
    case KERNEL_DIR:
        check_kernel_dir(state, text);
        o->setup.kernel_dir = text;
        break;
    case TIMEOUT: o->setup.timeout = opc_option_number(state, "--timeout", text, 0.001, 1e6); break;
    case LAUNCH_SECONDS:
        o->setup.launch_seconds = opc_option_number(state, "--launch-seconds", text, 0, 1e6);
        break;
    case VERBOSE: o->setup.verbose = true; break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp opc_fleet_argp = {.options = options, .parser = parse};

void opc_print_line(FILE *out, const char *format, ...)
{
    char buffer[16384];
    va_list args;
    va_start(args, format);
    vsnprintf(buffer, sizeof buffer, format, args);
    va_end(args);
    opc_put_block(out, OPC_FOR_TERMINAL, buffer);
    fputc('\n', out);
}

static void print_drivers(const json_t *list)
{
    size_t i;
    const json_t *driver;
    json_array_foreach (list, i, driver)
        opc_print_line(stderr, "opcert: %s: %s", opc_member(driver, "icd"),
                       opc_member(driver, "reason"));
}

int opc_report_absent_drivers(const opc_fleet *fleet)
{
    fflush(stdout);
    print_drivers(fleet->broken);
    print_drivers(fleet->empty);
    if (!opc_fleet_drivers(fleet))
        fputs("opcert: no OpenCL device was found\n", stderr);
    if (json_array_size(fleet->broken))
        return OPC_EXIT_FAIL;
    return opc_fleet_drivers(fleet) ? OPC_EXIT_PASS : OPC_EXIT_UNTESTED;
}

int opc_find_fleet(const opc_fleet_options *o, opc_fleet *fleet)
{
    if (opc_fleet_find(o, fleet) == OPC_OK)
        return opc_lacks_driver(o, fleet) ? opc_report_absent_drivers(fleet) : OPC_EXIT_PASS;
    print_drivers(fleet->broken);
    return opc_refuse();
}
