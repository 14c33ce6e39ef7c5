#include "conformance/cases/chain.h"

#include <math.h>
#include <stdio.h>

const opc_activation opc_activations[] = {
    {"relu", 0, 0},
    {"leaky_relu:0.1", 0, 0},
    {"clamp:-0.5:1.25", OPC_NEAR_ONE, 1},
    {"scale:-0.7", 0, 0},
    {"linear:1.3:0.2", OPC_NEAR_ONE, 1.5},
    {"abs", 0, 0},
    {"square", OPC_NEAR_ONE, 1.5},
    {"sqrt", OPC_NEAR_ONE | OPC_POSITIVE, 1},
    {"not", OPC_NEAR_ONE | OPC_WHOLE, 1},
    {"round", OPC_NEAR_ONE, 1},
    {"pow:1.7", OPC_NEAR_ONE | OPC_POSITIVE, 1.5},
    {"pow:3", OPC_NEAR_ONE, 2},
    {"exp", OPC_NEAR_ONE, 2.5},
    {"log", OPC_NEAR_ONE | OPC_POSITIVE, 1.5},
    {"log2", OPC_NEAR_ONE | OPC_POSITIVE, 2},
    {"logistic", OPC_NEAR_ONE, 0.7},
    {"tanh", OPC_NEAR_ONE, 0.8},
    {"elu:0.9", OPC_NEAR_ONE, 1},
    {"softplus", OPC_NEAR_ONE, 1},
    {"swish:1.5", OPC_NEAR_ONE, 0.7},
    {"mish", OPC_NEAR_ONE, 0.7},
    {"hardsigmoid", OPC_NEAR_ONE, 0.6},
    {"hardswish", OPC_NEAR_ONE, 0.6},
    {"gelu_erf", OPC_NEAR_ONE, 0.7},
    {"gelu_tanh", OPC_NEAR_ONE, 0.7},
    {"sin", OPC_NEAR_ONE, 0.8},
    {"cos", OPC_NEAR_ONE, 0.9},
    {"asin", OPC_BELOW_ONE, 0.5},
    {"acos", OPC_BELOW_ONE, 2},
    {"sinh", OPC_NEAR_ONE, 2},
    {"cosh", OPC_NEAR_ONE, 2},
    {0},
};

/* Random operands are never equal, so eq and ne are left to ops' own classes. */
static const char *const tensor_steps[] = {"add", "sub", "mul", "div", "prelu", "min",
                                           "max", "lt",  "le",  "gt",  "ge"};
enum { FIRST_FACTOR = 2, FIRST_EXTREME = 5, FIRST_COMPARISON = 7 };

/* The results so far. */
typedef struct {
    opc_draft *d;
    double size;
    bool whole;
} chain;

bool opc_has_step(const opc_case *c, const char *name)
{
    for (int i = 0; i < c->post.count; i++)
        if (!strcmp(opc_posts[c->post.step[i].kind].name, name))
            return true;
    return false;
}

static opc_post *add(opc_draft *d, const char *name, double a, double b)
{
    opc_post *step = &d->c.post.step[d->c.post.count++];
    *step = (opc_post){.kind = opc_post_find(name), .a = (float)a, .b = (float)b};
    return step;
}

/* The factor has a short fraction, so that the line stays readable. */
static double factor_to(chain *ch, double size)
{
    int exponent;
    frexp(size / ch->size, &exponent);
    double factor = ldexp((double)opc_draw(ch->d, 4, 7), exponent - 3);
    ch->size *= factor;
    ch->whole = false;
    return factor;
}

static void bring_near(chain *ch, double size, double slack)
{
    if (ch->size > size * slack || ch->size < size / slack)
        add(ch->d, "scale", factor_to(ch, size), 0);
}

static void add_activation(chain *ch)
{
    opc_draft *d = ch->d;
    const opc_activation *row = &opc_activations[opc_draw(d, 0, OPC_COUNT(opc_activations) - 2)];
    if (row->needs & OPC_BELOW_ONE)
        bring_near(ch, 0.5, 1.5);
    if (row->needs & OPC_NEAR_ONE)
        bring_near(ch, 1.25, 2);
    if (row->needs & OPC_POSITIVE)
        add(d, "abs", 0, 0);
    /* Earlier steps may have left only zeros and ones, where a logarithm tells nothing. */
    if (row->needs & OPC_POSITIVE && (ch->whole || d->c.post.count > 2))
        add(d, "linear", 0.75, 0.125);
    if (row->needs & OPC_WHOLE)
        add(d, "round", 0, 0);
    char text[32];
    snprintf(text, sizeof text, "%s", row->text);
    d->status = opc_post_parse(text, &d->c.post.step[d->c.post.count++]);
    if (row->size)
        *ch = (chain){d, row->size, false};
}

static void add_tensor_step(chain *ch)
{
    opc_draft *d = ch->d;
    int64_t which = opc_draw(d, 0, OPC_COUNT(tensor_steps) - 1);
    if (which < FIRST_FACTOR || which >= FIRST_EXTREME) {
        double operand = d->c.fill == OPC_EXACT ? opc_source_size(d) : 0.75;
        bring_near(ch, operand, 4);
        ch->size = which >= FIRST_COMPARISON ? 1 : ch->size / 2 + operand;
    }
    /* One operand for all could decide every comparison the same way. */
    opc_post_scope least = which >= FIRST_EXTREME ? OPC_PER_CHANNEL : OPC_PER_TENSOR;
    opc_post_scope scope = opc_draw(d, least, OPC_PER_ELEMENT);
    opc_shape dst = opc_as_rows(&d->c.dst).shape;
    if (least == OPC_PER_CHANNEL && opc_channels(&dst) < 4)
        scope = OPC_PER_ELEMENT;
    add(d, tensor_steps[which], 0, 0)->scope = scope;
    ch->whole = which >= FIRST_COMPARISON;
}

static void fit_output(chain *ch)
{
    opc_draft *d = ch->d;
    opc_type type = d->c.dst_type;
    if (type == OPC_F16 && (ch->size > 0x1p13 || ch->size < 0x1p-12))
        bring_near(ch, 8, 1);
    if (!opc_is_integer(type))
        return;
    bool wraps_exactly = d->c.overflow == OPC_WRAP && d->c.integer && !d->c.post.count;
    bool large = ch->size > opc_types[type].max && !wraps_exactly;
    bool small = ch->size < (ch->whole ? 1 : 8);
    if (type == OPC_U8 && (large || small || (d->c.post.count && !ch->whole)))
        add(d, "linear", factor_to(ch, 80), 128);
    else if (large || small)
        add(d, "scale", factor_to(ch, type == OPC_S32 ? 4000 : 80), 0);
}

/* fill=ties aims through these steps, and its operands keep a tie a tie. */
static void aim_at_ties(opc_draft *d, double size)
{
    double gain = (double)OPC_PICK(d, 20, 20, 10, 10, 5, 4, 12) / 40;
    if (size < 16) /* a smaller gain would round most results to zero */
        gain = (double)OPC_PICK(d, 1, 3, 5) / 2;
    bool rounds_already = !d->c.integer || !opc_is_integer(d->c.dst_type);
    switch (opc_draw(d, rounds_already ? 0 : 2, 6)) {
    case 0:
    case 1: break;
    case 2: add(d, "linear", gain, (double)opc_draw(d, -3, 3)); break;
    case 3: add(d, "mul", 0, 0)->scope = OPC_PER_CHANNEL; break;
    default: add(d, "scale", gain, 0);
    }
}

static bool wants(opc_draft *d, const char *name)
{
    return (d->step && !strcmp(d->step, name)) || (d->steps > 0 && opc_one_in(d, 8));
}

static void add_ending(opc_draft *d)
{
    if (wants(d, "sum"))
        add(d, "sum", (double)OPC_PICK(d, 4, 4, 2, 3, -1) / 4, 0);
    if (!wants(d, "narrow"))
        return;
    add(d, "narrow", 0, 0);
    switch (opc_draw(d, 0, 2)) {
    case 0: add(d, "relu", 0, 0); break;
    case 1: add(d, "scale", 0.75, 0); break;
    default: add(d, "add", 0, 0)->scope = OPC_PER_ELEMENT;
    }
}

void opc_draw_chain(opc_draft *d)
{
    opc_case *c = &d->c;
    c->post.count = 0;
    /* No one factor brings many binades into an integer's range, or near 1. */
    if (c->fill == OPC_WIDE && opc_is_integer(c->dst_type) && !opc_is_integer(c->type))
        c->fill = OPC_UNIFORM;
    chain ch = {.d = d, .size = opc_case_generators[d->op->index]->result_size(d)};
    ch.whole = c->integer || c->fill == OPC_EXACT;
    if (d->steps == OPC_NO_STEPS)
        return;
    if (c->fill == OPC_TIES) {
        aim_at_ties(d, ch.size);
    } else {
        /* A drawn step brings up to three more, and the ending up to four. */
        for (int i = 0; i < d->steps && c->fill != OPC_WIDE && c->post.count <= OPC_MAX_POST - 8;
             i++)
            (opc_one_in(d, 3) ? add_tensor_step : add_activation)(&ch);
        fit_output(&ch);
    }
    add_ending(d);
}
