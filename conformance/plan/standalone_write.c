#include <inttypes.h>
#include <stdlib.h>

#include "conformance/plan/guards.h"
#include "conformance/plan/standalone.h"

#define LINE_WIDTH 100

typedef struct {
    FILE *out;
    int column;
} writer;

static void begin_line(writer *w, const char *heading)
{
    fputs(w->column ? "\n" : "", w->out);
    w->column = fprintf(w->out, "//> %s", heading);
}

static void put_word(writer *w, const char *word)
{
    if (w->column + 1 + strlen(word) > LINE_WIDTH)
        begin_line(w, "   ");
    w->column += fprintf(w->out, " %s", word);
}

static void add_element(opc_text *text, const opc_buffer *buffer, uint32_t bits)
{
    double value = opc_decode(buffer->type, bits);
    if (bits == opc_standalone_blank(buffer))
        opc_text_add(text, "_");
    else if (opc_is_integer(buffer->type))
        opc_text_add(text, "%" PRId64, (int64_t)value);
    else if (isnormal((float)value) || !bits)
        opc_text_add_real(text, (float)value);
    else
        opc_text_add(text, "%#" PRIx32, bits);
}

static void put_elements(writer *w, const opc_buffer *buffer, const void *data)
{
    for (int64_t i = 0, end = 0; i < buffer->elements; i = end) {
        uint32_t bits = opc_load_bits(buffer->type, data, i);
        while (end < buffer->elements && opc_load_bits(buffer->type, data, end) == bits)
            end++;
        char word[64];
        opc_text text = opc_text_over(word, sizeof word);
        add_element(&text, buffer, bits);
        if (end - i > 2)
            opc_text_add(&text, "*%" PRId64, end - i);
        else
            end = i + 1;
        put_word(w, word);
    }
}

static bool is_passed(const opc_plan *plan, int buffer)
{
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
        for (int i = 0; i < l->argument_count; i++)
            if (l->argument[i].kind < OPC_ARG_LOCAL && l->argument[i].buffer == buffer)
                return true;
    return false;
}

static opc_status put_buffer(writer *w, const opc_plan *plan, const opc_buffer *buffer,
                             const opc_inputs *inputs, const opc_result *result)
{
    static const char *const headings[] = {"input:", "output:", "scratch:"};
    uint8_t *data = opc_alloc(opc_buffer_bytes(buffer));
    if (!data)
        return opc_no_memory();
    opc_status status = opc_buffer_initial(plan, buffer, 0, inputs, result, data);
    begin_line(w, headings[buffer->access]);
    put_word(w, buffer->access == OPC_WRITTEN ? "dst" : buffer->name);
    put_word(w, opc_types[buffer->type].name);
    if (status == OPC_OK)
        put_elements(w, buffer, data);
    free(data);
    return status;
}

static void add_argument(opc_text *text, const opc_plan *plan, const opc_argument *a)
{
    const char *kind = opc_argument_words[a->kind], *buffer = plan->buffer[a->buffer].name;
    switch (a->kind) {
    case OPC_ARG_SUB_BUFFER: opc_text_add(text, "%s", buffer); break;
    case OPC_ARG_MEMORY: opc_text_add(text, "%s.%s", buffer, kind); break;
    case OPC_ARG_START: opc_text_add(text, "%s.%s=%zu", buffer, kind, a->bytes); break;
    case OPC_ARG_IMAGE_BUFFER: opc_text_add(text, "%s.%s=%zu", buffer, kind, a->channels); break;
    case OPC_ARG_IMAGE_2D:
        opc_text_add(text, "%s.%s=%zux%zu", buffer, kind, a->channels, a->width);
        break;
    case OPC_ARG_LOCAL: opc_text_add(text, "%s=%zu", kind, a->bytes); break;
    case OPC_ARG_VALUE:
        if (a->bytes == sizeof(int32_t)) {
            opc_text_add(text, "int=%" PRId32, (int32_t)opc_load_bits(OPC_S32, a->value, 0));
            break;
        }
        opc_text_add(text, "%s=", kind);
        for (size_t i = 0; i < a->bytes; i++)
            opc_text_add(text, "%02x", a->value[i]);
    }
}

static void put_launch(writer *w, const opc_plan *plan, const opc_launch *l)
{
    static const char *const names[] = {"global=", "local=", "offset="};
    const size_t *ranges[] = {l->global, l->local, l->offset};
    char word[160];
    begin_line(w, "launch:");
    put_word(w, l->kernel);
    for (int i = 0; i < OPC_COUNT(ranges); i++) {
        opc_text text = opc_text_over(word, sizeof word);
        for (int d = 0; d < l->dimensions; d++)
            opc_text_add(&text, "%s%zu", d ? "x" : names[i], ranges[i][d]);
        if (ranges[i][0] || ranges[i][1] || ranges[i][2])
            put_word(w, word);
    }
    for (int i = 0; i < l->argument_count; i++) {
        opc_text text = opc_text_over(word, sizeof word);
        add_argument(&text, plan, &l->argument[i]);
        put_word(w, word);
    }
}

static void put_host(writer *w, const opc_plan *plan)
{
    const bool does[OPC_COUNT(opc_host_words)] = {
        [OPC_HOST_BINARY] = plan->program->form == OPC_FROM_BINARY,
        [OPC_HOST_SPIRV] = plan->program->form == OPC_FROM_SPIRV,
        [OPC_HOST_MAPS] = plan->transfer == OPC_MAPPED,
        [OPC_HOST_OWNS] = plan->transfer == OPC_HOST_MEMORY,
        [OPC_HOST_UNORDERED] = plan->out_of_order};
    for (int i = 0, count = 0; i < OPC_COUNT(does); i++) {
        if (does[i] && !count++)
            begin_line(w, "host:");
        if (does[i])
            put_word(w, opc_host_words[i]);
    }
}

opc_status opc_write_standalone(FILE *out, const opc_plan *plan, const opc_inputs *inputs,
                                const opc_result *result, const void *answer)
{
    writer w = {out, 0};
    const opc_program *program = plan->program;
    char word[128];
    int length;
    for (const char *at = program->options; sscanf(at, "%127s%n", word, &length) == 1;
         at += length) {
        if (at == program->options)
            begin_line(&w, "options:");
        put_word(&w, word);
    }
    put_host(&w, plan);
    for (int i = 0; i < plan->buffer_count; i++)
        if (i == OPC_BUFFER_DST || is_passed(plan, i))
            OPC_TRY(put_buffer(&w, plan, &plan->buffer[i], inputs, result));
    for (int i = 0; i < plan->launch_count; i++)
        put_launch(&w, plan, &plan->launch[i]);
    begin_line(&w, "expect:");
    put_elements(&w, &plan->buffer[OPC_BUFFER_DST], answer);
    fprintf(out, "\n%s", program->source);
    return OPC_OK;
}
