/* Random kernels, and the cases that they run on. */
#include <ctype.h>

#include "conformance/cases/generated.h"
#include "ocl/generator/forms.h"
#include "ref/core/random.h"

#define CASES_A_KERNEL 3
#define TRIES 200

typedef struct {
    uint64_t seed, stream, position;
} dice;

static int roll(dice *d, int count)
{
    return (int)(opc_random(d->seed, d->stream, d->position++).v[0] % (uint64_t)count);
}

/* The keys that every op takes. Most fills are exact, so that any wrong bit shows. */
static const char common_keys[] =
    " type={f32|f32|f32|f32|f16|bf16|s8 dst_type=s32|s8 dst_type=s32|u8 dst_type=s32|s8|s32|s32|"
    "f32 dst_type=f16|f16 dst_type=f32|f32 dst_type={s8|bf16|s32}|f16 accumulate=f16}"
    " fill={exact|exact|exact|exact|uniform}"
    " {|||||||||||layout=channels_last|layout=c16 dst_layout=plain|halo=1 dst_halo=1}"
    " {||||||||post={relu|abs|scale:0.5|linear:2:1|clamp:-3:40|leaky_relu:0.25|add:channel|mul:"
    "full|"
    "sum:1|scale:0.1,narrow,scale:3|max:scalar,square|scale:0.001,{exp|tanh|logistic|sin}}}";

/* Copies text up to the end of its alternative, and gives where that is. `out` may be NULL. */
static const char *expand(const char *text, dice *d, opc_text *out)
{
    for (; *text && *text != '|' && *text != '}'; text++) {
        if (*text != '{') {
            if (out)
                opc_text_add(out, "%c", *text);
            continue;
        }
        int count = 0;
        for (const char *at = text; *at != '}'; count++)
            at = expand(at + 1, d, NULL);
        for (int picked = out ? roll(d, count) : -1; *text != '}'; picked--)
            text = expand(text + 1, d, picked ? NULL : out);
    }
    return text;
}

/* A and B are short axes, W a longer one, K the length of a sum and N that of a whole tensor. */
static opc_status size_case(const char *keys, dice *d, opc_case *c)
{
    static const char letters[] = "ABWKN";
    static const int least[] = {2, 2, 5, 2, 2}, most[] = {4, 5, 14, 70, 100};
    int size[OPC_COUNT(least)];
    for (int i = 0; i < OPC_COUNT(size); i++)
        size[i] = least[i] + roll(d, most[i] - least[i] + 1);
    char line[512];
    opc_text text = opc_text_over(line, sizeof line);
    for (; *keys; keys++)
        if (isupper((unsigned char)*keys))
            opc_text_add(&text, "%d", size[strchr(letters, *keys) - letters]);
        else
            opc_text_add(&text, "%c", *keys);
    opc_text_add(&text, " seed=%d", roll(d, 1000000));
    OPC_TRY(opc_case_read(line, c));
    return opc_generated_variant.takes(c) ? OPC_OK : OPC_INVALID;
}

/* Each kernel has its own density of choices, so that a common fault does not hide all others. */
static opc_choices draw_choices(dice *d, const opc_case *c)
{
    static const int densities[] = {30, 50, 50, 75, 75, 100, 130};
    int density = densities[roll(d, OPC_COUNT(densities))];
    opc_choices choices = {.seed = (uint32_t)(1 + roll(d, 999999))};
    for (int i = 0; opc_choice_table[i].name; i++) {
        const opc_choice_row *row = &opc_choice_table[i];
        int values = 1;
        while (row->values && row->values[values])
            values++;
        dice own = {d->seed, d->stream ^ opc_stream_of(row->name), d->position};
        bool is_basic = row->percent >= 50;
        if (roll(&own, 100 * 100) < row->percent * (is_basic ? 100 : density))
            choices.value[i] = (uint8_t)(1 + roll(&own, values));
    }
    opc_choices_settle(&choices, c);
    return choices;
}

static opc_sample sample_of(const opc_choices *choices)
{
    opc_sample sample = {0};
    opc_text line = opc_text_over(sample.kernel, sizeof sample.kernel);
    opc_text_add_choices_line(&line, choices);
    return sample;
}

static dice dice_for(uint64_t seed, int64_t number)
{
    return (dice){seed, opc_stream_of(opc_generated_variant.name), (uint64_t)number << 24};
}

opc_sample opc_random_kernel_for(uint64_t seed, int64_t number, const opc_case *c)
{
    dice d = dice_for(seed, number);
    opc_choices choices = draw_choices(&d, c);
    return sample_of(&choices);
}

static int weight_of(unsigned ops, int op)
{
    const opc_lowering *lowering = opc_find_lowering(opc_ops[op]);
    return lowering && (!ops || ops >> op & 1) ? lowering->weight : 0;
}

/* Returns -1 if none of the ops has generated kernels. */
static int draw_op(dice *d, unsigned ops)
{
    int total = 0, op = 0;
    for (int i = 0; i < OPC_OPS; i++)
        total += weight_of(ops, i);
    if (!total)
        return -1;
    for (int ticket = roll(d, total); (ticket -= weight_of(ops, op)) >= 0;)
        op++;
    return op;
}

int opc_random_kernel_op(uint64_t seed, int64_t number)
{
    dice d = dice_for(seed, number);
    return draw_op(&d, 0);
}

opc_status opc_random_kernel(uint64_t seed, int64_t number, unsigned ops, opc_level_visitor visit,
                             void *context)
{
    dice d = dice_for(seed, number);
    int op = draw_op(&d, ops);
    if (op < 0)
        return opc_fail("no kernel can be generated for the ops that --op names");
    char keys[400];
    opc_case c;
    for (int tries = 0; tries == 0 || size_case(keys, &d, &c) != OPC_OK; tries++) {
        if (tries == TRIES)
            return opc_fail("no random case of %s is valid: %s", opc_ops[op]->name, opc_error());
        opc_text text = opc_text_over(keys, sizeof keys);
        opc_text_add(&text, "%s ", opc_ops[op]->name);
        expand(opc_find_lowering(opc_ops[op])->keys, &d, &text);
        expand(common_keys, &d, &text);
    }
    opc_choices choices = draw_choices(&d, &c);
    opc_sample sample = sample_of(&choices);
    /* With its sizes in its text, a kernel needs a build for each shape, so only the seed varies.
     */
    bool is_fixed =
        opc_chose(&choices, "sizes", "constants") || opc_chose(&choices, "sizes", "table");
    for (int i = 0; i < CASES_A_KERNEL; i++) {
        OPC_TRY(visit(context, &c, sample));
        opc_case other;
        char line[OPC_MAX_LINE + 1];
        opc_text text = opc_text_over(line, sizeof line);
        c.seed++;
        opc_text_add_case(&text, &c);
        if (is_fixed || size_case(keys, &d, &other) != OPC_OK)
            OPC_TRY(opc_case_read(line, &other));
        c = other;
    }
    return OPC_OK;
}

/* Counts the choices that suit a kernel's cases, and passes on the cases if they are enough. */
typedef struct {
    opc_choices choices;
    int most, left;
    opc_level_visitor visit;
    void *context;
} suitor;

static opc_status suit(void *context, const opc_case *c, opc_sample sample)
{
    (void)sample;
    suitor *s = context;
    opc_choices settled = s->choices;
    opc_choices_settle(&settled, c);
    int kept = 0;
    for (int i = 0; i < OPC_MAX_CHOICES; i++)
        kept += settled.value[i] != 0;
    s->most = (int)opc_max(s->most, kept);
    return s->visit && kept == s->most && s->left-- > 0 ? s->visit(s->context, c, (opc_sample){0})
                                                        : OPC_OK;
}

opc_status opc_random_cases_for(const char *line, uint64_t seed, unsigned ops,
                                opc_level_visitor visit, void *context)
{
    suitor s = {.left = 8 * CASES_A_KERNEL, .context = context};
    OPC_TRY(opc_choices_read(line, &s.choices));
    for (int i = 0; i < 2 * TRIES; i++) {
        s.visit = i < TRIES ? NULL : visit;
        OPC_TRY(opc_random_kernel(seed, i % TRIES, ops, suit, &s));
    }
    return OPC_OK;
}
