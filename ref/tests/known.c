#include "ref/tests/known.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ref/tests/support.h"

static void *tensor_from(const opc_tensor *tensor, const json_t *values)
{
    int64_t count = opc_elements(&tensor->shape), given = (int64_t)json_array_size(values);
    ck_assert_msg(given == 1 || given == count, "%s has the wrong length", tensor->name);
    void *data = opc_guarded_alloc(opc_bytes(tensor));
    for (int64_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(values, given == 1 ? 0 : (size_t)i);
        opc_store(tensor->type, data, i,
                  json_is_string(value) ? strtod(json_string_value(value), NULL)
                                        : json_number_value(value));
    }
    return data;
}

void opc_known_answer_load(int index, opc_known_answer *known)
{
    json_error_t error;
    json_t *root = json_load_file(opc_test_path("ref/tests/known_answers.json"), 0, &error);
    ck_assert_msg(root, "%s", error.text);
    const json_t *cases = json_object_get(root, "cases");
    ck_assert_uint_eq(json_array_size(cases), OPC_KNOWN_ANSWERS);
    const json_t *entry = json_array_get(cases, (size_t)index);
    const opc_case *c = &known->c;
    opc_test_case(&known->c, "%s", json_string_value(json_object_get(entry, "case")));
    snprintf(known->shows, sizeof known->shows, "%s",
             json_string_value(json_object_get(entry, "shows")));
    known->within = json_number_value(json_object_get(entry, "within"));
    known->inputs = (opc_inputs){0};
    for (int i = 0; i < c->inputs; i++)
        known->inputs.data[i] = tensor_from(
            &c->input[i], json_object_get(json_object_get(entry, "inputs"), c->input[i].name));
    known->expected = tensor_from(&c->dst, json_object_get(entry, "expected"));
    json_decref(root);
}

void opc_known_answer_release(opc_known_answer *known)
{
    opc_guarded_inputs_release(&known->inputs);
    opc_guarded_free(known->expected);
}

void opc_known_answer_check(const opc_known_answer *known, const void *dense, const char *who)
{
    opc_type type = known->c.dst_type;
    for (int64_t i = 0; i < opc_elements(&known->c.dst.shape); i++) {
        double actual = opc_load(type, dense, i), expected = opc_load(type, known->expected, i);
        ck_assert_msg(actual == expected || fabs(actual - expected) <= known->within,
                      "%s: %s: element %d is %.10g, not %.10g (%s)", who, known->c.line, (int)i,
                      actual, expected, known->shows);
    }
}
