#include "conformance/plan/kernel.h"

#include <stdio.h>

#define BLANKS " \t\r\n"

const opc_limits opc_usual_limits = {
    .gpu = true,
    .version = 30,
    .address_bits = 64,
    .compute_units = 32,
    .memory = UINT64_C(1) << 40,
    .largest_buffer = UINT64_C(1) << 38,
    .local_memory = 48 << 10,
    .alignment = 128,
    .largest_group = 1024,
    .largest_range = {1024, 1024, 64},
    .largest_image = {16384, 16384},
    .largest_image_buffer = 1 << 27,
    .constant_arguments = 8,
    .constant_memory = 64 << 10,
    .capabilities = OPC_HAS_EVERYTHING,
    .half_denormals = true,
    .intel_sub_groups = 8 | 16 | 32,
};

const opc_variant *opc_kernel_variant(const opc_op *op, const char *line)
{
    char name[64] = "";
    sscanf(line, "%63s", name);
    return opc_variant_find(op, name);
}

static opc_status read_parameter(opc_kernel *kernel, char *word)
{
    const opc_parameter *all = kernel->variant->parameters, *row = all;
    const char *name = strsep(&word, "=");
    while (row && row->name && strcasecmp(row->name, name) != 0)
        row++;
    if (!row || !row->name)
        return opc_fail("variant %s has no parameter '%s'", kernel->variant->name, name);
    if (kernel->parameter[row - all])
        return opc_fail("%s is given twice", row->name);
    char buffer[64];
    opc_text values = opc_text_over(buffer, sizeof buffer);
    int64_t given;
    bool is_number = word && opc_parse_int(word, &given);
    for (const int *value = row->values; *value; value++) {
        if (is_number && given == *value) {
            kernel->parameter[row - all] = *value;
            return OPC_OK;
        }
        opc_text_add(&values, values.length ? ", %d" : "%d", *value);
    }
    return opc_fail("%s=%s is not one of %s", row->name, word ? word : "", buffer);
}

opc_status opc_kernel_read(const char *line, const opc_case *c, opc_build build, opc_kernel *kernel)
{
    char words[OPC_MAX_KERNEL_LINE + 1], *rest;
    if (strlen(line) > OPC_MAX_KERNEL_LINE)
        return opc_fail("the kernel line is past the limit of %d bytes", OPC_MAX_KERNEL_LINE);
    memcpy(words, line, strlen(line) + 1);
    *kernel = (opc_kernel){opc_kernel_variant(c->op, words), .build = build};
    const char *name = strtok_r(words, BLANKS, &rest);
    if (!kernel->variant)
        return opc_fail("kernel line: %s has no variant '%s'", c->op->name, name ? name : "");
    opc_text text = opc_text_over(kernel->line, sizeof kernel->line);
    if (kernel->variant->read_line)
        return kernel->variant->read_line(line, c, &text) == OPC_OK
                   ? OPC_OK
                   : opc_fail("kernel line: %s", opc_error());
    for (char *word; (word = strtok_r(NULL, BLANKS, &rest));)
        if (read_parameter(kernel, word) != OPC_OK)
            return opc_fail("kernel line: %s", opc_error());

    opc_text_add(&text, "%s", kernel->variant->name);
    int *value = kernel->parameter;
    for (const opc_parameter *row = kernel->variant->parameters; row && row->name; row++, value++) {
        if (!*value)
            *value = row->choose(c, build);
        opc_text_add(&text, " %s=%d", row->name, *value);
    }
    return OPC_OK;
}
