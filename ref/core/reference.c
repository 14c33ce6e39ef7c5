#include "ref/core/reference.h"

#include <stdlib.h>

#include "ref/core/fill.h"
#include "ref/core/scalar.h"
#include "ref/core/sum.h"

static opc_status make_input(const opc_case *c, int i, const void *given, const opc_model *model,
                             opc_inputs *inputs)
{
    if (given) {
        inputs->data[i] = given;
        inputs->generated = false;
        return c->op->check_values ? c->op->check_values(c, i, given) : OPC_OK;
    }
    inputs->data[i] = inputs->owned[i] = opc_alloc(opc_bytes(&c->input[i]));
    if (!inputs->owned[i])
        return opc_no_memory();
    opc_fill_for(c, i, model, inputs->owned[i]);
    return OPC_OK;
}

opc_status opc_inputs_make_for(const opc_case *c, const void *const *given, const opc_model *model,
                               opc_inputs *inputs)
{
    *inputs = (opc_inputs){.generated = true};
    opc_status status = OPC_OK;
    for (int i = 0; i < c->inputs && status == OPC_OK; i++)
        status = make_input(c, i, given ? given[i] : NULL, model, inputs);
    if (status != OPC_OK)
        opc_inputs_release(inputs);
    return status;
}

opc_status opc_inputs_make(const opc_case *c, const void *const *given, opc_inputs *inputs)
{
    return opc_inputs_make_for(c, given, &(opc_model){0}, inputs);
}

void opc_inputs_release(opc_inputs *inputs)
{
    for (int i = 0; i < OPC_MAX_INPUTS; i++)
        free(inputs->owned[i]);
    *inputs = (opc_inputs){0};
}

opc_result *opc_result_new(const opc_case *c, const opc_model *model, bool generated)
{
    opc_result *result = malloc(sizeof *result);
    if (result)
        *result = (opc_result){.c = *c, .model = *model, .generated = generated};
    return result;
}

void opc_result_free(opc_result *result)
{
    if (!result)
        return;
    free(result->expected);
    free(result->lo);
    free(result->hi);
    free(result->prior);
    free(result->flushed);
    free(result);
}

static opc_status allocate_once(const opc_result *result, void **array)
{
    if (!*array)
        *array = opc_alloc(opc_bytes(&result->c.dst));
    return *array ? OPC_OK : opc_no_memory();
}

opc_status opc_result_add_bounds(opc_result *result)
{
    OPC_TRY(allocate_once(result, &result->lo));
    return allocate_once(result, &result->hi);
}

/* Whether a compiler has more than one operation to regroup. */
static bool has_several_operations(const opc_case *c)
{
    int64_t operations = c->integer || c->copies ? 0 : c->terms - 1 + c->sums;
    for (int i = 0; i < c->post.count; i++)
        operations += opc_post_formula(c->post.step[i].kind)->operations;
    return operations > 1;
}

opc_status opc_job_start(const opc_result *result, const opc_inputs *inputs, opc_job *job)
{
    *job = (opc_job){.c = &result->c, .input = inputs->data, .model = result->model, .exact = true};
    job->model.regroups = job->model.relaxed && has_several_operations(job->c);
    return job->c->op->prepare ? job->c->op->prepare(job) : OPC_OK;
}

opc_status opc_job_row(const opc_job *job, int64_t index, int64_t *first, opc_element *row)
{
    const opc_case *c = job->c;
    int64_t at[OPC_MAX_RANK];
    *first = index - index / c->row.step % c->row.length * c->row.step;
    opc_coordinates(&c->dst.shape, *first, at);
    if (c->op->scalar_row)
        return c->op->scalar_row(job, at, row);
    *row = c->op->scalar(job, at);
    return OPC_OK;
}

static opc_status store_row(const opc_job *job, int64_t number, opc_element *row)
{
    const opc_case *c = job->c;
    int64_t step = c->row.step, index = number / step * step * c->row.length + number % step;
    OPC_TRY(opc_job_row(job, index, &index, row));
    for (int64_t i = 0; i < c->row.length; i++, index += step) {
        opc_answer answer = opc_scalar_answer(job, index, row[i]);
        opc_store_bits(c->dst_type, job->result->expected, index, answer.expected);
        opc_store_bits(c->dst_type, job->result->lo, index, answer.lo);
        opc_store_bits(c->dst_type, job->result->hi, index, answer.hi);
    }
    return OPC_OK;
}

static opc_status run_scalar(const opc_job *job)
{
    const opc_case *c = job->c;
    OPC_TRY(opc_result_add_bounds(job->result));
    int64_t rows = opc_elements(&c->dst.shape) / c->row.length;
    bool failed = false;
#pragma omp parallel reduction(|| : failed) if (opc_use_threads(opc_case_work(c)))
    {
        OPC_DEFAULT_FLOATS;
        opc_element *row = malloc((size_t)c->row.length * sizeof *row);
#pragma omp for schedule(static)
        for (int64_t i = 0; i < rows; i++)
            failed = failed || !row || store_row(job, i, row) != OPC_OK;
        free(row);
    }
    return failed ? opc_no_memory() : OPC_OK;
}

opc_status opc_result_compute(opc_result *result, const opc_inputs *inputs, const opc_tier *tier)
{
    OPC_DEFAULT_FLOATS;
    const opc_case *c = &result->c;
    OPC_TRY(allocate_once(result, &result->expected));
    if (c->prior >= 0) {
        OPC_TRY(allocate_once(result, &result->prior));
        memcpy(result->prior, inputs->data[c->prior], opc_bytes(&c->dst));
    }
    opc_job job;
    opc_status status = opc_job_start(result, inputs, &job);
    job.result = result;
    if (job.scalar_only || opc_storage_flush(&job, c->type) || opc_storage_flush(&job, c->dst_type))
        tier = NULL;
    if (status == OPC_OK)
        status = tier ? tier->run(&job) : run_scalar(&job);
    free(job.state);
    return status == OPC_OK ? opc_result_find_flushed(result, inputs, tier) : status;
}

bool opc_result_keeps_signs(const opc_result *result)
{
    const opc_case *c = &result->c;
    if (opc_is_integer(c->dst_type) || result->model.relaxed)
        return false;
    return opc_case_only_copies(c) ||
           (!result->model.first_rules && c->op->is_identity && !c->integer && c->post.count == 1 &&
            opc_post_is(c->post.step, "round"));
}

/* A copied value below this may be flushed on its way to a zero in the output. */
static double flushing_limit(const opc_result *result)
{
    const opc_case *c = &result->c;
    const opc_model *model = &result->model;
    if (model->first_rules || c->integer || !opc_result_keeps_signs(result) ||
        (!c->post.count && (c->dst_type == c->type || c->dst_type == OPC_F32)))
        return 0;
    if (model->embedded && (c->type == OPC_F16 || c->dst_type == OPC_F16))
        return 0x1p-14;
    return model->flushes && c->type != OPC_F16 ? FLT_MIN : 0;
}

static bool holds_value_below(const opc_case *c, const opc_inputs *inputs, double limit)
{
    bool found = limit > FLT_MIN;
    for (int i = 0; i < c->inputs && !found; i++)
        found =
            c->input[i].role == OPC_SOURCE && !opc_is_integer(c->input[i].type) &&
            opc_census_of(c->input[i].type, inputs->data[i], 0, opc_elements(&c->input[i].shape))
                .subnormal;
    return found;
}

opc_status opc_result_find_flushed(opc_result *result, const opc_inputs *inputs,
                                   const opc_tier *tier)
{
    free(result->flushed);
    result->flushed = NULL;
    double limit = flushing_limit(result);
    if (limit == 0 || !holds_value_below(&result->c, inputs, limit))
        return OPC_OK;
    opc_case copy = result->c;
    copy.post.count = 0;
    copy.dst.type = copy.dst_type = copy.type;
    opc_result *copied;
    OPC_TRY(opc_compute(&copy, inputs, &(opc_model){0}, tier, &copied));
    int64_t count = opc_elements(&copy.dst.shape);
    result->flushed = malloc((size_t)count * sizeof *result->flushed);
    for (int64_t i = 0; result->flushed && i < count; i++) {
        double value = opc_load(copy.type, copied->expected, i);
        result->flushed[i] = value != 0 && fabs(value) < limit;
    }
    opc_result_free(copied);
    return result->flushed ? OPC_OK : opc_no_memory();
}

opc_status opc_compute(const opc_case *c, const opc_inputs *inputs, const opc_model *model,
                       const opc_tier *tier, opc_result **out)
{
    opc_result *result = opc_result_new(c, model, inputs->generated);
    opc_status status = result ? opc_result_compute(result, inputs, tier) : opc_no_memory();
    if (status != OPC_OK) {
        opc_result_free(result);
        result = NULL;
    }
    *out = result;
    return status;
}

const void *opc_result_expected(const opc_result *result)
{
    return result ? result->expected : NULL;
}

const void *opc_result_lo(const opc_result *result)
{
    return result && result->lo ? result->lo : opc_result_expected(result);
}

const void *opc_result_hi(const opc_result *result)
{
    return result && result->hi ? result->hi : opc_result_expected(result);
}

bool opc_result_is_exact(const opc_result *result)
{
    size_t bytes = opc_bytes(&result->c.dst);
    return !result->lo || (!memcmp(result->lo, result->expected, bytes) &&
                           !memcmp(result->hi, result->expected, bytes));
}

static bool has_answer(const opc_result *result, int64_t index, opc_answer answer)
{
    opc_type type = result->c.dst_type;
    return opc_load_bits(type, result->expected, index) == answer.expected &&
           opc_load_bits(type, opc_result_lo(result), index) == answer.lo &&
           opc_load_bits(type, opc_result_hi(result), index) == answer.hi;
}

int64_t opc_result_difference(const opc_result *a, const opc_result *b)
{
    size_t bytes = opc_bytes(&a->c.dst);
    const void *lo = opc_result_lo(b), *hi = opc_result_hi(b);
    if (!memcmp(a->expected, b->expected, bytes) && !memcmp(opc_result_lo(a), lo, bytes) &&
        !memcmp(opc_result_hi(a), hi, bytes))
        return -1;
    opc_type type = a->c.dst_type;
    int64_t i = 0;
    while (has_answer(a, i,
                      (opc_answer){opc_load_bits(type, b->expected, i), opc_load_bits(type, lo, i),
                                   opc_load_bits(type, hi, i)}))
        i++;
    return i;
}

opc_status opc_result_confirm(const opc_result *result, const opc_inputs *inputs,
                              const int64_t *indices, int count, bool *agrees)
{
    OPC_DEFAULT_FLOATS;
    opc_job job;
    opc_status status = opc_job_start(result, inputs, &job);
    opc_element *row = malloc((size_t)result->c.row.length * sizeof *row);
    if (status == OPC_OK && !row)
        status = opc_no_memory();
    *agrees = status == OPC_OK;
    for (int i = 0; i < count && *agrees; i++) {
        int64_t index = indices[i], first;
        status = opc_job_row(&job, index, &first, row);
        *agrees =
            status == OPC_OK &&
            has_answer(result, index,
                       opc_scalar_answer(&job, index, row[(index - first) / result->c.row.step]));
    }
    free(row);
    free(job.state);
    return status;
}
