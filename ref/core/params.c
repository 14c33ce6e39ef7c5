/*
 * The JSON is spelled here, so that no version of a library can change a byte. Nothing in a case
 * needs an escape.
 */
#include "ref/core/params.h"

#include <inttypes.h>

#include "ref/core/op.h"

static const char *comma(int position)
{
    return position ? ", " : "";
}

static void add_shape(opc_text *text, const opc_shape *shape)
{
    opc_text_add(text, "[");
    for (int axis = 0; axis < shape->rank; axis++)
        opc_text_add(text, "%s%" PRId64, comma(axis), shape->dim[axis]);
    opc_text_add(text, "]");
}

static void add_spatial(opc_text *text, const opc_shape *value, int rank)
{
    opc_shape each = {.rank = (int)opc_max(rank - 2, 0)};
    for (int axis = 0; axis < each.rank; axis++)
        each.dim[axis] = opc_spatial(value, each.rank, axis);
    add_shape(text, &each);
}

static int highest_source_rank(const opc_case *c)
{
    int64_t rank = 0;
    for (int i = 0; i < c->inputs; i++)
        if (c->input[i].role == OPC_SOURCE)
            rank = opc_max(rank, c->input[i].shape.rank);
    return (int)rank;
}

/* Always with a point or an exponent, so that readers see a float, and -0 keeps its sign. */
static void add_real(opc_text *text, int position, float value)
{
    opc_text_add(text, "%s", comma(position));
    size_t start = text->length;
    opc_text_add_real(text, value);
    if (!strpbrk(text->data + start, ".e"))
        opc_text_add(text, ".0");
}

static void add_step(opc_text *text, const opc_case *c, const opc_post *step)
{
    const opc_post_info *info = &opc_posts[step->kind];
    opc_text_add(text, "{\"name\": \"%s\", \"args\": [", info->name);
    for (int i = 0; i < info->parameters; i++)
        add_real(text, i, i ? step->b : step->a);
    opc_text_add(text, "]");
    if (info->form == OPC_POST_TENSOR) {
        char buffer[64];
        opc_text spelled = opc_text_over(buffer, sizeof buffer);
        opc_text_add_post(&spelled, step);
        opc_text_add(text, ", \"scope\": \"%s\"", buffer + strlen(info->name) + 1);
    }
    if (step->input >= 0)
        opc_text_add(text, ", \"input\": \"%s\"", c->input[step->input].name);
    opc_text_add(text, "}");
}

static void add_numbers(opc_text *text, const opc_case *c, const opc_key *key)
{
    opc_numbers list = *(const opc_numbers *)opc_key_field(c, key);
    bool floats = key->spell_out && key->spell_out(c, &list);
    for (int i = 0; i < list.count; i++) {
        if (floats)
            add_real(text, i, (float)list.item[i]);
        else
            opc_text_add(text, "%s%" PRId64, comma(i), (int64_t)list.item[i]);
    }
}

static void add_items(opc_text *text, const opc_case *c, const opc_key *key, const void *field)
{
    const opc_shapes *shapes = field;
    if (key->kind == OPC_KEY_NUMBERS) {
        add_numbers(text, c, key);
    } else if (key->kind == OPC_KEY_POST) {
        for (int i = 0; i < c->post.count; i++) {
            opc_text_add(text, "%s", comma(i));
            add_step(text, c, &c->post.step[i]);
        }
    } else if (key->kind == OPC_KEY_SHAPES) {
        for (int i = 0; i < shapes->count; i++) {
            opc_text_add(text, "%s", comma(i));
            add_shape(text, &shapes->item[i]);
        }
    } else {
        for (int i = 0; i < c->inputs && c->input[i].role == OPC_SOURCE; i++) {
            opc_text_add(text, "%s", comma(i));
            add_spatial(text, shapes->count ? &shapes->item[i] : &(opc_shape){1, {1}},
                        c->input[i].shape.rank);
        }
    }
}

static void add_value(opc_text *text, const opc_case *c, const opc_key *key)
{
    const void *field = opc_key_field(c, key);
    /* Many JSON readers hold a number as a double, which is exact only below 2^53. */
    bool quoted = key->kind == OPC_KEY_CHOICE || (key->kind == OPC_KEY_SEED && c->seed >> 53);
    switch (key->kind) {
    case OPC_KEY_INT:
        if (key->derive)
            opc_text_add(text, "%.0f", opc_key_number(c, key));
        else
            opc_text_add_key(text, key, field);
        break;
    case OPC_KEY_SEED:
    case OPC_KEY_CHOICE:
        opc_text_add(text, "%s", quoted ? "\"" : "");
        opc_text_add_key(text, key, field);
        opc_text_add(text, "%s", quoted ? "\"" : "");
        break;
    case OPC_KEY_REAL: add_real(text, 0, (float)opc_key_number(c, key)); break;
    case OPC_KEY_SHAPE: add_shape(text, field); break;
    case OPC_KEY_SPATIAL:
        if (c->dst.matrices) /* only the last axis has a halo */
            add_shape(text, field);
        else
            add_spatial(text, field,
                        field == &c->halo ? highest_source_rank(c) : c->dst.shape.rank);
        break;
    default:
        opc_text_add(text, "[");
        add_items(text, c, key, field);
        opc_text_add(text, "]");
    }
}

void opc_text_add_params(opc_text *text, const opc_case *c)
{
    const opc_key *keys[OPC_MAX_KEYS];
    opc_text_add(text, "{\"op\": \"%s\"", c->op->name);
    for (int i = 0, count = opc_keys_of(c->op, keys); i < count; i++) {
        if (!opc_key_is_listed(c, keys[i]))
            continue;
        opc_text_add(text, ", \"%s\": ", keys[i]->name);
        add_value(text, c, keys[i]);
    }
    opc_text_add(text, "}");
}
