/* Lowers a case, rewrites the kernel, plans it and proves it. */
#include "ocl/generator/generator.h"

#include <stdlib.h>

#include "ocl/generator/forms.h"
#include "ocl/generator/rewrites/rewrites.h"
#include "ref/core/judge.h"

/* So much the evaluator can prove in a second or so. */
#define MOST_WORK 0x1p18
#define MOST_STEPS (INT64_C(1) << 29)
#define MOST_ELEMENTS (1 << 20)

const opc_lowering *opc_find_lowering(const opc_op *op)
{
    const opc_lowering *tables[] = {opc_contraction_lowerings, opc_row_lowerings,
                                    opc_map_lowerings};
    for (int i = 0; i < OPC_COUNT(tables); i++)
        for (const opc_lowering *row = tables[i]; row->op; row++)
            if (row->op == op)
                return row;
    return NULL;
}

int64_t opc_largest_tensor(const opc_case *c)
{
    int64_t largest = opc_geometry_of(&c->dst).elements;
    for (int i = 0; i < c->inputs; i++)
        largest = opc_max(largest, opc_geometry_of(&c->input[i]).elements);
    return largest;
}

static bool has_spare_lanes(const opc_case *c)
{
    opc_geometry g = opc_geometry_of(&c->dst);
    return g.size[0] % g.n_block || g.size[1] % g.c_block;
}

/* Spare lanes are zeroed with all the rest, which a halo or earlier values would not survive. */
static bool takes(const opc_case *c)
{
    const opc_lowering *lowering = opc_lowering_of(c);
    return lowering && opc_case_work(c) <= MOST_WORK && opc_largest_tensor(c) <= MOST_ELEMENTS &&
           !(has_spare_lanes(c) && (c->prior >= 0 || opc_geometry_of(&c->dst).origin)) &&
           !(c->nan == OPC_NAN_PROPAGATE && c->drops_nan) &&
           (!lowering->takes || lowering->takes(c));
}

/* A kernel that copies a buffer, or zeroes one if `from` is -1. */
static void add_copy(opc_builder *b, const char *name, int from, int to, opc_type type,
                     int64_t elements)
{
    b->depth = 0;
    opc_begin_function(b, name, TYPE(VOID));
    b->function->dimensions = 1;
    b->function->local[0] = 1;
    b->function->global[0] = (size_t)elements;
    opc_ref i = QUERY(GLOBAL_ID, 0);
    opc_ctype element = opc_scalar_type(opc_storage_of(type));
    opc_ref place = AT(opc_buffer_pointer(b, to, element), i);
    SET(place, from < 0 ? LIKE(place, 0) : AT(opc_buffer_pointer(b, from, element), i));
}

static void set_options(opc_builder *b)
{
    opc_tree *tree = b->tree;
    const char *version = CHOSEN("std");
    if (!version && opc_choices_need(b->choices).capabilities & OPC_NEEDS_C_2_0)
        version = !opc_lacking(b->limits, OPC_HAS_C_3_0)   ? "3.0"
                  : !opc_lacking(b->limits, OPC_HAS_C_2_0) ? "2.0"
                                                           : NULL;
    snprintf(tree->options, sizeof tree->options, "%s%s%s", version ? "-cl-std=CL" : "",
             version ? version : "", CHOSEN("opt_disable") ? " -cl-opt-disable" : "");
    tree->out_of_order = CHOSEN("out_of_order");
    tree->transfer = CHOSE("transfer", "mapped") ? OPC_MAPPED
                     : CHOSEN("transfer")        ? OPC_HOST_MEMORY
                                                 : OPC_COPIED;
    tree->input_multiple = CHOSEN("view") ? 16 : 0;
}

opc_status opc_generate(const opc_choices *choices, const opc_case *c, const opc_limits *limits,
                        opc_tree *tree)
{
    opc_choices settled = *choices;
    opc_choices_settle(&settled, c);
    opc_builder *b =
        &(opc_builder){tree, c, limits, &settled, .source = 1, .result = OPC_BUFFER_DST};
    int64_t outputs = opc_geometry_of(&c->dst).elements;
    set_options(b);
    if (has_spare_lanes(c))
        add_copy(b, "zero", -1, OPC_BUFFER_DST, c->dst_type, outputs);
    if (CHOSE("chain", "before")) {
        int64_t elements = opc_padded_elements(tree, c->input);
        b->source = opc_add_extra_buffer(b, "between", c->input->type, elements, true);
        add_copy(b, "fetch", 1, b->source, c->input->type, elements);
    } else if (CHOSEN("chain")) {
        b->result = opc_add_extra_buffer(b, "between", c->dst_type, outputs, true);
    }
    b->depth = 0;
    opc_begin_function(b, "compute", TYPE(VOID));
    opc_lowering_of(c)->lower(b);
    OPC_TRY(opc_rewrite(b));
    if (b->result != OPC_BUFFER_DST)
        add_copy(b, "deliver", b->result, OPC_BUFFER_DST, c->dst_type, outputs);
    return opc_tree_tidy(tree);
}

static void fill_padded(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                        void *data)
{
    memset(data, 0, opc_buffer_bytes(buffer));
    opc_pack_input(&plan->c->input[buffer->detail], inputs->data[buffer->detail], data);
}

static opc_status plan_buffers(const opc_tree *tree, opc_plan *plan)
{
    static const char *const names[] = {"between", "scratch", "sizes"};
    for (int i = 0; i < plan->c->inputs; i++) {
        opc_buffer input = opc_input_buffer(plan->c, i, false);
        if (tree->input_multiple) {
            input.elements = opc_padded_elements(tree, &plan->c->input[i]);
            input.fill = fill_padded;
        }
        opc_plan_add_buffer(plan, input);
    }
    for (const opc_extra_buffer *extra = tree->extra; extra < tree->extra + tree->extra_count;
         extra++) {
        opc_buffer buffer = {"extra", extra->type, extra->elements,
                             .access = extra->is_scratch ? OPC_SCRATCH : OPC_READ};
        for (int i = 0; i < OPC_COUNT(names); i++) /* the plan outlives the tree */
            buffer.name = strcmp(names[i], extra->name) ? buffer.name : names[i];
        if (!extra->is_scratch && !(buffer.contents = malloc(sizeof extra->contents)))
            return opc_no_memory();
        if (buffer.contents)
            memcpy(buffer.contents, extra->contents, sizeof extra->contents);
        opc_plan_add_buffer(plan, buffer);
    }
    return OPC_OK;
}

static void plan_launch(const opc_tree *tree, const opc_function *kernel, opc_plan *plan)
{
    opc_launch *launch = opc_plan_add_launch(plan, 0, kernel->name);
    launch->dimensions = kernel->dimensions;
    memcpy(launch->offset, kernel->offset, sizeof launch->offset);
    memcpy(launch->global, kernel->global, sizeof launch->global);
    memcpy(launch->local, kernel->local, sizeof launch->local);
    size_t local_bytes = 0;
    OPC_EACH_CHILD (tree, kernel->parameters, parameter) {
        const opc_argument *a =
            &tree->argument[tree->variable[tree->node[parameter].value].argument];
        opc_launch_add(launch, *a);
        local_bytes += a->kind == OPC_ARG_LOCAL ? a->bytes : 0;
    }
    for (const opc_variable *v = tree->variable; v < tree->variable + tree->variable_count; v++)
        if (v->space == OPC_LOCAL &&
            opc_tree_holds(tree, kernel->body, OPC_NODE_VARIABLE, v - tree->variable))
            local_bytes += opc_ctype_size(tree, v->type) * (size_t)v->length;
    if (local_bytes > plan->limits->local_memory)
        opc_plan_skip(plan, "it needs %zu bytes of local memory, and the device has %llu",
                      local_bytes, (unsigned long long)plan->limits->local_memory);
}

static opc_status plan_tree(const opc_tree *tree, opc_build build, const opc_plan_options *options,
                            opc_plan *plan)
{
    OPC_TRY(plan_buffers(tree, plan));
    plan->transfer = (opc_transfer)tree->transfer;
    plan->out_of_order = tree->out_of_order;
    opc_program *program = &plan->program[plan->program_count++];
    FILE *out = open_memstream(&program->source, &program->length);
    if (!out)
        return opc_no_memory();
    opc_tree_print(out, tree);
    if (fclose(out))
        return opc_no_memory();
    OPC_TRY(opc_program_set_build(plan, program, build, tree->options, options->build_options));
    for (int i = 0; i < tree->function_count; i++)
        if (tree->function[i].dimensions && tree->function[i].body)
            plan_launch(tree, &tree->function[i], plan);
    opc_plan_check_limits(plan);
    return OPC_OK;
}

opc_status opc_tree_plan(const opc_tree *tree, const opc_case *c, const opc_plan_options *options,
                         opc_plan *plan)
{
    opc_plan_begin(plan, c, options->limits);
    return plan_tree(tree, OPC_GENERIC, options, plan);
}

static opc_status judge(const opc_result *reference, const opc_evaluation *evaluation,
                        opc_plan *plan)
{
    if (evaluation->refusal) {
        opc_plan_skip(plan, "the evaluator refuses this kernel on this case: %.140s",
                      evaluation->reason);
        return OPC_OK;
    }
    void *dense = opc_alloc(opc_bytes(&plan->c->dst));
    if (!dense)
        return opc_no_memory();
    opc_gather(&plan->c->dst, evaluation->output, dense);
    opc_verdict verdict;
    opc_status status = opc_judge_packed(reference, evaluation->output, dense, &verdict);
    if (status == OPC_OK && verdict.fault)
        opc_plan_skip(plan,
                      "the kernel fails on the evaluator too (%s), so the driver is not blamed: "
                      "please report this kernel and case",
                      opc_fault_name(verdict.fault));
    free(dense);
    return status;
}

opc_status opc_prove_plan(const opc_tree *tree, opc_plan *plan, opc_machine machine)
{
    opc_inputs inputs = {0};
    opc_result *reference = NULL;
    opc_evaluation evaluation = {0};
    opc_status status = opc_inputs_make(plan->c, NULL, &inputs);
    if (status == OPC_OK)
        status = opc_compute(plan->c, &inputs, &(opc_model){0}, NULL, &reference);
    if (status == OPC_OK)
        status = opc_evaluate(tree, plan, &inputs, reference, machine, &evaluation);
    if (status == OPC_OK)
        status = judge(reference, &evaluation, plan);
    free(evaluation.output);
    opc_result_free(reference);
    opc_inputs_release(&inputs);
    return status;
}

static opc_status provide(const opc_kernel *kernel, const opc_case *c,
                          const opc_plan_options *options, opc_plan *plan)
{
    opc_choices choices;
    OPC_TRY(opc_choices_read(kernel->line, &choices));
    opc_plan_require(plan, opc_choices_need(&choices).capabilities);
    if (plan->skip[0])
        return OPC_OK;
    opc_tree *tree = opc_tree_new();
    if (!tree)
        return opc_no_memory();
    opc_status status = opc_generate(&choices, c, options->limits, tree);
    if (status == OPC_INVALID) {
        opc_plan_skip(plan, "%s", opc_error());
        status = OPC_OK;
    } else if (status == OPC_OK) {
        status = plan_tree(tree, kernel->build, options, plan);
    }
    if (opc_plan_model(plan, (opc_model){0}).relaxed && !opc_has_finite_sources(c))
        opc_plan_skip(plan,
                      "under relaxed maths, a generated kernel needs a fill of finite values");
    if (status == OPC_OK && !plan->skip[0])
        status = opc_prove_plan(tree, plan, (opc_machine){.steps = MOST_STEPS});
    free(tree);
    return status;
}

static void fit_line(const char *line, const opc_case *c, unsigned capabilities, opc_text *fitted)
{
    opc_choices choices;
    opc_choices_read(line, &choices);
    if (opc_lowering_of(c))
        opc_choices_fit(&choices, c, capabilities);
    opc_text_add_choices_line(fitted, &choices);
}

static opc_status read_line(const char *line, const opc_case *c, opc_text *canonical)
{
    OPC_TRY(opc_choices_read(line, &(opc_choices){0}));
    fit_line(line, c, OPC_HAS_EVERYTHING, canonical);
    return OPC_OK;
}

const opc_variant opc_generated_variant = {
    .name = "generated",
    .cases = "the small cases that docs/generator.md lists",
    .example = "matmul src=4x9 weights=9x3",
    .takes = takes,
    .tiles = opc_no_tiles,
    .read_line = read_line,
    .provide = provide,
    .fit_line = fit_line,
};
