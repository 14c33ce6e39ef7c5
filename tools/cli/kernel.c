#include <stdlib.h>

#include "ocl/generator/choices.h"
#include "tools/cli/command.h"

enum { VARIANT = 0x100, KERNEL_LINE, BUILD, CHOICES };

typedef struct {
    opc_case c;
    const char *line;
    opc_build build;
    bool choices;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *a = state->input;
    switch (key) {
    case VARIANT:
    case KERNEL_LINE:
        if (a->line)
            argp_error(state, "give one kernel, with --variant or with --kernel-line");
        a->line = text;
        break;
    case BUILD:
        if (!opc_build_find(text, &a->build))
            argp_error(state, "--build '%s' is not " OPC_BUILD_NAMES, text);
        break;
    case CHOICES: a->choices = true; break;
    case ARGP_KEY_ARGS: opc_option_case(state, &a->c); break;
    case ARGP_KEY_END:
        if (!a->c.op && !a->choices)
            argp_error(state, "a case is needed");
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void print_choices(void)
{
    for (const opc_choice_row *row = opc_choice_table; row->name; row++) {
        printf("%-11s %s", row->family, row->name);
        for (const char *const *value = row->values; value && *value; value++)
            printf("%c%s", value == row->values ? '=' : '|', *value);
        putchar('\n');
    }
}

static void print_range(const char *name, const size_t *sizes, int dimensions)
{
    for (int i = 0; i < dimensions; i++)
        fprintf(stderr, "%s%zu", i ? "x" : name, sizes[i]);
}

/* Standard output holds only the source, so that a compiler can read it. */
static void print_plan(const opc_kernel *kernel, const opc_plan *plan)
{
    fprintf(stderr, "kernel line: %s\n", kernel->line);
    for (const opc_program *p = plan->program; p < plan->program + plan->program_count; p++) {
        if (p->options[strspn(p->options, " ")])
            fprintf(stderr, "options: %s\n", p->options + strspn(p->options, " "));
        fputs(p->source, stdout);
    }
    fflush(stdout);
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++) {
        fprintf(stderr, "launch: %s", l->kernel);
        print_range(", global ", l->global, l->dimensions);
        print_range(", local ", l->local, l->local[0] ? l->dimensions : 0);
        print_range(", offset ", l->offset, l->offset[0] ? l->dimensions : 0);
        fputc('\n', stderr);
    }
}

int opc_kernel_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"variant", VARIANT, "NAME", 0, "This variant (default: direct)", 0},
        {"kernel-line", KERNEL_LINE, "LINE", 0,
         "This kernel, as a result's `kernel` field gives it", 0},
        {"build", BUILD, "BUILD", 0, "As it is built " OPC_BUILD_NAMES, 0},
        {"choices", CHOICES, NULL, 0, "List the choices of generated kernels instead", 0},
        {0},
    };
    static const struct argp parser = {
        options, parse, "CASE",
        .doc =
            "Print the OpenCL C that a case is run with, on a device that has every feature. Its "
            "options and ranges go to standard error.\v"
            "Examples:\n"
            "  opcert kernel 'conv src=1x8x9x9 weights=4x8x3x3' --variant tiled\n"
            "  opcert kernel 'matmul src=4x9 weights=9x3' --kernel-line 'generated sum=relay'"};
    arguments a = {.build = OPC_GENERIC};
    argp_parse(&parser, argc, argv, 0, NULL, &a);
    if (a.choices) {
        print_choices();
        return OPC_EXIT_PASS;
    }
    opc_kernel kernel;
    if (opc_kernel_read(a.line ? a.line : opc_variants_of(a.c.op)[0]->name, &a.c, a.build,
                        &kernel) != OPC_OK)
        return opc_refuse();
    opc_plan plan;
    opc_plan_options usual = {&opc_usual_limits, &(opc_files){{0}}, NULL};
    opc_status status = opc_kernel_plan(&kernel, &a.c, &usual, &plan);
    if (status == OPC_OK)
        print_plan(&kernel, &plan);
    if (status == OPC_OK && plan.skip[0])
        status = opc_fail("%s", plan.skip);
    opc_plan_release(&plan);
    return status == OPC_OK ? OPC_EXIT_PASS : opc_refuse();
}
