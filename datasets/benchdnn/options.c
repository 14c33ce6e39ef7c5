/* Turns a problem, and one value of each option, into a case line. */
#include <inttypes.h>

#include "datasets/benchdnn/benchdnn.h"

#define STEPS_ROOM (OPC_MAX_LINE + 2) /* so that steps which are cut off make too long a line */

typedef struct {
    opc_problem problem;
    bool backward, bias, src_transposed, weights_transposed;
    const char *bias_scope;
    const char *algorithm; /* as keys of the line */
    const char *precision; /* or NULL */
    bool half_sums;
    const char *src_layout, *dst_layout; /* NULL for `any` */
    opc_type src_type, weights_type, dst_type;
    int64_t src_zero, axis;
    opc_text first_steps, steps, last_steps;
} draft;

/* A driver's first row is its default. */
static const struct {
    opc_benchdnn_driver driver;
    const char *names, *keys;
} algorithms[] = {
    {OPC_DRIVER_CONV, "direct auto convolution_direct convolution_auto", ""},
    {OPC_DRIVER_DECONV, "direct auto deconvolution_direct", ""},
    {OPC_DRIVER_RESAMPLING, "nearest resampling_nearest", " mode=nearest"},
    {OPC_DRIVER_RESAMPLING, "linear resampling_linear", " mode=linear"},
    {OPC_DRIVER_POOL, "max pooling_max", " mode=max"},
    {OPC_DRIVER_POOL, "avg_np pooling_avg_exclude_padding", " mode=mean"},
    {OPC_DRIVER_POOL, "avg_p pooling_avg_include_padding", " mode=mean count_pad=1"},
    {OPC_DRIVER_MATMUL, "", ""},
    /* The last two differ only in a row of nothing but -Inf, which is open. */
    {OPC_DRIVER_SOFTMAX,
     "softmax softmax_accurate softmax_inf_as_zero softmax_accurate_inf_as_zero", ""},
    {OPC_DRIVER_SOFTMAX, "logsoftmax softmax_log", " log=1"},
};

static bool is(const draft *d, opc_benchdnn_driver driver)
{
    return d->problem.driver == driver;
}

static bool has_weights(const draft *d)
{
    return is(d, OPC_DRIVER_CONV) || is(d, OPC_DRIVER_DECONV) || is(d, OPC_DRIVER_MATMUL);
}

static opc_status set_direction(draft *d, const char *value)
{
    if (is(d, OPC_DRIVER_RESAMPLING) && !strcmp(value, "bwd_d"))
        d->backward = true;
    else if (opc_is_one_of(value, "fwd_d fwd_i"))
        d->bias = false;
    else if (strcmp(value, "fwd_b") != 0)
        return opc_fail("the directions are FWD_B, FWD_D, FWD_I and, for resampling, BWD_D");
    return OPC_OK;
}

/* Reads names that are joined by colons or, as --cfg has them, by nothing. */
static opc_status read_types(const char *value, int most, opc_type types[3], int *count)
{
    for (*count = 0; *value && *count < most; value += *value == ':') {
        int type = 0;
        while (strncmp(value, opc_types[type].name, strlen(opc_types[type].name)) != 0)
            if (++type == OPC_TYPES)
                return opc_fail("the types are f32, f16, bf16, s32, s8 and u8");
        value += strlen(opc_types[type].name);
        types[(*count)++] = (opc_type)type;
    }
    if (*value || (*count != 1 && *count != most))
        return opc_fail("it takes one type%s", most == 3   ? ", or those of src, wei and dst"
                                               : most == 2 ? ", or those of src and dst"
                                                           : "");
    return OPC_OK;
}

static opc_status set_types(draft *d, opc_knob knob, const char *value)
{
    opc_type types[3];
    int count;
    bool all = knob == OPC_KNOB_DT || knob == OPC_KNOB_CFG;
    OPC_TRY(read_types(value, !all ? 1 : is(d, OPC_DRIVER_POOL) ? 2 : 3, types, &count));
    opc_type usual = opc_is_integer(types[0]) ? OPC_S8 : types[0];
    /* A matmul's own check says which weights it takes. */
    if (all && has_weights(d) && !is(d, OPC_DRIVER_MATMUL) && types[count / 2] != usual)
        return opc_fail("a source of %s takes weights of %s", opc_types[types[0]].name,
                        opc_types[usual].name);
    if (knob != OPC_KNOB_DDT) {
        d->src_type = types[0];
        d->weights_type = all ? types[count / 2] : usual;
    }
    if (knob != OPC_KNOB_SDT)
        d->dst_type = types[count - 1];
    return OPC_OK;
}

static opc_status set_bias(draft *d, const char *value)
{
    if (!strcmp(value, "undef"))
        return OPC_OK;
    d->bias = true;
    if (!strcmp(value, "f32") || (!strcmp(value, "s32") && opc_is_integer(d->src_type)))
        return OPC_OK;
    return opc_fail("a bias is f32, or s32 with an 8-bit source");
}

static opc_status read_count(const char *value, const char *hint, int64_t *number)
{
    if (!opc_parse_int(value, number) || *number < 0)
        return opc_fail("it takes a whole number%s", hint);
    return OPC_OK;
}

static opc_status set_bias_mask(draft *d, const char *value)
{
    int64_t mask;
    OPC_TRY(read_count(value, ", with a bit for each axis", &mask));
    if (is(d, OPC_DRIVER_MATMUL))
        d->bias_scope = opc_scope_of_mask(&d->problem, mask);
    return OPC_OK;
}

static opc_status set_layout(const char *tag, const char **layout)
{
    static const char *const tags[][2] = {
        {"plain", "abx a ab abc abcd abcde abcdef x nc ncw nchw ncdhw"},
        {"channels_last", "axb acb acdb acdeb nwc nhwc ndhwc"},
        {"c16", "abx16b abc16b abcd16b abcde16b ncw16c nchw16c ncdhw16c"},
    };
    for (int i = 0; i < OPC_COUNT(tags); i++)
        if (opc_is_one_of(tag, tags[i][1])) {
            *layout = tags[i][0];
            return OPC_OK;
        }
    return strcmp(tag, "any") ? opc_fail("the tags are any, abx, axb and aBx16b") : OPC_OK;
}

static opc_status set_matrix_order(draft *d, opc_knob knob, const char *tag)
{
    static const char *const swapped[] = {"ba", "acb axb", "abdc", "abced", "abcdfe"};
    int rank = d->problem.dst.rank;
    if (opc_is_one_of(tag, "any abx ab abc abcd abcde abcdef") ||
        (rank == 2 && !strcmp(tag, "axb")))
        return OPC_OK;
    if (knob == OPC_KNOB_DTAG || !opc_is_one_of(tag, swapped[rank - 2]))
        return opc_fail("a matmul's tags are any and abx, and an operand may have its last two "
                        "axes swapped, as in ba");
    *(knob == OPC_KNOB_WTAG ? &d->weights_transposed : &d->src_transposed) = true;
    return OPC_OK;
}

static opc_status only_default(const char *value, const char *defaults)
{
    return opc_is_one_of(value, defaults) ? OPC_OK : opc_fail("a case line has no such setting");
}

static opc_status set_tag(draft *d, opc_knob knob, const char *tag)
{
    if (is(d, OPC_DRIVER_MATMUL))
        return set_matrix_order(d, knob, tag);
    if (knob == OPC_KNOB_WTAG)
        return only_default(tag, "any abx oiw oihw oidhw goiw goihw goidhw");
    return set_layout(tag, knob == OPC_KNOB_DTAG ? &d->dst_layout : &d->src_layout);
}

/* An empty value is the default. */
static opc_status set_algorithm(draft *d, const char *value)
{
    char buffer[160];
    opc_text known = opc_text_over(buffer, sizeof buffer);
    for (int i = 0; i < OPC_COUNT(algorithms); i++) {
        const char *names = algorithms[i].names;
        if (!is(d, algorithms[i].driver))
            continue;
        if (!*value || opc_is_one_of(value, names)) {
            d->algorithm = algorithms[i].keys;
            return OPC_OK;
        }
        opc_text_add(&known, "%s%.*s", known.length ? ", " : "", (int)strcspn(names, " "), names);
    }
    return opc_fail("the algorithms of %s are: %s", opc_benchdnn_drivers[d->problem.driver],
                    known.length ? buffer : "none");
}

static opc_status set_batch(draft *d, const char *value)
{
    int64_t batch;
    OPC_TRY(read_count(value, ", or 0 for the problem's own", &batch));
    if (batch && is(d, OPC_DRIVER_MATMUL))
        return opc_fail("a matmul's batch is part of its shapes");
    if (batch)
        d->problem.src.dim[0] = d->problem.dst.dim[0] = batch;
    return OPC_OK;
}

/* The mode lets oneDNN cut f32 factors. Its second field is about weights that no case has. */
static opc_status set_precision(draft *d, char *value)
{
    value[strcspn(value, ":")] = '\0';
    if (!opc_is_one_of(value, "strict tf32 bf16 f16"))
        return opc_fail("the modes are strict, tf32, bf16 and f16");
    if (strcmp(value, "strict") != 0 && has_weights(d) && d->src_type == OPC_F32)
        d->precision = value;
    return OPC_OK;
}

/* The modes `relaxed` and `any` let oneDNN sum in the type of src or dst. */
static opc_status set_accumulator(draft *d, const char *value)
{
    bool loose = opc_is_one_of(value, "relaxed any");
    unsigned types = 1u << d->src_type | 1u << d->dst_type;
    d->half_sums = !strcmp(value, "f16") || (loose && types >> OPC_F16 & 1);
    if (loose ? types & ~(1u << OPC_F32 | 1u << OPC_F16)
              : !opc_is_one_of(value, "strict f32 s32 f16"))
        return opc_fail("sums are in f32, f16 or s32");
    return OPC_OK;
}

static opc_status apply(draft *d, opc_knob knob, char *value)
{
    switch (knob) {
    case OPC_KNOB_DIR: return set_direction(d, value);
    case OPC_KNOB_DT:
    case OPC_KNOB_CFG:
    case OPC_KNOB_SDT:
    case OPC_KNOB_DDT: return set_types(d, knob, value);
    case OPC_KNOB_BIA_DT: return set_bias(d, value);
    case OPC_KNOB_BIA_MASK: return set_bias_mask(d, value);
    case OPC_KNOB_TAG:
    case OPC_KNOB_STAG:
    case OPC_KNOB_WTAG:
    case OPC_KNOB_DTAG: return set_tag(d, knob, value);
    case OPC_KNOB_ALG: return set_algorithm(d, value);
    case OPC_KNOB_AXIS: return read_count(value, "", &d->axis);
    case OPC_KNOB_MB: return set_batch(d, value);
    case OPC_KNOB_SCALES: return opc_translate_scales(value, &d->first_steps, &d->last_steps);
    case OPC_KNOB_ZERO_POINTS:
        return opc_translate_zero_points(value, &d->src_zero, &d->last_steps);
    case OPC_KNOB_POST_OPS: return opc_translate_post_ops(value, &d->problem, &d->steps);
    case OPC_KNOB_FPMATH: return set_precision(d, value);
    case OPC_KNOB_ACC_MODE: return set_accumulator(d, value);
    default: return only_default(value, "strict :: 0 dst:environment");
    }
}

static void add_shape(opc_text *line, const char *key, const opc_shape *shape)
{
    opc_text_add(line, " %s=%s", key, opc_shape_text(shape).text);
}

static void add_window(opc_text *line, const draft *d)
{
    const opc_problem *p = &d->problem;
    add_shape(line, "src", &p->src);
    if (has_weights(d)) {
        add_shape(line, "weights", &p->weights);
        opc_text_add(line, " groups=%" PRId64, p->groups);
    } else {
        add_shape(line, "kernel", &p->kernel);
    }
    add_shape(line, "stride", &p->stride);
    add_shape(line, "dilation", &p->dilation);
    add_shape(line, "pad", &p->pad);
    add_shape(line, "pad_end", &p->pad_end);
    if (is(d, OPC_DRIVER_DECONV))
        add_shape(line, "output_pad", &p->output_pad);
}

/* benchdnn gives an operand's logical shape, and a case line the one that is stored. */
static void add_matrices(opc_text *line, const char *key, const opc_shape *shape, bool transposed)
{
    opc_shape stored = *shape;
    for (int i = 0; i < 2 && transposed; i++)
        stored.dim[shape->rank - 1 - i] = shape->dim[shape->rank - 2 + i];
    add_shape(line, key, &stored);
}

static void add_op(opc_text *line, const draft *d)
{
    static const char *const transposes[] = {"none", "src", "weights", "both"};
    const opc_problem *p = &d->problem;
    const char *resample = d->backward ? "resample_bwd" : "resample";
    opc_text_add(line, "%s%s",
                 is(d, OPC_DRIVER_RESAMPLING) ? resample : opc_benchdnn_drivers[p->driver],
                 d->algorithm);
    switch (p->driver) {
    case OPC_DRIVER_RESAMPLING:
        add_shape(line, "src", d->backward ? &p->dst : &p->src);
        add_shape(line, "dst", d->backward ? &p->src : &p->dst);
        break;
    case OPC_DRIVER_MATMUL:
        add_matrices(line, "src", &p->src, d->src_transposed);
        add_matrices(line, "weights", &p->weights, d->weights_transposed);
        opc_text_add(line, " transpose=%s weights_type=%s",
                     transposes[d->src_transposed + 2 * d->weights_transposed],
                     opc_types[d->weights_type].name);
        break;
    case OPC_DRIVER_SOFTMAX:
        add_shape(line, "src", &p->src);
        opc_text_add(line, " axis=%" PRId64, d->axis);
        break;
    default: add_window(line, d);
    }
}

/* oneDNN scales the sum before it adds the bias. */
static opc_status add_bias(opc_text *line, draft *d)
{
    if (!d->bias_scope)
        return opc_fail("a bias has one value, one for each column (--bia_mask=%d) or one for each "
                        "output; the default mask is 2",
                        1 << (d->problem.dst.rank - 1));
    if (d->first_steps.length || strcmp(d->bias_scope, "channel") != 0)
        opc_text_add(&d->first_steps, ",add:%s", d->bias_scope);
    else
        opc_text_add(line, " bias=1");
    return OPC_OK;
}

static void add_shared_keys(opc_text *line, draft *d)
{
    if (d->src_zero)
        opc_text_add(line, " src_zero=%" PRId64, d->src_zero);
    opc_text_add(line, " type=%s dst_type=%s",
                 opc_types[d->backward ? d->dst_type : d->src_type].name,
                 opc_types[d->backward ? d->src_type : d->dst_type].name);
    if (d->src_layout || d->dst_layout)
        opc_text_add(line, " layout=%s", d->src_layout ? d->src_layout : d->dst_layout);
    if (d->dst_layout)
        opc_text_add(line, " dst_layout=%s", d->dst_layout);
    if (d->precision)
        opc_text_add(line, " precision=%s", d->precision);
    if (d->half_sums)
        opc_text_add(line, " accumulate=f16");
    opc_text_add(&d->first_steps, "%s%s", d->steps.data, d->last_steps.data);
    if (d->first_steps.length)
        opc_text_add(line, " post=%s", d->first_steps.data + 1);
}

opc_status opc_problem_case(const opc_problem *problem, char *const values[OPC_KNOBS], opc_case *c,
                            opc_knob *culprit)
{
    char buffers[4][STEPS_ROOM];
    draft d = {.problem = *problem,
               .bias = problem->driver != OPC_DRIVER_MATMUL,
               .bias_scope = opc_scope_of_mask(problem, 2),
               .axis = 1,
               .first_steps = opc_text_over(buffers[0], STEPS_ROOM),
               .steps = opc_text_over(buffers[1], STEPS_ROOM),
               .last_steps = opc_text_over(buffers[2], STEPS_ROOM)};
    for (*culprit = 0; *culprit < OPC_KNOBS; ++*culprit)
        if (*values[*culprit] || *culprit == OPC_KNOB_ALG)
            OPC_TRY(apply(&d, *culprit, values[*culprit]));
    if (problem->inexpressible)
        return opc_fail("%s", problem->inexpressible);
    opc_text line = opc_text_over(buffers[3], STEPS_ROOM);
    add_op(&line, &d);
    if (d.bias && has_weights(&d))
        OPC_TRY(add_bias(&line, &d));
    add_shared_keys(&line, &d);
    return opc_case_read(line.data, c);
}
