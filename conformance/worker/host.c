/* Checks a SIMD tier: its values and intervals must be the scalar code's, bit for bit. */
#include <inttypes.h>
#include <stdlib.h>

#include "conformance/worker/worker.h"
#include "ref/core/random.h"

/* The scalar code's share of a case, in terms: about two seconds. Larger cases are sampled. */
#define SCALAR_WORK 0x1p26

static double scalar_work(const opc_case *c)
{
    return opc_case_work(c) + 4 * (double)opc_elements(&c->dst.shape);
}

/* Half of all cases use each profile, so that the tiers' flushing paths are checked too. */
static opc_model model_for(const opc_case *c, bool timed)
{
    bool odd = c->id[strlen(c->id) - 1] & 1;
    return opc_profile_model(odd && !timed ? OPC_PORTABLE : OPC_STRICT);
}

static opc_status compare_sample(const opc_subject *subject, const opc_result *result, bool *agrees)
{
    const opc_case *c = &subject->c;
    int64_t elements = opc_elements(&c->dst.shape);
    int count = 2 + (int)fmin((double)elements * SCALAR_WORK / 4 / scalar_work(c), 1 << 18);
    int64_t *indices = malloc((size_t)count * sizeof *indices);
    if (!indices)
        return opc_no_memory();
    for (int i = 0; i < count; i++) {
        uint64_t random = opc_random(c->seed, 0, (uint64_t)i).v[0];
        indices[i] = i < 2 ? i * (elements - 1) : opc_take(&random, elements);
    }
    opc_status status = opc_result_confirm(result, &subject->inputs, indices, count, agrees);
    free(indices);
    return status;
}

static void add_answer(opc_text *text, const char *who, const opc_result *result, int64_t index)
{
    opc_type type = result->c.dst_type;
    opc_text_add(text, "\n%s: expected 0x%x, interval [0x%x, 0x%x]", who,
                 opc_load_bits(type, result->expected, index),
                 opc_load_bits(type, opc_result_lo(result), index),
                 opc_load_bits(type, opc_result_hi(result), index));
}

/* Leaves `reason` empty if the two agree. The scalar device is compared with the best tier. */
static opc_status compare(opc_subject *subject, const opc_result *result, const opc_tier *tier,
                          opc_text *reason)
{
    const opc_case *c = &subject->c;
    if (tier && scalar_work(c) > SCALAR_WORK) {
        bool agrees;
        OPC_TRY(compare_sample(subject, result, &agrees));
        if (!agrees)
            opc_text_add(reason, "a sampled element differs from the scalar code's");
        return OPC_OK;
    }
    opc_result *other = tier ? subject->reference : NULL;
    if (!other)
        OPC_TRY(opc_compute(c, &subject->inputs, &result->model, tier ? NULL : opc_best_tier(),
                            &other));
    const opc_result *scalar = tier ? other : result, *simd = tier ? result : other;
    int64_t index = opc_result_difference(scalar, simd);
    if (index >= 0) {
        opc_text_add(reason, "the references differ, first at dense position %" PRId64, index);
        add_answer(reason, "scalar", scalar, index);
        add_answer(reason, "SIMD", simd, index);
    }
    if (tier)
        subject->reference = other; /* for the next tier */
    else
        opc_result_free(other);
    return OPC_OK;
}

/* The first computation was the warm-up. Timing stops early after a second. */
static int time_again(opc_result *result, const opc_inputs *inputs, const opc_tier *tier,
                      double *seconds, int wanted)
{
    int count = 0;
    for (double spent = 0; count < wanted && spent < 1; spent += seconds[count++]) {
        double start = opc_now();
        if (opc_result_compute(result, inputs, tier) != OPC_OK)
            return 0;
        seconds[count] = opc_now() - start;
    }
    return count;
}

static json_t *time_copies(const json_t *request, size_t bytes)
{
    enum { COPIES = 9, PIECE = 1 << 20 };
    char *from = opc_alloc(2 * bytes);
    if (!from)
        return opc_reply_without_output(request, OPC_SKIP, NULL, "out of memory");
    memset(from, 1, 2 * bytes);
    double seconds[COPIES];
    for (int i = 0; i < COPIES; i++) {
        double start = opc_now();
#pragma omp parallel for schedule(static)
        for (size_t at = 0; at < bytes; at += PIECE)
            memcpy(from + bytes + at, from + at, (size_t)opc_min(PIECE, (int64_t)(bytes - at)));
        seconds[i] = (opc_now() - start) / (double)bytes;
    }
    free(from);
    return opc_reply(request, &(opc_check){.status = OPC_PASS}, seconds, COPIES);
}

json_t *opc_host_reply(opc_subject *subject, const json_t *request, const char *golden)
{
    if (json_object_get(request, "copy"))
        return time_copies(request, (size_t)json_integer_value(json_object_get(request, "copy")));

    int timings = (int)json_integer_value(json_object_get(request, "time"));
    opc_model model = model_for(&subject->c, timings);
    const opc_tier *tier;
    opc_result *result;
    if (opc_tier_find(opc_member(request, "device"), &tier) != OPC_OK ||
        opc_subject_load(subject, request, golden) != OPC_OK ||
        opc_compute(&subject->c, &subject->inputs, &model, tier, &result) != OPC_OK)
        return opc_reply_without_output(request, OPC_ERROR, "no reference", opc_error());

    double seconds[OPC_MAX_TIMINGS];
    timings = time_again(result, &subject->inputs, tier, seconds, timings);
    char buffer[512];
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    opc_check check = {0};
    opc_check_set_verdict(&check, result, result->expected, &(opc_verdict){0}, &reason);
    if (compare(subject, result, tier, &reason) != OPC_OK) {
        check = (opc_check){.status = OPC_ERROR, .cause = "no reference", .reason = opc_error()};
    } else if (reason.length) {
        check.status = OPC_FAIL;
        check.cause = "references differ";
        check.reason = buffer;
    }
    opc_result_free(result);
    return opc_reply(request, &check, seconds, timings);
}
