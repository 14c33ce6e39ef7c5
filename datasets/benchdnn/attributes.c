/* benchdnn's post-ops, scales and zero points as the steps of a case. */
#include <math.h>

#include "datasets/benchdnn/benchdnn.h"

#define MAX_FIELDS 4
#define ONE_VALUE "common host_scalar 0" /* the policies of one value for a whole tensor */

/* Such as "clip:0:6". Fields past `count` are empty. */
typedef struct {
    const char *field[MAX_FIELDS];
    int count;
} item;

bool opc_is_one_of(const char *word, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        if (length == strlen(word) && !strncmp(word, words, length))
            return true;
    return false;
}

/* Takes the next of the items that + joins. The + of an exponent, as in 1e+3, is followed by a
 * digit. */
static opc_status next_item(char **rest, item *it)
{
    char *text = *rest, *end = text;
    while (*end && (*end != '+' || (end[1] >= '0' && end[1] <= '9')))
        end++;
    *rest = *end ? end + 1 : end;
    *end = '\0';
    *it = (item){{"", "", "", ""}, 0};
    while (text && it->count < MAX_FIELDS) {
        char *field = strsep(&text, ":");
        field[strcspn(field, "*")] = '\0'; /* marks a value that is passed at run time */
        it->field[it->count++] = field;
    }
    return text ? opc_fail("%s has too many fields", it->field[0]) : OPC_OK;
}

static opc_status read_number(const char *text, float fallback, float *value)
{
    *value = fallback;
    if (*text && !opc_parse_real(text, value))
        return opc_fail("'%s' is not a finite number", text);
    return OPC_OK;
}

static void add_step(opc_text *steps, const char *name, float a, float b)
{
    opc_text_add(steps, ",");
    opc_text_add_post(steps, &(opc_post){.kind = opc_post_find(name), .a = a, .b = b});
}

static void add_scale(opc_text *steps, float factor)
{
    if (factor != 1)
        add_step(steps, "scale", factor, 0);
}

static opc_status add_activation(opc_text *steps, const char *name, bool bare, float a, float b)
{
    /* oneDNN 2 has no arguments for these, and oneDNN 3 needs them. */
    bool usual_slope = bare || (fabsf(a - 1.0f / 6) < 1e-3f && b == 0.5f);
    if (opc_is_one_of(name, "abs exp gelu_erf gelu_tanh log logistic mish round sqrt square tanh "
                            "elu swish linear") ||
        (opc_is_one_of(name, "hardsigmoid hardswish") && usual_slope)) {
        add_step(steps, name, a, b);
    } else if (!strcmp(name, "relu")) {
        add_step(steps, a == 0 ? "relu" : "leaky_relu", a, 0);
    } else if (opc_is_one_of(name, "clip clip_v2")) {
        add_step(steps, "clamp", a, b);
    } else if (opc_is_one_of(name, "brelu bounded_relu")) {
        add_step(steps, "clamp", 0, a);
    } else if (!strcmp(name, "pow")) {
        add_step(steps, "pow", b, 0);
        add_scale(steps, a);
    } else if (opc_is_one_of(name, "soft_relu srelu") && (bare || a != 0)) {
        add_scale(steps, bare ? 1 : a);
        add_step(steps, "softplus", 0, 0);
        add_scale(steps, bare ? 1 : 1 / a);
    } else if (!strcmp(name, "hardsigmoid")) {
        add_step(steps, "linear", a, b);
        add_step(steps, "clamp", 0, 1);
    } else {
        return opc_fail("no step computes %s%s", name, bare ? "" : " with these arguments");
    }
    return OPC_OK;
}

static opc_status add_eltwise(opc_text *steps, const char *name, const item *it)
{
    /* A name that ends in _dst differs only in the backward direction. */
    char plain[32];
    const char *suffix = strstr(name, "_dst");
    opc_text text = opc_text_over(plain, sizeof plain);
    opc_text_add(&text, "%.*s", (int)(suffix && !suffix[4] ? suffix - name : 31), name);
    if (!strncmp(name, "dw", 2))
        return opc_fail("no step is a fused depthwise convolution");
    float a, b, factor;
    OPC_TRY(read_number(it->field[1], 0, &a));
    OPC_TRY(read_number(it->field[2], 0, &b));
    OPC_TRY(read_number(it->field[3], 1, &factor));
    OPC_TRY(add_activation(steps, plain, it->count == 1, a, b));
    add_scale(steps, factor);
    return OPC_OK;
}

const char *opc_scope_of_mask(const opc_problem *problem, int64_t mask)
{
    int rank = problem->dst.rank, channel = problem->driver == OPC_DRIVER_MATMUL ? rank - 1 : 1;
    return !mask                     ? "scalar"
           : mask == 1 << channel    ? "channel"
           : mask == (1 << rank) - 1 ? "full"
                                     : NULL;
}

static const char *scope_of_policy(const opc_problem *problem, const char *policy)
{
    if (!*policy || opc_is_one_of(policy, ONE_VALUE))
        return "scalar";
    if (opc_is_one_of(policy, "per_oc per_tensor"))
        return strcmp(policy, "per_oc") ? "full" : "channel";
    int64_t mask = 0;
    if (opc_is_one_of(policy, "per_dim_0 per_dim_1 per_dim_01 per_dim_2 per_dim_3"))
        for (const char *axis = strrchr(policy, '_') + 1; *axis; axis++)
            mask |= 1 << (*axis - '0');
    else if (!opc_parse_int(policy, &mask))
        return NULL;
    return opc_scope_of_mask(problem, mask);
}

static opc_status add_operand(opc_text *steps, const char *name, const char *policy,
                              const opc_problem *problem)
{
    const char *scope = scope_of_policy(problem, policy);
    if (!scope)
        return opc_fail("the operand of %s is common, per_oc or per_tensor, not %s", name, policy);
    opc_text_add(steps, ",%s:%s", name, scope);
    return OPC_OK;
}

static opc_status add_post_op(opc_text *steps, const item *it, const opc_problem *problem)
{
    const char *name = it->field[0];
    if (!strncmp(name, "eltwise_", 8) || !strncmp(name, "binary_", 7))
        name = strchr(name, '_') + 1;
    if (!strcmp(name, "prelu"))
        return add_operand(steps, name, it->field[1], problem);
    if (opc_is_one_of(name, "add sub mul div min max eq ne lt le gt ge")) {
        if (strcmp(it->field[1], "f32") != 0)
            return opc_fail("the operand of %s must be f32, not '%s'", name, it->field[1]);
        if (*it->field[3] && !opc_is_one_of(it->field[3], "any abx"))
            return opc_fail("the operand of %s has the layout abx, not %s", name, it->field[3]);
        return add_operand(steps, name, it->field[2], problem);
    }
    if (strcmp(name, "sum") != 0)
        return add_eltwise(steps, name, it);
    float factor, zero;
    OPC_TRY(read_number(it->field[1], 1, &factor));
    OPC_TRY(read_number(it->field[2], 0, &zero));
    if (zero != 0 || *it->field[3])
        return opc_fail("the step sum has no zero point or type of its own");
    add_step(steps, "sum", factor, 0);
    return OPC_OK;
}

opc_status opc_translate_post_ops(char *value, const opc_problem *problem, opc_text *steps)
{
    for (item it; *value;) {
        OPC_TRY(next_item(&value, &it));
        OPC_TRY(add_post_op(steps, &it, problem));
    }
    return OPC_OK;
}

opc_status opc_translate_scales(char *value, opc_text *first_steps, opc_text *last_steps)
{
    for (item it; *value;) {
        OPC_TRY(next_item(&value, &it));
        bool dst = !strcmp(it.field[0], "dst"), common = opc_is_one_of(it.field[1], ONE_VALUE);
        float factor;
        if (opc_is_one_of(it.field[0], "src src0 wei dst") && common && it.count == 3) {
            OPC_TRY(read_number(it.field[2], 1, &factor));
            add_scale(dst ? last_steps : first_steps, dst ? 1 / factor : factor);
        } else if (opc_is_one_of(it.field[0], "wei dst") && !strcmp(it.field[1], "per_oc")) {
            opc_text_add(dst ? last_steps : first_steps, ",%s:channel", dst ? "div" : "mul");
        } else {
            return opc_fail(
                "a scale is common:VALUE for src, wei or dst, or per_oc for wei or dst");
        }
    }
    return OPC_OK;
}

opc_status opc_translate_zero_points(char *value, int64_t *src_zero, opc_text *last_steps)
{
    for (item it; *value;) {
        OPC_TRY(next_item(&value, &it));
        int64_t zero;
        if (!opc_is_one_of(it.field[0], "src dst") || !opc_is_one_of(it.field[1], ONE_VALUE) ||
            it.count != 3 || !opc_parse_int(it.field[2], &zero))
            return opc_fail("a zero point is common:VALUE, for src or dst");
        if (!strcmp(it.field[0], "src"))
            *src_zero = zero;
        else
            add_step(last_steps, "linear", 1, (float)zero);
    }
    return OPC_OK;
}
