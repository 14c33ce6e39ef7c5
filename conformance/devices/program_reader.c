#include <stdio.h>

#include "conformance/devices/program.h"
#include "datasets/golden.h"

void opc_program_reader_start(opc_program_reader *reader)
{
    *reader = (opc_program_reader){.greeting = json_pack("{s[]s[]}", "example", "case")};
}

void opc_program_reader_expect(opc_program_reader *reader, uint8_t *block, size_t bytes,
                               opc_run_error *error)
{
    reader->state = OPC_IN_ANSWER;
    reader->block = block;
    reader->bytes = bytes;
    reader->filled = 0;
    reader->error = error;
}

/* What follows the line's first word and its blanks, or NULL if it starts with another word. */
static const char *after(const char *line, const char *word)
{
    size_t length = strcspn(line, " \t");
    if (length != strlen(word) || strncasecmp(line, word, length) != 0)
        return NULL;
    return line + length + strspn(line + length, " \t");
}

/* A library may print as it loads, before the program can stop it. */
static opc_status take_banner(opc_program_reader *reader, const char *line)
{
    const char *rest = after(line, "opcert");
    int64_t version;
    if (!rest || !opc_parse_int(rest, &version)) {
        fprintf(stderr, "%s\n", line);
        return OPC_OK;
    }
    reader->state = OPC_IN_GREETING;
    return version == OPC_PROTOCOL
               ? OPC_OK
               : opc_fail("it speaks version %s of the protocol, and this opcert speaks %d", rest,
                          OPC_PROTOCOL);
}

static opc_status refuse_encoding(void)
{
    return opc_fail("its greeting is not UTF-8");
}

static opc_status take_case(json_t *list, const char *line)
{
    opc_case c;
    if (opc_case_read(line, &c) != OPC_OK)
        return opc_fail("its greeting has '%.200s': %s", line, opc_error());
    return json_array_append_new(list, json_string(line)) ? refuse_encoding() : OPC_OK;
}

static opc_status take_profile(json_t *greeting, const char *name)
{
    for (const char *const *known = opc_profile_names; *known; known++)
        if (!strcasecmp(*known, name)) {
            json_object_set_new(greeting, "profile", json_string(*known));
            return OPC_OK;
        }
    return opc_fail("its greeting names the unknown profile '%.40s'", name);
}

static opc_status take_greeting(opc_program_reader *reader, const char *line)
{
    const char *rest;
    if ((rest = after(line, "example")))
        return take_case(json_object_get(reader->greeting, "example"), rest);
    if ((rest = after(line, "case")))
        return take_case(json_object_get(reader->greeting, "case"), rest);
    if ((rest = after(line, "profile")))
        return take_profile(reader->greeting, rest);
    if ((rest = after(line, "name")) && *rest && strlen(rest) <= 100)
        return json_object_set_new(reader->greeting, "name", json_string(rest)) ? refuse_encoding()
                                                                                : OPC_OK;
    if (after(line, "ready"))
        reader->state = OPC_AT_REST;
    else if (*line)
        return opc_fail("its greeting has '%.200s' where a name of up to 100 bytes, a profile, an "
                        "example, a case or 'ready' should be",
                        line);
    return OPC_OK;
}

/* A reason's first few words, up to a colon, are its cause. */
static opc_status take_reason(opc_program_reader *reader, opc_run_status answer, const char *reason)
{
    opc_run_error *error = reader->error;
    size_t length = strcspn(reason, ":");
    if (length && reason[length] && length < sizeof error->cause)
        snprintf(error->cause, sizeof error->cause, "%.*s", (int)length, reason);
    else
        snprintf(error->cause, sizeof error->cause, "the program says so");
    snprintf(error->reason, sizeof error->reason, "%s",
             *reason ? reason : "the program gave no reason");
    reader->answer = answer;
    reader->state = OPC_AT_REST;
    return OPC_OK;
}

static opc_status take_answer(opc_program_reader *reader, const char *line)
{
    const char *rest;
    int64_t bytes;
    if ((rest = after(line, "skip")))
        return take_reason(reader, OPC_DECLINED, rest);
    if ((rest = after(line, "fail")))
        return take_reason(reader, OPC_REJECTED, rest);
    if ((rest = after(line, "error")))
        return take_reason(reader, OPC_FAILED, rest);
    if (!(rest = after(line, "done")) || !opc_parse_int(rest, &bytes) ||
        bytes != (int64_t)reader->bytes)
        return opc_fail(
            "it sent '%.200s' where 'done %zu', skip, fail or error should be; anything "
            "else must go to standard error",
            line, reader->bytes);
    reader->answer = OPC_RAN;
    reader->state = OPC_IN_BLOCK;
    return OPC_OK;
}

static opc_status take_line(opc_program_reader *reader)
{
    char *line = reader->line;
    while (reader->length && strchr(" \t\r", line[reader->length - 1]))
        reader->length--;
    line[reader->length] = '\0';
    reader->length = 0;
    if (reader->state == OPC_IN_BANNER)
        return take_banner(reader, line + (strncmp(line, "\xef\xbb\xbf", 3) ? 0 : 3));
    return reader->state == OPC_IN_GREETING ? take_greeting(reader, line)
                                            : take_answer(reader, line);
}

static opc_status take_character(opc_program_reader *reader, char character)
{
    reader->total++;
    if (reader->state == OPC_IN_BANNER && reader->total > OPC_PROGRAM_BANNER)
        return opc_fail("it sent %d bytes without the line 'opcert %d'", OPC_PROGRAM_BANNER,
                        OPC_PROTOCOL);
    if (reader->state == OPC_IN_GREETING && reader->total > OPC_PROGRAM_GREETING)
        return opc_fail("its greeting is past the limit of %d bytes", OPC_PROGRAM_GREETING);
    if (character == '\n')
        return take_line(reader);
    if (!character)
        return opc_fail("it sent a zero byte where a line of text should be");
    if (reader->length == OPC_PROGRAM_LINE)
        return opc_fail("it sent a line that is past the limit of %d bytes", OPC_PROGRAM_LINE);
    reader->line[reader->length++] = character;
    return OPC_OK;
}

opc_status opc_program_reader_take(opc_program_reader *reader, const char *data, size_t bytes)
{
    for (size_t used; bytes; data += used, bytes -= used) {
        used = 1;
        if (reader->state == OPC_AT_REST)
            return opc_fail("it sent more than it was asked for, starting with '%.*s'",
                            (int)opc_min((int64_t)bytes, 40), data);
        if (reader->state != OPC_IN_BLOCK) {
            OPC_TRY(take_character(reader, *data));
            continue;
        }
        used = (size_t)opc_min((int64_t)bytes, (int64_t)(reader->bytes - reader->filled));
        memcpy(reader->block + reader->filled, data, used);
        reader->filled += used;
        if (reader->filled == reader->bytes)
            reader->state = OPC_AT_REST;
    }
    return OPC_OK;
}
