#include "ocl/planner/post.h"

enum { KIND, A, B, SCOPE, OPERAND, STEP_FIELDS };

static bool has_operand(const opc_post *step)
{
    return opc_form_of(step) == OPC_POST_TENSOR;
}

bool opc_chain_has_scope(const opc_chain *chain, opc_post_scope scope)
{
    for (int i = 0; i < chain->count; i++)
        if (has_operand(&chain->step[i]) && chain->step[i].scope == scope)
            return true;
    return false;
}

bool opc_chain_is_transcendental(const opc_chain *chain)
{
    for (int step = 0; step < chain->count; step++) {
        const opc_formula *formula = opc_post_formula(chain->step[step].kind);
        for (int i = 0; i < formula->length; i++) {
            opc_primitive f = formula->code[i].primitive;
            if ((f >= OPC_EXP && f <= OPC_COSH) || f == OPC_POW)
                return true;
        }
    }
    return false;
}

/* Operands share a buffer. Each starts aligned for any vector, and poison lies between them. */
static int64_t next_operand(int64_t end)
{
    return end ? opc_round_up(end, 64) + 64 : 0;
}

static void fill_operands(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                          void *data)
{
    (void)buffer;
    const opc_case *c = plan->c;
    float *operands = data;
    int64_t end = 0;
    for (int i = 0; i < c->inputs; i++) {
        if (c->input[i].role != OPC_OPERAND)
            continue;
        int64_t start = next_operand(end);
        memset(operands + end, opc_input_poison(OPC_F32), (size_t)(start - end) * sizeof(float));
        memcpy(operands + start, inputs->data[i], opc_bytes(&c->input[i]));
        end = start + opc_elements(&c->input[i].shape);
    }
}

void opc_plan_post(opc_planner *planner)
{
    const opc_case *c = planner->c;
    int64_t *row = opc_plan_array(planner, "STEPS", STEP_FIELDS * (OPC_MAX_POST + 1)), end = 0;
    for (int i = 0; i < c->post.count; i++, row += STEP_FIELDS) {
        const opc_post *step = &c->post.step[i];
        row[KIND] = step->kind;
        row[A] = (int32_t)opc_bits_from_float(step->a);
        row[B] = (int32_t)opc_bits_from_float(step->b);
        row[SCOPE] = step->scope;
        row[OPERAND] = has_operand(step) ? next_operand(end) : -1;
        if (has_operand(step))
            end = row[OPERAND] + opc_elements(&c->input[step->input].shape);
    }
    bool narrows = opc_is_integer(c->dst_type);
    if (narrows)
        row[KIND] = opc_post_find("narrow");
    opc_plan_arg(planner, "STEP_COUNT", c->post.count + narrows);
    opc_plan_arg(planner, "INTEGER_RESULT", c->integer);
    opc_plan_arg(planner, "ROUND_AWAY", c->round == OPC_AWAY);
    opc_plan_arg(planner, "NAN_WINS", c->nan == OPC_NAN_PROPAGATE);
    opc_plan_arg(planner, "WRAPS", c->overflow == OPC_WRAP);
    opc_plan_define(planner, "TRANSCENDENTAL", opc_chain_is_transcendental(&c->post));
    opc_plan_arg(planner, "DST_TYPE", c->dst_type);
    opc_plan_buffer(planner, (opc_buffer){"operands", OPC_F32, end, .fill = fill_operands});
}
