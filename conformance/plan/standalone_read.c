#include <stdlib.h>

#include "conformance/plan/standalone.h"

#define MARK "//>"
#define NAME_BYTES 32
#define MOST_ELEMENTS (1 << 24)

const char *const opc_argument_words[] = {"memory",  "start",       "data", "image1d",
                                          "image2d", "local_bytes", "bytes"};
const char *const opc_host_words[] = {"binary", "spirv", "mapped", "host_memory", "out_of_order"};

typedef struct {
    const char *at; /* after `word` */
    char word[160]; /* empty at the end */
    char name[NAME_BYTES];
    opc_plan *plan;
    char options[256];
    opc_program_form form;
} reader;

uint32_t opc_standalone_blank(const opc_buffer *buffer)
{
    uint32_t bits;
    memset(&bits,
           (buffer->access == OPC_WRITTEN ? opc_output_poison : opc_input_poison)(buffer->type),
           sizeof bits);
    return opc_load_bits(buffer->type, &bits, 0);
}

const char *opc_standalone_program(const char *text)
{
    while (!strncmp(text, "//", 2) && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    return text;
}

static void advance(reader *r)
{
    r->at += strspn(r->at, " \t\r");
    while (*r->at == '\n') {
        const char *mark = strstr(r->at, "\n" MARK);
        r->at = mark ? mark + strlen("\n" MARK) : "";
        r->at += strspn(r->at, " \t\r");
    }
    int length = (int)strcspn(r->at, " \t\r\n");
    snprintf(r->word, sizeof r->word, "%.*s", length, r->at);
    r->at += length;
}

static reader start(const char *text)
{
    const char *mark = strstr(text, MARK);
    reader r = {.at = mark ? mark + strlen(MARK) : ""};
    advance(&r);
    return r;
}

/* Whether the word belongs to the last heading, such as "input:". */
static bool is_item(const reader *r)
{
    return r->word[0] && r->word[strlen(r->word) - 1] != ':';
}

static int find_word(const char *const *words, int count, const char *word)
{
    while (count-- && strcmp(words[count], word) != 0)
        continue;
    return count;
}

/* A number, 0x and an element's bits, or "_". */
static bool read_element(const char *word, const opc_buffer *buffer, uint32_t *bits)
{
    const opc_type_info *type = &opc_types[buffer->type];
    int64_t whole = 0;
    float real = 0;
    char *end;
    *bits = opc_standalone_blank(buffer);
    if (!strcmp(word, "_"))
        return true;
    if (!strncmp(word, "0x", 2)) {
        *bits = (uint32_t)strtoul(word, &end, 16);
        return !*end;
    }
    if (type->integer
            ? !opc_parse_int(word, &whole) || (double)whole < type->min || (double)whole > type->max
            : !opc_parse_real(word, &real))
        return false;
    *bits = opc_encode(buffer->type, type->integer ? (double)whole : real);
    return true;
}

/* Elements up to the next heading; ELEMENT*N is N of them. Without `data` it only counts. */
static opc_status read_elements(reader *r, const opc_buffer *buffer, void *data, int64_t *count)
{
    for (*count = 0; is_item(r); advance(r)) {
        char *times = r->word;
        const char *element = strsep(&times, "*");
        int64_t n = 1;
        uint32_t bits;
        if (!read_element(element, buffer, &bits) ||
            (times && (!opc_parse_int(times, &n) || n < 1 || n > MOST_ELEMENTS - *count)))
            return opc_fail("'%s' is no element of %s, or its count is wrong", element,
                            buffer->name);
        for (; n; n--, ++*count)
            if (data)
                opc_store_bits(buffer->type, data, *count, bits);
    }
    return *count ? OPC_OK : opc_fail("%s has no elements", buffer->name);
}

static opc_status read_contents(reader *r, opc_buffer *buffer, void **data)
{
    reader ahead = *r;
    OPC_TRY(read_elements(&ahead, buffer, NULL, &buffer->elements));
    free(*data);
    size_t bytes = opc_buffer_bytes(buffer);
    if (!(*data = malloc(bytes + NAME_BYTES)))
        return opc_no_memory();
    /* A plan only borrows its buffers' names, so this one lies after the contents that it frees. */
    buffer->name = memcpy((char *)*data + bytes, buffer->name, NAME_BYTES);
    return read_elements(r, buffer, *data, &buffer->elements);
}

static opc_status read_name_and_type(reader *r, opc_buffer *buffer, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "%.*s", NAME_BYTES - 1, r->word);
    buffer->name = name;
    advance(r);
    for (buffer->type = 0; strcmp(opc_types[buffer->type].name, r->word) != 0;)
        if (++buffer->type == OPC_TYPES)
            return opc_fail("'%s' is no type", r->word);
    advance(r);
    return OPC_OK;
}

static opc_status read_buffer(reader *r, opc_access access)
{
    opc_plan *plan = r->plan;
    if (access != OPC_WRITTEN && plan->buffer_count == OPC_MAX_BUFFERS)
        return opc_fail("there are more than %d buffers", OPC_MAX_BUFFERS);
    int number = access == OPC_WRITTEN ? OPC_BUFFER_DST
                                       : opc_plan_add_buffer(plan, (opc_buffer){.access = access});
    opc_buffer *buffer = &plan->buffer[number];
    OPC_TRY(read_name_and_type(r, buffer, r->name));
    return read_contents(r, buffer, &buffer->contents);
}

static opc_status read_answer(reader *r)
{
    opc_buffer answer = r->plan->buffer[OPC_BUFFER_DST];
    answer.name = strcpy(r->name, "expect:");
    OPC_TRY(read_contents(r, &answer, &r->plan->answer));
    if (answer.elements != r->plan->buffer[OPC_BUFFER_DST].elements)
        return opc_fail("expect: and output: differ in length");
    return OPC_OK;
}

/* Up to `most` numbers with an x between them. Returns how many. */
static int read_sizes(char *text, size_t *sizes, int most)
{
    int count = 0;
    for (int64_t size; text; sizes[count++] = (size_t)size)
        if (count == most || !opc_parse_int(strsep(&text, "x"), &size) || size < 0)
            return 0;
    return count;
}

static bool read_value(const char *name, const char *value, opc_argument *a)
{
    int64_t whole;
    *a = (opc_argument){OPC_ARG_VALUE, .bytes = sizeof(int32_t)};
    if (!strcmp(name, "int") && opc_parse_int(value, &whole)) {
        opc_store_bits(OPC_S32, a->value, 0, (uint32_t)whole);
        return true;
    }
    a->bytes = strlen(value) / 2;
    if (strcmp(name, opc_argument_words[OPC_ARG_VALUE]) != 0 || a->bytes > sizeof a->value ||
        strspn(value, "0123456789abcdef") != 2 * a->bytes)
        return false;
    for (size_t i = 0; i < a->bytes; i++)
        a->value[i] = (uint8_t)strtoul((char[]){value[2 * i], value[2 * i + 1], 0}, NULL, 16);
    return a->bytes;
}

/* BUFFER, BUFFER.KIND, BUFFER.KIND=SIZES or KIND=VALUE. */
static bool read_argument(const opc_plan *plan, char *name, char *value, opc_argument *a)
{
    char *kind = name;
    strsep(&kind, ".");
    if (value && !kind) {
        *a = (opc_argument){.kind = OPC_ARG_LOCAL};
        return strcmp(name, opc_argument_words[OPC_ARG_LOCAL]) ? read_value(name, value, a)
                                                               : read_sizes(value, &a->bytes, 1);
    }
    int found = kind ? find_word(opc_argument_words, OPC_ARG_LOCAL, kind) : OPC_ARG_SUB_BUFFER;
    size_t sizes[2] = {1, 1};
    if (found < 0 || (value && (!read_sizes(value, sizes, 2) || !sizes[0] || !sizes[1])))
        return false;
    *a = (opc_argument){found, .bytes = sizes[0], .channels = sizes[0], .width = sizes[1]};
    while (a->buffer < plan->buffer_count && strcmp(plan->buffer[a->buffer].name, name) != 0)
        a->buffer++;
    return a->buffer < plan->buffer_count;
}

static opc_status read_launch(reader *r)
{
    if (r->plan->launch_count == OPC_MAX_LAUNCHES)
        return opc_fail("there are more than %d launches", OPC_MAX_LAUNCHES);
    opc_launch *l = opc_plan_add_launch(r->plan, 0, r->word);
    for (advance(r); is_item(r); advance(r)) {
        char *value = r->word, *name = strsep(&value, "=");
        bool right;
        if (!strcmp(name, "global"))
            right = (l->dimensions = read_sizes(value, l->global, 3));
        else if (!strcmp(name, "local") || !strcmp(name, "offset"))
            right = read_sizes(value, *name == 'l' ? l->local : l->offset, 3) == l->dimensions;
        else
            right = l->argument_count < OPC_MAX_ARGUMENTS &&
                    read_argument(r->plan, name, value, &l->argument[l->argument_count++]);
        if (!right)
            return opc_fail("the launch of %s has a wrong '%s'", l->kernel, name);
    }
    return l->dimensions ? OPC_OK : opc_fail("the launch of %s lacks global=", l->kernel);
}

static opc_status read_options(reader *r)
{
    opc_text options = opc_text_over(r->options, sizeof r->options);
    for (; is_item(r); advance(r))
        opc_text_add(&options, options.length ? " %s" : "%s", r->word);
    return OPC_OK;
}

static opc_status read_host(reader *r)
{
    for (; is_item(r); advance(r))
        switch (find_word(opc_host_words, OPC_COUNT(opc_host_words), r->word)) {
        case OPC_HOST_BINARY: r->form = OPC_FROM_BINARY; break;
        case OPC_HOST_SPIRV: r->form = OPC_FROM_SPIRV; break;
        case OPC_HOST_MAPS: r->plan->transfer = OPC_MAPPED; break;
        case OPC_HOST_OWNS: r->plan->transfer = OPC_HOST_MEMORY; break;
        case OPC_HOST_UNORDERED: r->plan->out_of_order = true; break;
        default: return opc_fail("'%s' is nothing that the host can do", r->word);
        }
    return OPC_OK;
}

static opc_status read_part(reader *r)
{
    static const char *const headings[] = {
        "input:", "output:", "scratch:", "expect:", "launch:", "options:", "host:"};
    int heading = find_word(headings, OPC_COUNT(headings), r->word);
    if (heading < 0)
        return opc_fail("'%s' is no heading", r->word);
    static opc_status (*const readers[])(reader *) = {read_answer, read_launch, read_options,
                                                      read_host};
    advance(r);
    return heading <= OPC_SCRATCH ? read_buffer(r, (opc_access)heading)
                                  : readers[heading - OPC_SCRATCH - 1](r);
}

/* What a program needs of a device shows in its text and options. */
static void require_features(opc_plan *plan, const opc_program *program)
{
    static const struct {
        const char *text;
        unsigned needs;
    } rows[] = {
        {"long", OPC_HAS_LONG},
        {"cl_khr_fp16", OPC_HAS_HALF},
        {"sub_group", OPC_HAS_SUB_GROUPS},
        {"cl_khr_subgroup_shuffle", OPC_HAS_SHUFFLES},
        {"intel_", OPC_HAS_INTEL_SUB_GROUPS},
        {"work_group_reduce", OPC_HAS_GROUP_FUNCTIONS},
        {"work_group_scan", OPC_HAS_GROUP_FUNCTIONS},
        {"work_group_broadcast", OPC_HAS_GROUP_FUNCTIONS},
        {"cl_khr_integer_dot_product", OPC_HAS_INTEGER_DOT},
        {"-cl-std=CL2.0", OPC_HAS_C_2_0},
        {"-cl-std=CL3.0", OPC_HAS_C_3_0},
    };
    unsigned needs = plan->out_of_order ? OPC_HAS_OUT_OF_ORDER : 0;
    for (int i = 0; i < OPC_COUNT(rows); i++)
        if (strstr(program->source, rows[i].text) || strstr(program->options, rows[i].text))
            needs |= rows[i].needs;
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
        for (int d = 0; d < l->dimensions; d++)
            needs |= l->local[d] && l->global[d] % l->local[d] ? OPC_HAS_NON_UNIFORM : 0;
    opc_plan_require(plan, needs);
    if (plan->limits->version < 12 &&
        (strstr(program->source, "static ") || strstr(program->options, "-cl-std=CL1.2")))
        opc_plan_skip(plan, "the device lacks OpenCL C 1.2");
}

opc_status opc_standalone_case(const char *text, opc_case *c)
{
    reader r = start(text);
    while (r.word[0] && strcmp(r.word, "output:") != 0)
        advance(&r);
    advance(&r);
    char name[NAME_BYTES], hash[7], line[128];
    opc_buffer output = {.access = OPC_WRITTEN};
    OPC_TRY(read_name_and_type(&r, &output, name));
    OPC_TRY(read_elements(&r, &output, NULL, &output.elements));
    const opc_op *const *identity = opc_ops;
    while (!(*identity)->is_identity)
        identity++;
    const char *words = strstr(text, MARK); /* the comment before them may change */
    opc_sha256_hex(words, strlen(words), hash, sizeof hash - 1);
    snprintf(line, sizeof line, "%s src=%lld type=%s seed=%lu", (*identity)->name,
             (long long)output.elements, opc_types[output.type].name, strtoul(hash, NULL, 16) + 2);
    return opc_case_read(line, c);
}

opc_status opc_standalone_plan(const char *text, const opc_case *c, opc_build build,
                               const opc_plan_options *options, opc_plan *plan)
{
    opc_plan_begin(plan, c, options->limits);
    opc_case own;
    OPC_TRY(opc_standalone_case(text, &own));
    size_t before_seed = (size_t)(strrchr(own.line, '=') + 1 - own.line);
    if (strncmp(own.line, c->line, before_seed) != 0) {
        opc_plan_skip(plan, "this kernel takes only the case '%.100s'", own.line);
        return OPC_OK;
    }
    reader r = start(text);
    for (r.plan = plan; r.word[0];)
        OPC_TRY(read_part(&r));
    const opc_buffer *dst = &plan->buffer[OPC_BUFFER_DST];
    if (!plan->answer || !plan->launch_count || dst->type != c->dst.type ||
        dst->elements != opc_elements(&c->dst.shape))
        return opc_fail("a standalone kernel needs one output:, and then launch: and expect:");

    opc_program *program = &plan->program[plan->program_count++];
    program->source = strdup(opc_standalone_program(text));
    if (!program->source)
        return opc_no_memory();
    program->length = strlen(program->source);
    OPC_TRY(opc_program_set_build(plan, program, build, r.options, options->build_options));
    if (r.form != OPC_FROM_SOURCE)
        program->form = r.form;
    opc_plan_check_limits(plan);
    require_features(plan, program);
    return OPC_OK;
}
