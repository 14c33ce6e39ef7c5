/* Turns a problem, and one value of each option, into a case line. */
#include <inttypes.h>

#include "datasets/benchdnn/benchdnn.h"

#define STEPS_ROOM (OPC_MAX_LINE + 2) /* so that steps which are cut off make too long a line */

typedef struct {
    opc_problem problem;
    bool backward, bias;
    const char *mode, *src_layout, *dst_layout; /* NULL for `any` */
    opc_type src_type, dst_type;
    int64_t src_zero;
    opc_text first_steps, steps, last_steps;
} draft;

static opc_status set_direction(draft *d, const char *value)
{
    if (!d->problem.conv && !strcmp(value, "bwd_d"))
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
        return opc_fail("it takes one type%s", most > 1 ? ", or those of src, wei and dst" : "");
    return OPC_OK;
}

static opc_status set_types(draft *d, opc_knob knob, const char *value)
{
    opc_type types[3];
    int count;
    bool all = knob == OPC_KNOB_DT || knob == OPC_KNOB_CFG;
    OPC_TRY(read_types(value, all ? 3 : 1, types, &count));
    opc_type weights = opc_is_integer(types[0]) ? OPC_S8 : types[0];
    if (all && d->problem.conv && types[count / 2] != weights)
        return opc_fail("a source of %s takes weights of %s", opc_types[types[0]].name,
                        opc_types[weights].name);
    if (knob != OPC_KNOB_DDT)
        d->src_type = types[0];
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

static opc_status set_layout(const char *tag, const char **layout)
{
    static const char *const tags[][2] = {
        {"plain", "abx abc abcd abcde ncw nchw ncdhw"},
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

static opc_status set_algorithm(draft *d, const char *value)
{
    if (d->problem.conv)
        return opc_is_one_of(value, "direct auto convolution_direct convolution_auto")
                   ? OPC_OK
                   : opc_fail("the algorithms of a convolution are direct and auto");
    if (opc_is_one_of(value, "linear resampling_linear"))
        d->mode = "linear";
    else if (!opc_is_one_of(value, "nearest resampling_nearest"))
        return opc_fail("the algorithms of resampling are nearest and linear");
    return OPC_OK;
}

static opc_status set_batch(draft *d, const char *value)
{
    int64_t batch;
    if (!opc_parse_int(value, &batch) || batch < 0)
        return opc_fail("it takes a whole number, or 0 for the problem's own");
    if (batch)
        d->problem.src.dim[0] = d->problem.dst.dim[0] = batch;
    return OPC_OK;
}

static opc_status only_default(const char *value, const char *defaults)
{
    return opc_is_one_of(value, defaults) ? OPC_OK : opc_fail("a case line has no such setting");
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
    case OPC_KNOB_TAG:
    case OPC_KNOB_STAG: return set_layout(value, &d->src_layout);
    case OPC_KNOB_DTAG: return set_layout(value, &d->dst_layout);
    case OPC_KNOB_WTAG: return only_default(value, "any abx oiw oihw oidhw goiw goihw goidhw");
    case OPC_KNOB_ALG: return set_algorithm(d, value);
    case OPC_KNOB_MB: return set_batch(d, value);
    case OPC_KNOB_SCALES: return opc_translate_scales(value, &d->first_steps, &d->last_steps);
    case OPC_KNOB_ZERO_POINTS:
        return opc_translate_zero_points(value, &d->src_zero, &d->last_steps);
    case OPC_KNOB_POST_OPS: return opc_translate_post_ops(value, d->problem.src.rank, &d->steps);
    default: return only_default(value, "strict ::");
    }
}

static void add_shape(opc_text *line, const char *key, const opc_shape *shape)
{
    opc_text_add(line, " %s=%s", key, opc_shape_text(shape).text);
}

static void add_conv(opc_text *line, draft *d)
{
    const opc_problem *p = &d->problem;
    opc_text_add(line, "conv groups=%" PRId64, p->groups);
    add_shape(line, "src", &p->src);
    add_shape(line, "weights", &p->weights);
    add_shape(line, "stride", &p->stride);
    add_shape(line, "dilation", &p->dilation);
    add_shape(line, "pad", &p->pad);
    add_shape(line, "pad_end", &p->pad_end);
    /* oneDNN scales the sum before it adds the bias. */
    if (d->bias && d->first_steps.length)
        opc_text_add(&d->first_steps, ",add:channel");
    else if (d->bias)
        opc_text_add(line, " bias=1");
}

static void add_line(opc_text *line, draft *d)
{
    const opc_problem *p = &d->problem;
    if (p->conv) {
        add_conv(line, d);
    } else {
        opc_text_add(line, "%s mode=%s", d->backward ? "resample_bwd" : "resample", d->mode);
        add_shape(line, "src", d->backward ? &p->dst : &p->src);
        add_shape(line, "dst", d->backward ? &p->src : &p->dst);
    }
    if (d->src_zero)
        opc_text_add(line, " src_zero=%" PRId64, d->src_zero);
    opc_text_add(line, " type=%s dst_type=%s",
                 opc_types[d->backward ? d->dst_type : d->src_type].name,
                 opc_types[d->backward ? d->src_type : d->dst_type].name);
    if (d->src_layout || d->dst_layout)
        opc_text_add(line, " layout=%s", d->src_layout ? d->src_layout : d->dst_layout);
    if (d->dst_layout)
        opc_text_add(line, " dst_layout=%s", d->dst_layout);
    opc_text_add(&d->first_steps, "%s%s", d->steps.data, d->last_steps.data);
    if (d->first_steps.length)
        opc_text_add(line, " post=%s", d->first_steps.data + 1);
}

opc_status opc_problem_case(const opc_problem *problem, char *const values[OPC_KNOBS], opc_case *c,
                            opc_knob *culprit)
{
    char buffers[4][STEPS_ROOM];
    draft d = {.problem = *problem,
               .bias = true,
               .mode = "nearest",
               .first_steps = opc_text_over(buffers[0], STEPS_ROOM),
               .steps = opc_text_over(buffers[1], STEPS_ROOM),
               .last_steps = opc_text_over(buffers[2], STEPS_ROOM)};
    for (*culprit = 0; *culprit < OPC_KNOBS; ++*culprit)
        if (*values[*culprit])
            OPC_TRY(apply(&d, *culprit, values[*culprit]));
    if (problem->crops)
        return opc_fail("its sizes need a negative pad");
    opc_text line = opc_text_over(buffers[3], STEPS_ROOM);
    add_line(&line, &d);
    return opc_case_read(line.data, c);
}
