#include "conformance/report/check.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "conformance/plan/variant.h"
#include "conformance/report/escape.h"

/* JSON has no infinity. */
#define UNBOUNDED 1e38

const char *const opc_outcome_names[OPC_OUTCOMES] = {"pass",  "fail",  "crash", "timeout",
                                                     "error", "flaky", "skip"};

/* A NaN is further from a number than any other number is. */
static double wrong_ulp(const opc_result *result, const void *dense)
{
    opc_type type = result->c.dst_type;
    int64_t most = 1;
    for (int64_t i = 0, count = opc_elements(&result->c.dst.shape); i < count; i++) {
        uint32_t got = opc_load_bits(type, dense, i);
        uint32_t wanted = opc_load_bits(type, result->expected, i);
        if (opc_accepts(result, i, got))
            continue;
        if (isunordered(opc_decode(type, got), opc_decode(type, wanted)))
            return 0x1p32;
        most = opc_max(most, llabs(opc_ordinal(type, got) - opc_ordinal(type, wanted)));
    }
    return (double)most;
}

void opc_check_set_verdict(opc_check *check, const opc_result *result, const void *dense,
                           const opc_verdict *verdict, opc_text *reason)
{
    check->status = verdict->fault ? OPC_FAIL : OPC_PASS;
    check->cause = check->reason = NULL;
    if (verdict->fault) {
        opc_text_add_verdict(reason, result, verdict);
        check->cause = opc_fault_name(verdict->fault);
        check->reason = reason->data;
    }
    opc_sha256_hex(dense, opc_bytes(&result->c.dst), check->hash, sizeof check->hash - 1);
    check->max_ulp = verdict->max_ulp;
    check->budget_used = verdict->budget;
    check->open = verdict->open;
    check->weak = opc_result_is_weak(result);
    check->map_width = verdict->wrong ? verdict->map_width : 0;
    check->map_height = verdict->wrong ? verdict->map_height : 0;
    memcpy(check->map, verdict->map, (size_t)check->map_height * sizeof *check->map);
    check->wrong_ulp = verdict->wrong ? wrong_ulp(result, dense) : 0;
}

bool opc_also_dirties_padding(const opc_check *check)
{
    return check->status == OPC_FAIL && check->cause && check->reason &&
           (!strcmp(check->cause, opc_fault_name(OPC_WRONG_VALUE)) ||
            !strcmp(check->cause, opc_fault_name(OPC_NEVER_WRITTEN))) &&
           strstr(check->reason, " elements are wrong; ");
}

/* A line of two plain words, as the corpus has, is a name already. */
opc_variant_label opc_label_of(const char *variant, const char *kernel)
{
    opc_variant_label label;
    opc_text text = opc_text_over(label.text, sizeof label.text);
    opc_text_add(&text, "%.32s", variant);
    if (!kernel)
        return label;
    const char *rest = strchrnul(kernel, ' ');
    char hash[9];
    opc_sha256_hex(kernel, strlen(kernel), hash, sizeof hash - 1);
    bool named = *rest && !strpbrk(rest + 1, " =/@,") && strlen(rest) < 90;
    opc_text_add(&text, ":%s", named ? rest + 1 : hash);
    return label;
}

bool opc_is_variant_name(const opc_op *op, const char *name)
{
    static const char *const others[] = {"simd", "scalar", "program", "stored"};
    for (int i = 0; i < OPC_COUNT(others); i++)
        if (!strcasecmp(name, others[i]))
            return true;
    for (int i = 0; i < OPC_OPS; i++)
        if ((!op || op == opc_ops[i]) && opc_variant_find(opc_ops[i], name))
            return true;
    return false;
}

uint64_t opc_check_key(const char *id, const char *device, const char *variant, const char *build)
{
    const char *parts[] = {id, device, variant, build};
    uint64_t hash = 0;
    for (int i = 0; i < OPC_COUNT(parts); i++) {
        const char *at = parts[i] ? parts[i] : "";
        do {
            hash = (hash + 1 + (uint64_t)tolower((unsigned char)*at)) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 29;
        } while (*at++);
    }
    return hash ? hash : 1;
}

uint64_t opc_check_key_on(const opc_check *check, const char *device)
{
    return opc_check_key(check->id, device, check->kernel ? check->kernel : check->variant,
                         check->build);
}

static json_t *map_to_json(const opc_check *check)
{
    json_t *rows = json_array();
    for (int y = 0; y < check->map_height; y++)
        json_array_append_new(rows, json_sprintf("%" PRIx64, check->map[y]));
    return json_pack("{si so}", "width", check->map_width, "rows", rows);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new_nocheck(object, key, opc_json_text(text));
}

json_t *opc_check_to_json(const opc_check *check)
{
    json_t *object = json_object();
    set_text(object, "id", check->id);
    set_text(object, "case", check->line);
    set_text(object, "device", check->device);
    set_text(object, "variant", check->variant);
    set_text(object, "build", check->build);
    set_text(object, "kernel", check->kernel);
    set_text(object, "status", opc_outcome_names[check->status]);
    json_object_set_new(object, "max_ulp", json_integer((json_int_t)fmin(check->max_ulp, 0x1p53)));
    json_object_set_new(object, "budget_used", json_real(fmin(check->budget_used, UNBOUNDED)));
    set_text(object, "hash", check->hash);
    set_text(object, "sub_groups", check->sub_groups);
    if (check->open)
        json_object_set_new(object, "open", json_integer(check->open));
    if (check->weak)
        json_object_set_new(object, "weak", json_true());
    set_text(object, "cause", check->cause);
    set_text(object, "reason", check->reason);
    if (check->wrong_ulp > 0)
        json_object_set_new(object, "wrong_ulp",
                            json_integer((json_int_t)fmin(check->wrong_ulp, 0x1p53)));
    if (check->wrong_inputs && *check->wrong_inputs)
        set_text(object, "wrong_inputs", check->wrong_inputs);
    if (check->map_height)
        json_object_set_new(object, "map", map_to_json(check));
    return object;
}

static opc_status map_from_json(const json_t *map, opc_check *check)
{
    const json_t *rows = json_object_get(map, "rows");
    json_int_t width = json_integer_value(json_object_get(map, "width"));
    if (width < 1 || width > OPC_MAP_SIDE || json_array_size(rows) > OPC_MAP_SIDE)
        return opc_fail("a map has 1 to %d cells a side", OPC_MAP_SIDE);
    check->map_width = (int)width;
    check->map_height = (int)json_array_size(rows);
    for (int y = 0; y < check->map_height; y++) {
        const char *row = json_string_value(json_array_get(rows, (size_t)y));
        if (!row)
            return opc_fail("a map's rows are strings");
        check->map[y] = strtoull(row, NULL, 16);
    }
    return OPC_OK;
}

opc_status opc_check_from_json(const json_t *object, opc_check *check)
{
    const char *status, *hash = "";
    json_t *map = NULL;
    json_int_t open = 0;
    int weak = 0;
    json_error_t error;
    *check = (opc_check){0};
    if (json_unpack_ex((json_t *)object, &error, 0,
                       "{ss ss ss ss ss ss s?F s?F s?s s?s s?I s?b s?s s?s s?o s?s}", "id",
                       &check->id, "case", &check->line, "device", &check->device, "variant",
                       &check->variant, "build", &check->build, "status", &status, "max_ulp",
                       &check->max_ulp, "budget_used", &check->budget_used, "hash", &hash,
                       "sub_groups", &check->sub_groups, "open", &open, "weak", &weak, "cause",
                       &check->cause, "reason", &check->reason, "map", &map, "kernel",
                       &check->kernel))
        return opc_fail("not a check: %s", error.text);
    while (strcmp(opc_outcome_names[check->status], status) != 0)
        if (++check->status == OPC_OUTCOMES)
            return opc_fail("unknown status '%s'", status);
    snprintf(check->hash, sizeof check->hash, "%s", hash);
    check->open = open;
    check->weak = weak;
    check->wrong_ulp = json_number_value(json_object_get(object, "wrong_ulp"));
    check->wrong_inputs = json_string_value(json_object_get(object, "wrong_inputs"));
    return map ? map_from_json(map, check) : OPC_OK;
}

opc_status opc_check_read_line(void *context, char *line, int64_t number)
{
    opc_check_reader *reader = context;
    if (reader->torn)
        return opc_fail("the line before, %" PRId64 ", is damaged: it is not JSON", reader->torn);
    json_t *object = json_loads(line, 0, NULL);
    if (!object) {
        reader->torn = number;
        return OPC_OK;
    }
    opc_check check;
    opc_status status = opc_check_from_json(object, &check);
    if (status == OPC_OK)
        status = reader->visit(reader->context, &check);
    json_decref(object);
    return status;
}
