/* Reads a case line, derives the case's tensors, and writes the canonical line. */
#include <stdio.h>

#include "ref/core/case.h"
#include "ref/core/layout.h"
#include "ref/core/op.h"

#define BLANKS " \t\r\n"

static opc_status parse_copy(opc_case *c, const opc_key *key, const char *value)
{
    char scratch[OPC_MAX_LINE + 1];
    memcpy(scratch, value, strlen(value) + 1);
    return opc_key_parse(key, scratch, (char *)c + key->offset);
}

/* What a list as Python writes it, such as [1,3,224,224] or (3,), is in a case line. */
static void respell(const opc_key *key, const char *value, char *out)
{
    bool lists = key->kind == OPC_KEY_SHAPES || key->kind == OPC_KEY_SPATIALS;
    for (bool inside = false; *value; value++) {
        bool joins_sizes = *value == ',' && key->kind != OPC_KEY_NUMBERS && (inside || !lists);
        if (strchr("[()]", *value))
            inside = strchr("[(", *value);
        else if (*value != ',' || !strchr("])", value[1]))
            *out++ = (char)(joins_sizes || *value == '*' ? 'x' : *value);
    }
    *out = '\0';
}

static opc_status parse_value(opc_case *c, const opc_key *key, const char *value)
{
    if (parse_copy(c, key, value) == OPC_OK)
        return OPC_OK;
    char why[512], meant[OPC_MAX_LINE + 1];
    snprintf(why, sizeof why, "%s=%.200s: %.250s", key->name, value, opc_error());
    respell(key, value, meant);
    if (parse_copy(c, key, meant) == OPC_OK)
        return opc_fail("%s; write %s=%.200s", why, key->name, meant);
    return opc_fail("%s", why);
}

static int key_position(const opc_key *const *keys, int count, const char *name)
{
    while (count-- && (*keys[count]->name != *name || strcmp(keys[count]->name, name) != 0))
        continue;
    return count;
}

static opc_status unknown_key(const opc_key *const *keys, int count, const char *name)
{
    char buffer[512];
    opc_text names = opc_text_over(buffer, sizeof buffer);
    for (int i = 0; i < count; i++)
        opc_text_add(&names, i ? ", %s" : "%s", keys[i]->name);
    return opc_fail("unknown key '%s'; the keys are %s", name, buffer);
}

/* `rest` is strtok_r's place in the line, after the op's name. */
static opc_status parse_keys(opc_case *c, char **rest)
{
    const opc_key *keys[OPC_MAX_KEYS];
    const char *values[OPC_MAX_KEYS] = {0};
    int count = opc_keys_of(c->op, keys);
    for (char *word; (word = strtok_r(NULL, BLANKS, rest));) {
        char *equals = strchr(word, '=');
        if (!equals || equals == word || !equals[1])
            return opc_fail("'%s' is not of the form key=value, without spaces", word);
        *equals = '\0';
        int position = key_position(keys, count, word);
        if (position < 0)
            return unknown_key(keys, count, word);
        if (values[position])
            return opc_fail("%s is given twice, as %s and %s", word, values[position], equals + 1);
        values[position] = equals + 1;
    }
    for (int i = 0; i < count; i++) {
        if (!values[i] && keys[i]->follows)
            values[i] = values[key_position(keys, count, keys[i]->follows)];
        if (!values[i])
            values[i] = keys[i]->fallback;
        if (!values[i])
            return opc_fail("%s= is missing; for example: %s", keys[i]->name, c->op->example);
        OPC_TRY(parse_value(c, keys[i], values[i]));
    }
    return OPC_OK;
}

static opc_use use_of(const opc_post *step)
{
    if (opc_post_is(step, "mul") || opc_post_is(step, "div") || opc_post_is(step, "prelu"))
        return OPC_MULTIPLIED;
    return opc_post_formula(step->kind)->adds ? OPC_ADDED : OPC_CARRIED;
}

static void declare_operand(opc_case *c, int position)
{
    opc_post *step = &c->post.step[position];
    bool sum = opc_form_of(step) == OPC_POST_SUM;
    if (sum && c->prior >= 0) {
        step->input = c->prior;
        return;
    }
    opc_shape shape = c->dst.shape, rows = opc_as_rows(&c->dst).shape;
    if (!sum && step->scope != OPC_PER_ELEMENT)
        shape = (opc_shape){1, {step->scope == OPC_PER_CHANNEL ? opc_channels(&rows) : 1}};
    char name[16];
    snprintf(name, sizeof name, "post%d", position);
    step->input = c->inputs;
    if (sum)
        c->prior = c->inputs;
    opc_tensor *operand =
        opc_add_input(c, name, sum ? c->dst_type : OPC_F32, &shape, sum ? OPC_PRIOR : OPC_OPERAND);
    operand->use = use_of(step);
    operand->stream = OPC_MAX_SOURCES + position;
}

static opc_status set_halo(opc_tensor *tensor, const opc_shape *halo)
{
    if (tensor->matrices)
        tensor->halo[tensor->shape.rank - 1] = halo->dim[0];
    for (int axis = 2; axis < tensor->shape.rank && !tensor->matrices; axis++)
        tensor->halo[axis] = opc_spatial(halo, tensor->shape.rank - 2, axis - 2);
    if (opc_geometry_of(tensor).elements < 0)
        return opc_fail("%s, %s with its padding, overflows the limit of 2^48 elements",
                        tensor->name, opc_shape_text(&tensor->shape).text);
    return OPC_OK;
}

static opc_status check_taken(const opc_case *c, const char *name, unsigned refused)
{
    const opc_key *key = opc_key_find(c->op, name);
    const int *value = opc_key_field(c, key);
    if (!(refused >> *value & 1))
        return OPC_OK;
    char buffer[256];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add_key(&text, key, value);
    for (int choice = 0, count = 0; key->choices[choice]; choice++)
        if (!(refused >> choice & 1)) {
            opc_text_add(&text, count++ ? ", " : " is not taken by this op, only ");
            opc_text_add_key(&text, key, &choice);
        }
    return opc_fail("%s=%s", name, buffer);
}

static opc_status check_numerics(const opc_case *c)
{
    if (opc_is_integer(c->type) && (c->accumulate || c->precision))
        return opc_fail("%s is for floats, and type=%s sums exactly in s32",
                        c->accumulate ? "accumulate=f16" : "precision", opc_types[c->type].name);
    return c->precision ? check_taken(c, "precision", ~(c->op->precisions | 1)) : OPC_OK;
}

static opc_status derive_tensors(opc_case *c)
{
    if (c->op->refused_types || c->op->refused_layouts) {
        OPC_TRY(check_taken(c, "type", c->op->refused_types));
        OPC_TRY(check_taken(c, "layout", c->op->refused_layouts));
        OPC_TRY(check_taken(c, "dst_layout", c->op->refused_layouts));
    }
    c->terms = c->row.length = c->row.step = 1;
    c->prior = c->mask = c->sparse.input = -1;
    c->small_range = 100;
    c->integer = opc_is_integer(c->type);
    c->dst = (opc_tensor){.name = "dst", .type = c->dst_type, .layout = c->dst_layout};
    OPC_TRY(check_numerics(c));
    OPC_TRY(c->op->check(c));

    const opc_shape *deepest = &c->input[0].shape;
    for (int i = 1; i < c->inputs; i++)
        if (c->input[i].role == OPC_SOURCE && c->input[i].shape.rank > deepest->rank)
            deepest = &c->input[i].shape;
    OPC_TRY(opc_fit_spatial("halo", &c->halo, deepest));
    OPC_TRY(opc_fit_spatial("dst_halo", &c->dst_halo, &c->dst.shape));
    for (int i = 0; i < c->inputs; i++)
        if (c->input[i].role == OPC_SOURCE)
            OPC_TRY(set_halo(&c->input[i], &c->halo));
    OPC_TRY(set_halo(&c->dst, &c->dst_halo));

    for (int i = 0; i < c->post.count; i++) {
        const opc_post_info *info = &opc_posts[c->post.step[i].kind];
        c->drops_nan |= info->drops_nan;
        if (info->form == OPC_POST_TENSOR || info->form == OPC_POST_SUM)
            declare_operand(c, i);
    }
    if (c->fill == OPC_EXACT && !c->integer && c->terms >= 1 << 24)
        return opc_fail("fill=exact needs sums of fewer than 2^24 terms, and these have %lld",
                        (long long)c->terms);
    return OPC_OK;
}

static bool is_default(const opc_case *c, const opc_key *key, const char *value)
{
    if (!key->follows)
        return key->fallback && !key->always_shown && !strcmp(value, key->fallback);
    char buffer[256];
    opc_text followed = opc_text_over(buffer, sizeof buffer);
    opc_text_add_key(&followed, key, opc_key_field(c, opc_key_find(c->op, key->follows)));
    return !strcmp(value, buffer);
}

bool opc_key_is_default(const opc_case *c, const opc_key *key)
{
    char buffer[OPC_MAX_LINE];
    opc_text value = opc_text_over(buffer, sizeof buffer);
    opc_text_add_key(&value, key, opc_key_field(c, key));
    return is_default(c, key, buffer);
}

void opc_text_add_case(opc_text *text, const opc_case *c)
{
    const opc_key *keys[OPC_MAX_KEYS];
    int count = opc_keys_of(c->op, keys);
    opc_text_puts(text, c->op->name);
    for (int i = 0; i < count; i++) {
        char buffer[OPC_MAX_LINE];
        opc_text value = opc_text_over(buffer, sizeof buffer);
        opc_text_add_key(&value, keys[i], opc_key_field(c, keys[i]));
        if (is_default(c, keys[i], buffer))
            continue;
        const char *parts[] = {" ", keys[i]->name, "=", buffer};
        for (int part = 0; part < OPC_COUNT(parts); part++)
            opc_text_puts(text, parts[part]);
    }
}

/* In lower case. A list in brackets stays one word, so that its error can say what to write. */
static void copy_words(const char *line, char *words)
{
    for (bool inside = false; *line; line++) {
        inside = *line == '[' || *line == '(' || (inside && *line != ']' && *line != ')');
        if (!inside || *line != ' ')
            *words++ = (char)(*line >= 'A' && *line <= 'Z' ? *line - 'A' + 'a' : *line);
    }
    *words = '\0';
}

opc_status opc_case_read(const char *line, opc_case *c)
{
    OPC_DEFAULT_FLOATS;
    char words[OPC_MAX_LINE + 1];
    if (strnlen(line, sizeof words) > OPC_MAX_LINE)
        return opc_fail("the case line is past the limit of %d bytes (4 KiB)", OPC_MAX_LINE);
    copy_words(line, words);

    char *rest;
    const char *name = strtok_r(words, BLANKS, &rest);
    memset(c, 0, sizeof *c);
    if (!name)
        return opc_fail("the case line is empty");
    OPC_TRY(opc_op_find(name, &c->op));
    if (parse_keys(c, &rest) != OPC_OK || derive_tensors(c) != OPC_OK)
        return opc_fail("%s: %s", c->op->name, opc_error());

    opc_text canonical = opc_text_over(c->line, sizeof c->line);
    opc_text_add_case(&canonical, c);
    char hex[13];
    opc_sha256_hex(c->line, canonical.length, hex, 12);
    snprintf(c->id, sizeof c->id, "%s-%s", c->op->name, hex);
    return OPC_OK;
}
