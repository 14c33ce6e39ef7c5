/* A problem descriptor, and benchdnn's rules for what it leaves out. */
#include <inttypes.h>
#include <stdlib.h>

#include "datasets/benchdnn/benchdnn.h"

#define ABSENT (-1)

/* A spatial key is one of these letters and then one of AXES. */
#define FIELDS "iokspd"
#define AXES "dhw"
enum { IN, OUT, KERNEL, STRIDE, PAD, DILATION, FIELD_COUNT };

typedef struct {
    int64_t value[FIELD_COUNT];
} axis;

typedef struct {
    int64_t g, mb, ic, oc;
    axis axis[3];
} numbers;

/* Moves past the key. */
static int64_t *find_key(numbers *n, const char **at)
{
    const char *names[] = {"g", "mb", "ic", "oc"};
    int64_t *places[] = {&n->g, &n->mb, &n->ic, &n->oc};
    for (int i = 0; i < OPC_COUNT(names); i++)
        if (!strncasecmp(*at, names[i], strlen(names[i]))) {
            *at += strlen(names[i]);
            return places[i];
        }
    for (int field = 0; field < FIELD_COUNT; field++)
        for (int i = 0; i < 3; i++)
            if (!strncasecmp(*at, (char[]){FIELDS[field], AXES[i]}, 2)) {
                *at += 2;
                return &n->axis[i].value[field];
            }
    return NULL;
}

static opc_status read_numbers(const char *at, numbers *n)
{
    *n = (numbers){ABSENT, ABSENT, ABSENT, ABSENT, {{{0}}}};
    for (int i = 0; i < 3; i++)
        n->axis[i] = (axis){{ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT}};
    while (*(at += strspn(at, "_")) && *at != 'n' && *at != 'N') {
        const char *key = at;
        int64_t *place = find_key(n, &at);
        if (!place || *at < '0' || *at > '9')
            return opc_fail(
                "'%.20s' does not start with a key of conv or resampling and its number", key);
        char *end;
        *place = strtoll(at, &end, 10);
        if (*place > OPC_MAX_STEP)
            return opc_fail("%.*s is past the limit of %d", (int)(end - key), key, OPC_MAX_STEP);
        at = end;
    }
    return OPC_OK;
}

static int64_t or_else(int64_t value, int64_t fallback)
{
    return value == ABSENT ? fallback : value;
}

static bool is_named(const axis *a)
{
    const int64_t *v = a->value;
    return v[IN] > 0 || v[OUT] > 0 || v[KERNEL] > 0 || or_else(v[STRIDE], 1) != 1 || v[PAD] > 0 ||
           v[DILATION] > 0;
}

/* d alone makes a cube, h alone a square, and w alone a row. Sets `first` to the first axis. */
static opc_status copy_axes(numbers *n, int *first)
{
    bool d = is_named(&n->axis[0]), h = is_named(&n->axis[1]), w = is_named(&n->axis[2]);
    if (!d && !h && !w)
        return opc_fail("it has no spatial size, such as ih");
    if (d && !h && w)
        return opc_fail("it has sizes for d and w, but none for h");
    *first = d ? 0 : h ? 1 : 2;
    if (d && !h)
        n->axis[1] = n->axis[0];
    if (!w)
        n->axis[2] = n->axis[1];
    return OPC_OK;
}

static void append(opc_shape *shape, int64_t size)
{
    shape->dim[shape->rank++] = size;
}

static opc_status add_conv_axis(opc_problem *p, const int64_t *v, char name)
{
    int64_t stride = or_else(v[STRIDE], 1), dilation = or_else(v[DILATION], 0) + 1;
    if (v[IN] < 1 || v[KERNEL] < 1 || stride < 1)
        return opc_fail("it needs i%c and k%c, and they and s%c must be at least 1", name, name,
                        name);
    int64_t reach = (v[KERNEL] - 1) * dilation + 1, out = v[OUT], pad = v[PAD];
    if (out < 1) {
        pad = or_else(pad, 0);
        /* Rounds toward zero, as benchdnn does: a kernel may overhang by less than a stride. */
        out = (v[IN] + 2 * pad - reach) / stride + 1;
        if (out < 1)
            return opc_fail("the kernel spans %" PRId64
                            " on axis %c, more than the padded input of "
                            "%" PRId64,
                            reach, name, v[IN] + 2 * pad);
    }
    int64_t both_pads = (out - 1) * stride + reach - v[IN];
    pad = or_else(pad, both_pads / 2);
    /* An end pad above -stride only leaves inputs that no output reaches, as a pad of 0 does. */
    p->crops |= pad < 0 || both_pads - pad <= -stride;
    append(&p->src, v[IN]);
    append(&p->weights, v[KERNEL]);
    append(&p->dst, out);
    append(&p->stride, stride);
    append(&p->dilation, dilation);
    append(&p->pad, pad);
    append(&p->pad_end, opc_max(both_pads - pad, 0));
    return OPC_OK;
}

static opc_status add_resampled_axis(opc_problem *p, const int64_t *v, char name)
{
    if (v[IN] < 1 || v[OUT] < 1)
        return opc_fail("resampling needs both i%c and o%c, and a convolution needs oc and k%c",
                        name, name, name);
    append(&p->src, v[IN]);
    append(&p->dst, v[OUT]);
    return OPC_OK;
}

static bool has_conv_key(const numbers *n)
{
    bool found = n->g != ABSENT || n->oc != ABSENT;
    for (int i = 0; i < 3; i++)
        for (int field = KERNEL; field < FIELD_COUNT; field++)
            found |= n->axis[i].value[field] != ABSENT;
    return found;
}

opc_status opc_problem_parse(const char *descriptor, opc_problem *problem)
{
    numbers n;
    OPC_TRY(read_numbers(descriptor, &n));
    bool conv = has_conv_key(&n);
    int64_t batch = or_else(n.mb, 2), groups = or_else(n.g, 1);
    if (n.ic < 1 || (conv && n.oc < 1) || groups < 1)
        return opc_fail("it needs %s", conv ? "ic and oc, and they and g must be at least 1"
                                            : "ic, which must be at least 1");
    int first;
    OPC_TRY(copy_axes(&n, &first));
    *problem = (opc_problem){.conv = conv,
                             .src = {2, {batch, n.ic}},
                             .weights = {2, {n.oc, opc_ceil_div(n.ic, groups)}},
                             .dst = {2, {batch, conv ? n.oc : n.ic}},
                             .groups = groups};
    for (int i = first; i < 3; i++)
        OPC_TRY((conv ? add_conv_axis : add_resampled_axis)(problem, n.axis[i].value, AXES[i]));
    return OPC_OK;
}
