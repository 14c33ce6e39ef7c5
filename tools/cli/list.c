#include <math.h>

#include "ref/core/judge.h"
#include "tools/cli/command.h"

static opc_status print_case(void *context, const opc_case *c)
{
    const bool *ids = context;
    if (*ids)
        printf("%s  # %s\n", c->line, c->id);
    else
        puts(c->line);
    return OPC_OK;
}

/* Whether a case is weak shows only in its results, so this is for those of a second or less. */
static opc_status warn_if_weak(void *context, const opc_case *c)
{
    (void)context;
    opc_inputs inputs;
    opc_result *result;
    if (opc_case_work(c) > 2e9 || opc_case_memory(c) > 0x1p28)
        return OPC_OK;
    OPC_TRY(opc_inputs_make(c, NULL, &inputs));
    opc_status status = opc_compute(c, &inputs, &(opc_model){0}, opc_best_tier(), &result);
    if (status == OPC_OK && opc_result_is_weak(result))
        fprintf(stderr, "opcert: weak (" OPC_WEAK_MEANING "): %s\n  " OPC_WEAK_HINT "\n", c->line);
    opc_result_free(result);
    opc_inputs_release(&inputs);
    return status;
}

typedef struct {
    opc_selector selector;
    bool ids;
} arguments;

/* A generated kernel follows each of its cases as a comment. */
static opc_status print_kernels(const opc_selection *selection, bool ids)
{
    for (int64_t offset = 0; offset < selection->bytes;) {
        opc_case c;
        opc_sample sample;
        OPC_TRY(opc_selection_read(selection, &offset, &c, &sample));
        if (sample.kernel[0])
            printf("%s  # %s%s%s\n", c.line, ids ? c.id : "", ids ? " " : "", sample.kernel);
    }
    return OPC_OK;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *a = state->input;
    (void)text;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &a->selector;
    else if (key == 0x100)
        a->ids = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int opc_list_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"ids", 0x100, NULL, 0, "End each line with the case's id, as a comment", 0},
        {0},
    };
    static const struct argp_child children[] = {{&opc_selection_argp, 0, "Cases:", 1}, {0}};
    static const struct argp parser = {options, parse, "[CASE...]",
                                       "Print the canonical line of each selected case.\v"
                                       "Examples:\n"
                                       "  opcert list --level standard --op conv > conv.txt\n"
                                       "  opcert list --network resnet50\n"
                                       "  opcert list --ids 'CONVERT src=4x4 layout=nhwc'",
                                       .children = children};
    arguments a = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &a);
    a.selector.max_memory = a.selector.max_work = INFINITY; /* no case need be computed */

    opc_selection selection;
    if (opc_select(&a.selector, &selection) != OPC_OK)
        return opc_refuse();
    opc_status status = opc_selection_each(&selection, print_case, &a.ids);
    if (status == OPC_OK && a.selector.kernels)
        status = print_kernels(&selection, a.ids);
    fflush(stdout);
    if (status == OPC_OK && selection.count <= a.selector.line_count && !a.selector.twins)
        status = opc_selection_each(&selection, warn_if_weak, NULL);
    opc_selection_release(&selection);
    return status == OPC_OK ? OPC_EXIT_PASS : opc_refuse();
}
