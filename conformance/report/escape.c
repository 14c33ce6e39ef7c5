#include "conformance/report/escape.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define LONGEST_LINE 400

static void put_ascii(FILE *out, opc_medium medium, char c)
{
    if (medium == OPC_FOR_MARKUP && strchr("<>&\"'", c))
        fprintf(out, "&#%d;", c);
    else if ((medium == OPC_FOR_TAP && strchr("#\\", c)) ||
             (medium == OPC_FOR_BASH && strchr("'\\", c)))
        fprintf(out, "\\%c", c);
    else
        fputc(c, out);
}

/* The bytes of the printable UTF-8 character that `text` starts with, or 0. */
static size_t printable_bytes(const char *text, size_t length)
{
    static _Thread_local locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    wchar_t wide;
    size_t bytes = mbrtowc(&wide, text, length, &(mbstate_t){0});
    bool printable = bytes <= length && iswprint((wint_t)wide);
    uselocale(before);
    return printable ? bytes : 0;
}

static void put_bytes(FILE *out, opc_medium medium, const char *text, size_t length, bool lines)
{
    for (size_t i = 0, bytes; i < length; i += bytes ? bytes : 1) {
        bytes = printable_bytes(text + i, length - i);
        if (bytes > 1)
            fwrite(text + i, 1, bytes, out);
        else if (bytes || (lines && (text[i] == '\t' || text[i] == '\n')))
            put_ascii(out, medium, text[i]);
        else
            fprintf(out, "\\x%02x", (unsigned char)text[i]);
    }
}

void opc_put(FILE *out, opc_medium medium, const char *text)
{
    put_bytes(out, medium, text, strlen(text), false);
}

void opc_put_block(FILE *out, opc_medium medium, const char *text)
{
    put_bytes(out, medium, text, strlen(text), true);
}

void opc_putf(FILE *out, opc_medium medium, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) >= 0) {
        opc_put(out, medium, text);
        free(text);
    }
    va_end(args);
}

void opc_put_lines(FILE *out, opc_medium medium, const char *prefix, const char *text, int most)
{
    int64_t lines = 0;
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (lines++ < most) {
            size_t shown = length - (length && text[length - 1] == '\r');
            fputs(prefix, out);
            put_bytes(out, medium, text, shown < LONGEST_LINE ? shown : LONGEST_LINE, true);
            fputs(shown > LONGEST_LINE ? "...\n" : "\n", out);
        }
        text += length + (text[length] == '\n');
    }
    if (lines > most)
        fprintf(out, "%s(%" PRId64 " more line%s)\n", prefix, lines - most,
                opc_plural(lines - most));
}

void opc_unescape(char *text)
{
    for (; (text = strstr(text, "\\x")); text++) {
        if (isxdigit((unsigned char)text[2]) && isxdigit((unsigned char)text[3])) {
            *text = (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
            memmove(text + 1, text + 4, strlen(text + 4) + 1);
        }
    }
}

static bool is_printable(const char *text)
{
    for (size_t bytes; *text; text += bytes)
        if (!(bytes = printable_bytes(text, strnlen(text, MB_LEN_MAX))))
            return false;
    return true;
}

void opc_put_word(FILE *out, const char *word)
{
    static const char bare[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                               "0123456789_-+=.,/:@%";
    if (*word && !word[strspn(word, bare)]) {
        fputs(word, out);
        return;
    }
    if (is_printable(word)) {
        fputc('\'', out);
        for (; *word; word++)
            fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    } else {
        fputs("$'", out);
        opc_put(out, OPC_FOR_BASH, word);
    }
    fputc('\'', out);
}

json_t *opc_json_text(const char *text)
{
    json_t *string = json_string(text);
    char *clean;
    size_t length;
    FILE *out;
    if (string || !text || !(out = open_memstream(&clean, &length)))
        return string;
    opc_put_block(out, OPC_FOR_TERMINAL, text);
    fclose(out);
    string = json_string(clean);
    free(clean);
    return string;
}

opc_number_string opc_grouped(int64_t number)
{
    char digits[24];
    opc_number_string grouped = {0};
    int count = snprintf(digits, sizeof digits, "%" PRId64, number);
    for (int i = 0, at = 0; i < count; i++) {
        if (i > (number < 0) && (count - i) % 3 == 0)
            grouped.text[at++] = ',';
        grouped.text[at++] = digits[i];
    }
    return grouped;
}
