#include "ocl/reducer/candidate.h"

#include <math.h>
#include <stdlib.h>

#include "conformance/plan/guards.h"
#include "conformance/plan/standalone.h"
#include "ocl/generator/generator.h"

/* A line of more characters counts as two, so that joining lines is no way to get fewer. */
#define LINE_WIDTH 100
#define LINE_SIZE 80

static opc_status replace_data(const opc_workbench *bench, opc_plan *plan, int number)
{
    opc_buffer *buffer = &plan->buffer[number];
    uint8_t *data = opc_alloc(opc_buffer_bytes(buffer) + 1);
    if (!data)
        return opc_no_memory();
    opc_status status = opc_buffer_initial(plan, buffer, 0, &bench->inputs, bench->reference, data);
    if (bench->contents[number])
        memcpy(data, bench->contents[number], opc_buffer_bytes(buffer));
    free(buffer->contents);
    buffer->contents = data;
    buffer->fill = NULL;
    if (bench->elements[number])
        buffer->elements = bench->elements[number];
    return status;
}

opc_status opc_candidate_plan(const opc_workbench *bench, const opc_tree *tidy, opc_plan *plan)
{
    const opc_statement_reduction *what = bench->what;
    OPC_TRY(opc_tree_plan(tidy, what->c, &(opc_plan_options){.limits = what->limits}, plan));
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffer[i].elements && (bench->contents[i] || bench->elements[i]))
            OPC_TRY(replace_data(bench, plan, i));
    return plan->skip[0] ? opc_fail("%s", plan->skip) : OPC_OK;
}

static int64_t size_of(const opc_tree *tree, const opc_plan *plan)
{
    const opc_program *program = plan->program;
    double size = (double)(program->length + strlen(program->options)) + tree->out_of_order +
                  (tree->transfer > 0);
    for (const char *line = program->source; *line;) {
        size_t length = strcspn(line, "\n");
        size += LINE_SIZE * ceil((double)length / LINE_WIDTH);
        line += length + (line[length] != '\0');
    }
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
        for (int d = 0; d < l->dimensions; d++)
            size += 1 + (l->offset[d] > 0) + 4 * log2((double)l->global[d]);
    return (int64_t)size;
}

static bool is_written(const opc_workbench *bench, const opc_plan *plan, const uint8_t *output)
{
    const opc_buffer *dst = &plan->buffer[OPC_BUFFER_DST];
    uint8_t *before = opc_alloc(opc_buffer_bytes(dst));
    bool written =
        before &&
        opc_buffer_initial(plan, dst, 0, &bench->inputs, bench->reference, before) == OPC_OK &&
        memcmp(before, output, opc_buffer_bytes(dst)) != 0;
    free(before);
    return written;
}

/* The kernel must be valid, with one answer, whatever a device may choose. */
static bool is_portable(const opc_workbench *bench, const opc_plan *plan, opc_evaluation *first)
{
    static const opc_machine others[] = {
        {16, true, 0}, {4, false, 0}, {64, true, 0}, {1, false, 0}};
    bool valid = true;
    for (int i = 0; i < OPC_COUNT(others) && valid && first->depends_on_machine; i++) {
        opc_machine machine = others[i];
        opc_evaluation other = {0};
        machine.steps = 4 * bench->most_steps;
        valid = opc_evaluate(bench->tidy, plan, &bench->inputs, bench->reference, machine,
                             &other) == OPC_OK &&
                other.refusal == OPC_ACCEPTED;
        first->exact &= valid && other.exact &&
                        !memcmp(first->output, other.output, opc_buffer_bytes(plan->buffer));
        free(other.output);
    }
    return valid;
}

static void evaluate(const opc_workbench *bench, const opc_plan *plan, opc_candidate *candidate)
{
    opc_evaluation e = {0};
    bool valid = opc_evaluate(bench->tidy, plan, &bench->inputs, bench->reference,
                              (opc_machine){.steps = bench->most_steps}, &e) == OPC_OK &&
                 e.refusal == OPC_ACCEPTED && (e.exact || !bench->must_be_exact) &&
                 (!bench->what->needs_answer || is_written(bench, plan, e.output)) &&
                 is_portable(bench, plan, &e) && (e.exact || !bench->must_be_exact);
    size_t length;
    FILE *out = valid ? open_memstream(&candidate->text, &length) : NULL;
    if (out) {
        valid =
            opc_write_standalone(out, plan, &bench->inputs, bench->reference, e.output) == OPC_OK;
        if (fclose(out) || !valid) {
            free(candidate->text);
            candidate->text = NULL;
        }
    }
    candidate->exact = e.exact;
    candidate->steps = e.steps;
    free(e.output);
}

opc_candidate opc_candidate_of(opc_workbench *bench, const opc_tree *tree, int64_t smaller_than)
{
    opc_candidate candidate = {0};
    memcpy(bench->tidy, tree, opc_tree_bytes(tree));
    opc_plan *plan = calloc(1, sizeof *plan);
    if (plan && !tree->overflowed && opc_tree_tidy(bench->tidy) == OPC_OK &&
        !bench->tidy->overflowed && opc_candidate_plan(bench, bench->tidy, plan) == OPC_OK &&
        (candidate.size = size_of(bench->tidy, plan)) < smaller_than)
        evaluate(bench, plan, &candidate);
    if (plan)
        opc_plan_release(plan);
    free(plan);
    return candidate;
}
