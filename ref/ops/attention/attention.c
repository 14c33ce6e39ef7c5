#include "ref/ops/attention/attention.h"

#include <inttypes.h>

#define FIELD(name) OPC_PARAM(opc_attention_params, name)

static double default_scale(const opc_case *c)
{
    return opc_to_f32(1 / sqrt((double)opc_attention_of(c)->query.dim[3]));
}

static const opc_key keys[] = {
    {"query", OPC_KEY_SHAPE, FIELD(query), "B x H x T x D", .fallback = NULL},
    {"key", OPC_KEY_SHAPE, FIELD(key), "B x G x S x D, where G divides H", .fallback = NULL},
    {"value", OPC_KEY_SHAPE, FIELD(value), "B x G x S x E", .fallback = NULL},
    {"scale", OPC_KEY_REAL, FIELD(scale), "Multiplies the scores; by default 1 / sqrt(D)",
     .fallback = "auto", .derive = default_scale},
    {"mask", OPC_KEY_SHAPE, FIELD(mask),
     "An f32 input that is added then; it broadcasts to B x H x T x S", .fallback = "none"},
    {"causal", OPC_KEY_INT, FIELD(causal), "1 lets query t see only the keys up to t + S - T",
     .fallback = "0", .max = 1},
    {0},
};

static opc_status check_shapes(const opc_attention_params *p)
{
    const opc_shape *shapes[] = {&p->query, &p->key, &p->value};
    for (int i = 0; i < OPC_COUNT(shapes); i++)
        if (shapes[i]->rank != 4)
            return opc_fail("%s=%s must have four axes: %s", keys[i].name,
                            opc_shape_text(shapes[i]).text, keys[i].help);
    opc_shape_string query = opc_shape_text(&p->query), key = opc_shape_text(&p->key);
    if (p->key.dim[0] != p->query.dim[0] || p->key.dim[3] != p->query.dim[3])
        return opc_fail("key=%s must have the first and last sizes, B and D, of query=%s", key.text,
                        query.text);
    if (memcmp(p->value.dim, p->key.dim, 3 * sizeof *p->key.dim) != 0)
        return opc_fail("value=%s must have the first three sizes, B x G x S, of key=%s",
                        opc_shape_text(&p->value).text, key.text);
    if (p->query.dim[1] % p->key.dim[1])
        return opc_fail("the %" PRId64 " heads of key=%s do not divide the %" PRId64 " of query=%s",
                        p->key.dim[1], key.text, p->query.dim[1], query.text);
    if (p->causal && p->query.dim[2] > p->key.dim[2])
        return opc_fail("causal=1 needs at least as many keys as queries, and key=%s has %" PRId64
                        " for %" PRId64,
                        key.text, p->key.dim[2], p->query.dim[2]);
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    opc_attention_params *p = (opc_attention_params *)c->params;
    OPC_TRY(check_shapes(p));
    p->batch = p->query.dim[0];
    p->heads = p->query.dim[1];
    p->key_heads = p->key.dim[1];
    p->queries = p->query.dim[2];
    p->keys = p->key.dim[2];
    p->depth = p->query.dim[3];
    p->width = p->value.dim[3];
    p->factor = isnan(p->scale) ? default_scale(c) : opc_to_f32(p->scale);
    p->scale = p->factor == default_scale(c) ? NAN : p->factor;

    opc_shape scores = {4, {p->batch, p->heads, p->queries, p->keys}};
    c->dst.shape = (opc_shape){4, {p->batch, p->heads, p->queries, p->width}};
    if (opc_elements(&scores) < 0 || opc_elements(&c->dst.shape) < 0)
        return opc_fail("query=%s and value=%s give scores or outputs past the limit of 2^48",
                        opc_shape_text(&p->query).text, opc_shape_text(&p->value).text);
    c->dst.matrices = true;
    opc_add_source(c, "query", &p->query)->matrices = true;
    opc_add_source(c, "key", &p->key)->matrices = true;
    opc_add_source(c, "value", &p->value)->matrices = true;
    c->terms = opc_max(p->keys, p->depth);
    c->work = p->keys + opc_ceil_div(p->keys * p->depth, p->width);
    c->row.length = p->width;
    c->sums = true;
    return opc_add_mask(c, &p->mask, &scores, "the scores, B x H x T x S = ");
}

const opc_op opc_attention_op = {
    .index = OPC_OP_attention,
    .name = "attention",
    .summary = "Scaled dot-product attention, with grouped heads and masks",
    .example = "attention query=1x4x9x16 key=1x2x21x16 value=1x2x21x16 causal=1",
    .keys = keys,
    .refused_types = OPC_INTEGER_TYPES,
    .refused_layouts = ~(1u << OPC_PLAIN),
    .accumulates = true,
    .precisions = OPC_FLOAT_PRECISIONS,
    .check = check,
    .shape_values = opc_attention_shape_values,
    .prepare = opc_attention_prepare,
    .scalar_row = opc_attention_row,
};
