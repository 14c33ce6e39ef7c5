#include "ref/core/case.h"

#include <stdio.h>

#include "ref/core/layout.h"
#include "ref/core/op.h"

static const char *const types[] = {"f32", "f16", "bf16", "s32", "s8", "u8", NULL};
static const char *const layouts[] = {
    "plain nchw bfyx ncw ncdhw bfzyx abx",
    "channels_last nhwc byxf nwc ndhwc bzyxf axb",
    "c16 nchw16c b_fs_yx_fsv16 ncw16c ncdhw16c b_fs_zyx_fsv16 abx16b",
    "n4c32 fs_bs_yx_bsv4_fsv32",
    NULL,
};
static const char *const rounds[] = {"even", "away", NULL};
static const char *const overflows[] = {"saturate", "wrap", NULL};
static const char *const fills[] = {"uniform", "exact",   "ties",      "sparse", "wide", "special",
                                    "sweep",   "binades", "same_sign", "edges",  NULL};
static const char *const accumulators[] = {"f32", "f16", NULL};
static const char *const precisions[] = {"full", "tf32", "bf16", "f16", "q8", NULL};
static const char *const nans[] = {"ignore", "propagate", "either", NULL};

#define FIELD(name) offsetof(opc_case, name)

const opc_key opc_common_keys[] = {
    {"type", OPC_KEY_CHOICE, FIELD(type), "Element type of the sources", .fallback = "f32",
     .choices = types},
    {"dst_type", OPC_KEY_CHOICE, FIELD(dst_type), "Element type of the output", .follows = "type",
     .choices = types},
    {"layout", OPC_KEY_CHOICE, FIELD(layout), "Memory layout of the sources", .fallback = "plain",
     .choices = layouts},
    {"dst_layout", OPC_KEY_CHOICE, FIELD(dst_layout), "Memory layout of the output",
     .follows = "layout", .choices = layouts},
    {"halo", OPC_KEY_SPATIAL, FIELD(halo), "Unused elements around each spatial axis of a source",
     .fallback = "0", .max = OPC_MAX_STEP},
    {"dst_halo", OPC_KEY_SPATIAL, FIELD(dst_halo), "The same for the output", .fallback = "0",
     .max = OPC_MAX_STEP},
    {"post", OPC_KEY_POST, FIELD(post), "Steps applied in order; see `opcert help post`",
     .fallback = "none"},
    {"round", OPC_KEY_CHOICE, FIELD(round), "Ties, when a float becomes an integer",
     .fallback = "even", .choices = rounds},
    {"overflow", OPC_KEY_CHOICE, FIELD(overflow), "An integer too large for dst_type",
     .fallback = "saturate", .choices = overflows},
    {"accumulate", OPC_KEY_CHOICE, FIELD(accumulate),
     "What products and partial sums may be rounded to", .fallback = "f32", .choices = accumulators,
     .added_later = true},
    {"precision", OPC_KEY_CHOICE, FIELD(precision), "What factors may be rounded or cut to",
     .fallback = "full", .choices = precisions, .added_later = true},
    {"nan", OPC_KEY_CHOICE, FIELD(nan), "What a minimum or maximum makes of a NaN",
     .fallback = "ignore", .choices = nans, .added_later = true},
    {"fill", OPC_KEY_CHOICE, FIELD(fill), "How the inputs are made", .fallback = "uniform",
     .choices = fills},
    {"seed", OPC_KEY_SEED, FIELD(seed), "Fixes the input bits", .fallback = "0"},
    {0},
};

static bool is_admitted(const opc_op *op, const opc_key *key)
{
    if (key->offset == FIELD(accumulate))
        return op->accumulates;
    return key->offset != FIELD(precision) || op->precisions;
}

int opc_keys_of(const opc_op *op, const opc_key *keys[OPC_MAX_KEYS])
{
    int count = 0;
    for (const opc_key *key = op->keys; key->name; key++)
        keys[count++] = key;
    for (const opc_key *key = opc_common_keys; key->name; key++)
        if (is_admitted(op, key))
            keys[count++] = key;
    return count;
}

const opc_key *opc_key_find(const opc_op *op, const char *name)
{
    const opc_key *keys[OPC_MAX_KEYS];
    for (int i = opc_keys_of(op, keys); i--;)
        if (*keys[i]->name == *name && !strcmp(keys[i]->name, name))
            return keys[i];
    return NULL;
}

bool opc_key_is_listed(const opc_case *c, const opc_key *key)
{
    return !key->added_later || c->op->index >= OPC_RELEASED_OPS || !opc_key_is_default(c, key);
}

opc_status opc_refuse_accumulate(const opc_case *c, const char *setting)
{
    return c->accumulate ? opc_fail("accumulate=f16 needs a sum, and %s has none", setting)
                         : OPC_OK;
}

opc_tensor *opc_add_input(opc_case *c, const char *name, opc_type type, const opc_shape *shape,
                          opc_role role)
{
    opc_tensor *tensor = &c->input[c->inputs];
    *tensor = (opc_tensor){.type = type, .shape = *shape, .role = role, .stream = c->inputs};
    snprintf(tensor->name, sizeof tensor->name, "%s", name);
    if ((role == OPC_WEIGHTS || role == OPC_SIGNS) && c->sparse.input < 0) {
        c->sparse.input = c->inputs;
        c->sparse.axes = ~1u;
    }
    c->inputs++;
    return tensor;
}

opc_tensor *opc_add_source(opc_case *c, const char *name, const opc_shape *shape)
{
    opc_tensor *tensor = opc_add_input(c, name, c->type, shape, OPC_SOURCE);
    tensor->layout = c->layout;
    return tensor;
}

const opc_tensor *opc_case_tensor(const opc_case *c, int tensor)
{
    if (tensor == OPC_DST)
        return &c->dst;
    return tensor >= 0 && tensor < c->inputs ? &c->input[tensor] : NULL;
}

int opc_case_find_input(const opc_case *c, const char *name)
{
    for (int i = 0; i < c->inputs; i++)
        if (!strcasecmp(c->input[i].name, name))
            return i;
    return -1;
}

double opc_case_work(const opc_case *c)
{
    int64_t each = c->work ? c->work : c->terms;
    return (double)opc_elements(&c->dst.shape) * (double)(each + c->post.count);
}

double opc_case_memory(const opc_case *c)
{
    double bytes = 3.0 * (double)opc_bytes(&c->dst) + (double)opc_packed_size(&c->dst);
    for (int i = 0; i < c->inputs; i++)
        bytes += (double)opc_bytes(&c->input[i]) + (double)opc_packed_size(&c->input[i]);
    return bytes;
}
