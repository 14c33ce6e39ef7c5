#include "ref/core/key.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static opc_status parse_bounded(const char *text, int64_t min, int64_t max, int64_t *value)
{
    if (opc_parse_int(text, value) && *value >= min && *value <= max)
        return OPC_OK;
    return opc_fail("'%s' is not a whole number from %" PRId64 " to the limit of %" PRId64, text,
                    min, max);
}

static opc_status parse_seed(const char *text, uint64_t *seed)
{
    char *end;
    errno = 0;
    *seed = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
    if (*text < '0' || *text > '9' || *end || errno)
        return opc_fail("'%s' is not a whole number from 0 to %" PRIu64, text, UINT64_MAX);
    return OPC_OK;
}

static opc_status parse_choice(const opc_key *key, const char *text, int *value)
{
    size_t length = strlen(text);
    for (*value = 0; key->choices[*value]; ++*value)
        for (const char *name = key->choices[*value]; *name; name += strspn(name, " ")) {
            size_t name_length = strcspn(name, " ");
            if (name_length == length && !strncmp(name, text, length))
                return OPC_OK;
            name += name_length;
        }
    char buffer[256];
    opc_text choices = opc_text_over(buffer, sizeof buffer);
    opc_text_add_choices(&choices, key, ", ");
    return opc_fail("'%s' is not one of %s", text, buffer);
}

static opc_status parse_shape(const opc_key *key, char *text, opc_shape *shape)
{
    bool sizes = key->kind == OPC_KEY_SHAPE || key->kind == OPC_KEY_SHAPES;
    *shape = (opc_shape){0};
    if (key->kind == OPC_KEY_SHAPE && key->fallback && !strcmp(text, "none"))
        return OPC_OK;
    while (text) {
        if (shape->rank == OPC_MAX_RANK)
            return opc_fail("the rank is past the limit of %d", OPC_MAX_RANK);
        OPC_TRY(parse_bounded(strsep(&text, "x"), sizes ? 1 : key->min,
                              sizes ? OPC_MAX_ELEMENTS : key->max, &shape->dim[shape->rank++]));
    }
    if (sizes && opc_elements(shape) < 0)
        return opc_fail("the sizes overflow the limit of 2^48 elements");
    return OPC_OK;
}

/* A whole number stays exact up to 32 bits; any other is rounded to f32. */
static opc_status parse_number(const char *text, double *value)
{
    float real;
    if (!opc_parse_real(text, &real))
        return opc_fail("'%s' is not a finite f32 number", text);
    double precise = opc_parse_double(text);
    *value = (precise == rint(precise) && fabs(precise) <= 0x1p32 ? precise : real) + 0.0;
    return OPC_OK;
}

static opc_status parse_list(const opc_key *key, char *text, void *field)
{
    int limit = key->kind == OPC_KEY_POST ? OPC_MAX_POST : OPC_MAX_SOURCES;
    int *count = field; /* every list starts with its length */
    *count = 0;
    if (!strcmp(text, "none") && key->fallback)
        return OPC_OK;
    for (; text; ++*count) {
        if (*count == limit)
            return opc_fail("the list is past the limit of %d items", limit);
        char *item = strsep(&text, ",");
        if (key->kind == OPC_KEY_POST)
            OPC_TRY(opc_post_parse(item, &((opc_chain *)field)->step[*count]));
        else if (key->kind == OPC_KEY_NUMBERS)
            OPC_TRY(parse_number(item, &((opc_numbers *)field)->item[*count]));
        else
            OPC_TRY(parse_shape(key, item, &((opc_shapes *)field)->item[*count]));
    }
    return OPC_OK;
}

opc_status opc_key_parse(const opc_key *key, char *text, void *field)
{
    if (key->derive && !strcmp(text, "auto")) {
        if (key->kind == OPC_KEY_INT)
            *(int64_t *)field = OPC_AUTO;
        else
            *(double *)field = NAN;
        return OPC_OK;
    }
    switch (key->kind) {
    case OPC_KEY_INT: return parse_bounded(text, key->min, key->max, field);
    case OPC_KEY_SEED: return parse_seed(text, field);
    case OPC_KEY_REAL: return parse_number(text, field);
    case OPC_KEY_CHOICE: return parse_choice(key, text, field);
    case OPC_KEY_SHAPE:
    case OPC_KEY_SPATIAL: return parse_shape(key, text, field);
    default: return parse_list(key, text, field);
    }
}

static void add_choice(opc_text *text, const char *names)
{
    opc_text_put(text, names, (size_t)(strchrnul(names, ' ') - names));
}

static void add_number(opc_text *text, double value)
{
    if (value == rint(value) && fabs(value) <= 0x1p31)
        opc_text_add(text, "%" PRId64, (int64_t)value);
    else
        opc_text_add_real(text, (float)value);
}

static void add_list(opc_text *text, const opc_key *key, const void *field)
{
    int count = *(const int *)field;
    if (!count)
        opc_text_puts(text, "none");
    for (int i = 0; i < count; i++) {
        if (i)
            opc_text_puts(text, ",");
        if (key->kind == OPC_KEY_POST)
            opc_text_add_post(text, &((const opc_chain *)field)->step[i]);
        else if (key->kind == OPC_KEY_NUMBERS)
            add_number(text, ((const opc_numbers *)field)->item[i]);
        else
            opc_text_add_shape(text, &((const opc_shapes *)field)->item[i]);
    }
}

static bool is_auto(const opc_key *key, const void *field)
{
    return key->derive && (key->kind == OPC_KEY_INT ? *(const int64_t *)field == OPC_AUTO
                                                    : isnan(*(const double *)field));
}

double opc_key_number(const opc_case *c, const opc_key *key)
{
    const void *field = (const char *)c + key->offset;
    if (is_auto(key, field))
        return key->derive(c);
    return key->kind == OPC_KEY_INT ? (double)*(const int64_t *)field : *(const double *)field;
}

void opc_text_add_key(opc_text *text, const opc_key *key, const void *field)
{
    if (is_auto(key, field) || (key->kind == OPC_KEY_SHAPE && !((const opc_shape *)field)->rank)) {
        opc_text_puts(text, key->fallback ? key->fallback : "none");
        return;
    }
    switch (key->kind) {
    case OPC_KEY_INT: opc_text_add(text, "%" PRId64, *(const int64_t *)field); break;
    case OPC_KEY_SEED: opc_text_add(text, "%" PRIu64, *(const uint64_t *)field); break;
    case OPC_KEY_REAL: add_number(text, *(const double *)field); break;
    case OPC_KEY_CHOICE: add_choice(text, key->choices[*(const int *)field]); break;
    case OPC_KEY_SHAPE:
    case OPC_KEY_SPATIAL: opc_text_add_shape(text, field); break;
    default: add_list(text, key, field);
    }
}

void opc_text_add_choices(opc_text *text, const opc_key *key, const char *separator)
{
    for (int i = 0; key->choices[i]; i++) {
        opc_text_add(text, "%s", i ? separator : "");
        add_choice(text, key->choices[i]);
    }
}

opc_status opc_fit_spatial(const char *name, opc_shape *value, const opc_shape *tensor)
{
    int axes = (int)opc_max(tensor->rank - 2, 0);
    if (value->rank != 1 && value->rank != axes)
        return opc_fail("%s=%s has %d numbers, but %s has %d spatial axes", name,
                        opc_shape_text(value).text, value->rank, opc_shape_text(tensor).text, axes);
    for (int axis = 1; axis < value->rank; axis++)
        if (value->dim[axis] != value->dim[0])
            return OPC_OK;
    *value = (opc_shape){1, {value->dim[0]}};
    return OPC_OK;
}

opc_status opc_axis_set(const char *name, const opc_numbers *axes, const char *tensor, int rank,
                        unsigned *set)
{
    *set = 0;
    for (int i = 0; i < axes->count; i++) {
        double axis = axes->item[i];
        if (axis != rint(axis) || axis < 0 || axis >= rank)
            return opc_fail("%s holds %g, but %s has axes 0 to %d", name, axis, tensor, rank - 1);
        if (*set >> (int)axis & 1)
            return opc_fail("%s holds %g twice", name, axis);
        *set |= 1u << (int)axis;
    }
    return OPC_OK;
}
