/* The functions of opcert.h that check their arguments and pass them on. */
#include "config.h"

#include <stdlib.h>

#include "ref/api/api.h"
#include "ref/core/fill.h"
#include "ref/core/layout.h"
#include "ref/core/params.h"
#include "ref/core/poison.h"

const char *opc_version(void)
{
    return PACKAGE_VERSION;
}

opc_status opc_case_parse(const char *line, opc_case **out)
{
    OPC_DEFAULT_FLOATS;
    if (!line || !out)
        return opc_fail("opc_case_parse: an argument is NULL");
    opc_case *c = malloc(sizeof *c);
    opc_status status = c ? opc_case_read(line, c) : opc_no_memory();
    if (status != OPC_OK) {
        free(c);
        c = NULL;
    }
    *out = c;
    return status;
}

void opc_case_free(opc_case *c)
{
    free(c);
}

const char *opc_case_line(const opc_case *c)
{
    return c ? c->line : NULL;
}

const char *opc_case_id(const opc_case *c)
{
    return c ? c->id : NULL;
}

int opc_case_inputs(const opc_case *c)
{
    return c ? c->inputs : 0;
}

const char *opc_case_params(const opc_case *c)
{
    OPC_DEFAULT_FLOATS;
    static _Thread_local char json[OPC_PARAMS_ROOM];
    if (!c)
        return NULL;
    opc_text text = opc_text_over(json, sizeof json);
    opc_text_add_params(&text, c);
    return json;
}

static const opc_tensor *tensor_of(const opc_case *c, int tensor)
{
    return c ? opc_case_tensor(c, tensor) : NULL;
}

const char *opc_tensor_name(const opc_case *c, int tensor)
{
    const opc_tensor *t = tensor_of(c, tensor);
    return t ? t->name : NULL;
}

opc_type opc_tensor_type(const opc_case *c, int tensor)
{
    const opc_tensor *t = tensor_of(c, tensor);
    return t ? t->type : OPC_F32;
}

int opc_tensor_shape(const opc_case *c, int tensor, int64_t dims[OPC_MAX_RANK])
{
    const opc_tensor *t = tensor_of(c, tensor);
    if (!t)
        return 0;
    if (dims)
        memcpy(dims, t->shape.dim, (size_t)t->shape.rank * sizeof dims[0]);
    return t->shape.rank;
}

size_t opc_dense_bytes(const opc_case *c, int tensor)
{
    const opc_tensor *t = tensor_of(c, tensor);
    return t ? opc_bytes(t) : 0;
}

size_t opc_packed_bytes(const opc_case *c, int tensor)
{
    const opc_tensor *t = tensor_of(c, tensor);
    return t ? opc_packed_size(t) : 0;
}

int64_t opc_tensor_pitches(const opc_case *c, int tensor, int64_t pitches[OPC_MAX_RANK])
{
    const opc_tensor *t = tensor_of(c, tensor);
    if (!t)
        return 0;
    opc_geometry geometry = opc_geometry_of(t);
    for (int axis = 0; pitches && axis < t->shape.rank; axis++)
        pitches[axis] = geometry.pitch[opc_geometry_axis(t->shape.rank, axis)];
    return geometry.origin;
}

static opc_status check_tensor(const opc_case *c, int tensor, const void *from, const void *to)
{
    if (!c || !from || !to)
        return opc_fail("a case or buffer is NULL");
    if (!opc_case_tensor(c, tensor))
        return opc_fail("there is no tensor %d: the case has %d inputs", tensor, c->inputs);
    return OPC_OK;
}

opc_status opc_fill(const opc_case *c, int input, void *dense)
{
    OPC_DEFAULT_FLOATS;
    OPC_TRY(check_tensor(c, input, dense, dense));
    if (input == OPC_DST)
        return opc_fail("opc_fill makes inputs; opc_prepare_output readies the output");
    opc_fill_input(c, input, dense);
    return OPC_OK;
}

opc_status opc_pack(const opc_case *c, int tensor, const void *dense, void *packed)
{
    OPC_TRY(check_tensor(c, tensor, dense, packed));
    (tensor == OPC_DST ? opc_pack_output : opc_pack_input)(opc_case_tensor(c, tensor), dense,
                                                           packed);
    return OPC_OK;
}

opc_status opc_unpack(const opc_case *c, int tensor, const void *packed, void *dense)
{
    OPC_TRY(check_tensor(c, tensor, packed, dense));
    opc_gather(opc_case_tensor(c, tensor), packed, dense);
    return OPC_OK;
}

opc_status opc_api_compute(const opc_case *c, const void *const *given, opc_profile profile,
                           opc_inputs *inputs, opc_result **out)
{
    *inputs = (opc_inputs){0};
    if (profile != OPC_PORTABLE && profile != OPC_STRICT && profile != OPC_RELAXED)
        return opc_fail("%d is not a profile", (int)profile);
    opc_model model = opc_profile_model(profile);
    OPC_TRY(opc_inputs_make_for(c, given, &model, inputs));
    return opc_compute(c, inputs, &model, opc_best_tier(), out);
}

opc_status opc_reference(const opc_case *c, const void *const *inputs, opc_profile profile,
                         opc_result **out)
{
    OPC_DEFAULT_FLOATS;
    if (!c || !out)
        return opc_fail("opc_reference: an argument is NULL");
    *out = NULL;
    opc_inputs dense;
    opc_status status = opc_api_compute(c, inputs, profile, &dense, out);
    opc_inputs_release(&dense);
    return status;
}

const char *opc_result_weakness(const opc_result *result)
{
    OPC_DEFAULT_FLOATS;
    return result && opc_result_is_weak(result) ? "the case is weak (" OPC_WEAK_MEANING
                                                  "); opc_domain_draw() adds its twins"
                                                : NULL;
}

static opc_status check_output(const opc_result *result, const void *packed, size_t bytes)
{
    if (!result || !packed)
        return opc_fail("a result or buffer is NULL");
    size_t wanted = opc_packed_size(&result->c.dst);
    if (bytes != wanted)
        return opc_fail("the buffer has %zu bytes, but the packed output has %zu", bytes, wanted);
    return OPC_OK;
}

opc_status opc_prepare_output(const opc_result *result, void *packed, size_t bytes)
{
    OPC_DEFAULT_FLOATS;
    OPC_TRY(check_output(result, packed, bytes));
    return opc_initial_output(result, packed);
}

opc_status opc_api_judge(const opc_result *result, const void *packed, const opc_verdict *outside)
{
    void *dense = opc_alloc(opc_bytes(&result->c.dst));
    if (!dense)
        return opc_no_memory();
    opc_gather(&result->c.dst, packed, dense);
    opc_verdict verdict;
    opc_status status = opc_judge_packed(result, packed, dense, &verdict);
    free(dense);
    if (outside && outside->fault)
        opc_verdict_add(&verdict, outside->fault, "%s", outside->note);
    if (status != OPC_OK || verdict.fault == OPC_NO_FAULT)
        return status;

    char buffer[2048];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add_verdict(&text, result, &verdict);
    opc_set_error("%s", buffer);
    return OPC_WRONG;
}

opc_status opc_judge(const opc_result *result, const void *packed, size_t bytes)
{
    OPC_DEFAULT_FLOATS;
    OPC_TRY(check_output(result, packed, bytes));
    return opc_api_judge(result, packed, NULL);
}
