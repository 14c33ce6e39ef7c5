/* A tier's entry: it tries an exact pass where one may succeed, and a bounded pass otherwise. */
#include <stdlib.h>

#include "ref/core/reference.h"
#include "ref/simd/epilogue.h"
#include "ref/simd/skip.h"
#include "ref/simd/ties.h"

static bool only_changes_sign(const opc_formula *formula)
{
    for (int i = 0; i < formula->length; i++)
        if (formula->code[i].primitive > OPC_ABS)
            return false;
    return true;
}

/* Whether ordinary numbers give one right answer each. */
static bool may_be_exact(const opc_job *job)
{
    const opc_case *c = job->c;
    if (!job->exact || job->model.regroups)
        return false;
    if (job->model.truncates)
        return !c->post.count && (c->integer ? opc_is_integer(c->dst_type) : c->copies);
    bool product = job->ends_in_product;
    for (int i = 0; i < c->post.count; i++) {
        int kind = c->post.step[i].kind;
        const opc_formula *formula = opc_post_formula(kind);
        if (!formula->exact || opc_post_textbook(kind) || (product && formula->adds))
            return false;
        product = formula->multiplies || (product && only_changes_sign(formula));
    }
    return true;
}

static void view_channels(opc_pass *pass)
{
    opc_shape dst = opc_as_rows(&pass->job->c->dst).shape;
    int64_t channels = opc_channels(&dst), plane = opc_plane(&dst);
    const opc_view_axis axes[] = {
        {dst.dim[0], 1, 0, NULL}, {channels, channels, 1, NULL}, {plane, 1, 0, NULL}};
    opc_view_init(&pass->channels, axes, OPC_COUNT(axes), channels);
}

static opc_status run(const opc_job *job)
{
    static opc_status (*const ops[OPC_OPS])(opc_pass *) = {
#define OPC_OP(name) TIERED(opc_##name##_simd),
#include "ref/core/op_list.h"
#undef OPC_OP
    };
    opc_result *result = job->result;
    opc_pass pass = {.job = job, .large = opc_bytes(&job->c->dst) >= 16 << 20};
    if (job->c->post.count)
        view_channels(&pass);
    if (may_be_exact(job)) {
        OPC_TRY(ops[job->c->op->index](&pass));
        if (!pass.gave_up) {
            /* The result may hold the bounds of other inputs. */
            free(result->lo);
            free(result->hi);
            result->lo = result->hi = NULL;
            return OPC_OK;
        }
    }
    OPC_TRY(opc_result_add_bounds(result));
    pass.bounded = true;
    pass.gave_up = false;
    return ops[job->c->op->index](&pass);
}

const opc_tier TIERED(opc_tier) = {.name = TIER_NAME,
                                   .run = run,
                                   .skip_right = opc_skip_right,
                                   .skip_refusing = opc_skip_refusing,
                                   .carry_ties = opc_carry_ties};
