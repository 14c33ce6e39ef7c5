/* A problem descriptor, and benchdnn's rules for what it leaves out. */
#include <inttypes.h>
#include <stdlib.h>

#include "datasets/benchdnn/benchdnn.h"

#define ABSENT (-1)
#define NEGATIVE_PAD "its sizes need a negative pad"

const char *const opc_benchdnn_drivers[OPC_DRIVER_UNSTATED] = {"conv", "resampling", "deconv",
                                                               "pool", "matmul",     "softmax"};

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

/* Whether only the problem's name is left, if that. */
static bool is_over(const char *at)
{
    at += strspn(at, "_");
    return !*at || *at == 'n' || *at == 'N';
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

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
    while (!is_over(at)) {
        const char *key = at += strspn(at, "_");
        int64_t *place = find_key(n, &at);
        if (!place || !is_digit(*at))
            return opc_fail("'%.20s' does not start with a key and its number, such as ih8", key);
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

static opc_status add_window_axis(opc_problem *p, const int64_t *v, char name)
{
    int64_t stride = or_else(v[STRIDE], 1), dilation = or_else(v[DILATION], 0) + 1;
    if (v[IN] < 1 || v[KERNEL] < 1 || stride < 1)
        return opc_fail("it needs i%c and k%c, and they and s%c must be at least 1", name, name,
                        name);
    bool transposed = p->driver == OPC_DRIVER_DECONV;
    int64_t reach = (v[KERNEL] - 1) * dilation + 1, out = v[OUT], pad = v[PAD];
    if (out < 1) {
        pad = or_else(pad, 0);
        /* Rounds toward zero, as benchdnn does: a kernel may overhang by less than a stride. */
        out = transposed ? (v[IN] - 1) * stride + reach - 2 * pad
                         : (v[IN] + 2 * pad - reach) / stride + 1;
        if (out < 1 && transposed)
            return opc_fail("p%c%" PRId64 " leaves no output on axis %c", name, pad, name);
        if (out < 1)
            return opc_fail("the kernel spans %" PRId64
                            " on axis %c, more than the padded input of "
                            "%" PRId64,
                            reach, name, v[IN] + 2 * pad);
    }
    int64_t both_pads =
        ((transposed ? v[IN] : out) - 1) * stride + reach - (transposed ? out : v[IN]);
    pad = or_else(pad, both_pads / 2);
    /* An end pad above -stride only leaves inputs that no output reaches, as a pad of 0 does. */
    if (pad < 0 || (!transposed && both_pads - pad <= -stride))
        p->inexpressible = NEGATIVE_PAD;
    append(&p->src, v[IN]);
    append(&p->weights, v[KERNEL]);
    append(&p->kernel, v[KERNEL]);
    append(&p->dst, out);
    append(&p->stride, stride);
    append(&p->dilation, dilation);
    append(&p->pad, pad);
    append(&p->pad_end, opc_max(both_pads - pad, 0));
    append(&p->output_pad, opc_max(pad - both_pads, 0));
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

/* The driver with the fewest keys that has all of these. */
static opc_benchdnn_driver driver_of(const numbers *n)
{
    if (n->g != ABSENT || n->oc != ABSENT)
        return OPC_DRIVER_CONV;
    for (int i = 0; i < 3; i++)
        for (int field = KERNEL; field < FIELD_COUNT; field++)
            if (n->axis[i].value[field] != ABSENT)
                return OPC_DRIVER_POOL;
    return OPC_DRIVER_RESAMPLING;
}

static opc_status parse_keys(const char *descriptor, opc_problem *p)
{
    numbers n;
    OPC_TRY(read_numbers(descriptor, &n));
    opc_benchdnn_driver least = driver_of(&n);
    if (p->driver == OPC_DRIVER_UNSTATED)
        p->driver = least;
    bool transposed = p->driver == OPC_DRIVER_DECONV;
    bool filters = transposed || p->driver == OPC_DRIVER_CONV;
    if (!filters && least != p->driver && least != OPC_DRIVER_RESAMPLING)
        return opc_fail("%s has no key for %s", opc_benchdnn_drivers[p->driver],
                        least == OPC_DRIVER_CONV ? "g or oc" : "a kernel, stride, pad or dilation");
    int64_t batch = or_else(n.mb, 2), groups = p->groups = or_else(n.g, 1);
    if (n.ic < 1 || (filters && n.oc < 1) || groups < 1)
        return opc_fail("it needs %s", filters ? "ic and oc, and they and g must be at least 1"
                                               : "ic, which must be at least 1");
    if (transposed && n.oc % groups)
        p->inexpressible = "its output channels do not divide into its groups";
    int first;
    OPC_TRY(copy_axes(&n, &first));
    p->src = (opc_shape){2, {batch, n.ic}};
    p->dst = (opc_shape){2, {batch, filters ? n.oc : n.ic}};
    p->weights = transposed ? (opc_shape){2, {n.ic, n.oc / groups}}
                            : (opc_shape){2, {n.oc, opc_ceil_div(n.ic, groups)}};
    for (int i = first; i < 3; i++)
        OPC_TRY((p->driver == OPC_DRIVER_RESAMPLING ? add_resampled_axis : add_window_axis)(
            p, n.axis[i].value, AXES[i]));
    return OPC_OK;
}

/* Moves past sizes that x joins. */
static opc_status read_shape(const char **at, opc_problem *p, opc_shape *shape)
{
    for (shape->rank = 0;; ++*at) {
        if (!is_digit(**at))
            return opc_fail("'%.20s' does not start with a size, as in 4x8", *at);
        char *end;
        int64_t size = strtoll(*at, &end, 10);
        if (size > OPC_MAX_ELEMENTS)
            return opc_fail("%.*s is past the limit of 2^48", (int)(end - *at), *at);
        if (shape->rank < OPC_MAX_RANK)
            append(shape, size);
        else
            p->inexpressible = "it has more than 6 axes";
        *at = end;
        if (*end != 'x' && *end != 'X')
            return OPC_OK;
    }
}

/* The batch axes of the operands broadcast. */
static opc_status deduce_product(opc_problem *p, bool given)
{
    if (p->src.rank != p->weights.rank || p->src.rank < 2)
        return opc_fail("its operands must have the same rank, of at least 2");
    opc_shape dst = p->src;
    for (int i = 0; i < dst.rank - 2; i++)
        dst.dim[i] = opc_max(dst.dim[i], p->weights.dim[i]);
    dst.dim[dst.rank - 1] = p->weights.dim[dst.rank - 1];
    if (given && !p->inexpressible && !opc_same_shape(&dst, &p->dst))
        return opc_fail("its operands give an output of %s, not %s", opc_shape_text(&dst).text,
                        opc_shape_text(&p->dst).text);
    p->dst = dst;
    return OPC_OK;
}

static opc_status parse_shapes(const char *at, opc_problem *p)
{
    opc_shape *shapes[] = {&p->src, &p->weights, &p->dst};
    int count = 1;
    OPC_TRY(read_shape(&at, p, shapes[0]));
    while (*at == ':' && count < OPC_COUNT(shapes)) {
        at++;
        OPC_TRY(read_shape(&at, p, shapes[count++]));
    }
    if (!is_over(at))
        return opc_fail("'%.20s' follows its sizes, and is no name such as _n\"layer\"", at);
    if (p->driver == OPC_DRIVER_UNSTATED)
        p->driver = count > 1 ? OPC_DRIVER_MATMUL : OPC_DRIVER_SOFTMAX;
    if (p->driver == OPC_DRIVER_MATMUL)
        return count > 1 ? deduce_product(p, count > 2)
                         : opc_fail("matmul needs the shapes of src and weights, as in 4x8:8x2");
    p->dst = p->src;
    return count > 1 ? opc_fail("softmax takes one shape") : OPC_OK;
}

opc_status opc_problem_parse(const char *descriptor, opc_benchdnn_driver driver,
                             opc_problem *problem)
{
    *problem = (opc_problem){.driver = driver};
    bool shapes = driver == OPC_DRIVER_UNSTATED
                      ? is_digit(*descriptor)
                      : driver == OPC_DRIVER_MATMUL || driver == OPC_DRIVER_SOFTMAX;
    return (shapes ? parse_shapes : parse_keys)(descriptor, problem);
}
