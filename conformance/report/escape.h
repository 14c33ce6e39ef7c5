/* Keeps text from users and drivers text, wherever it is written. */
#ifndef OPC_ESCAPE_H
#define OPC_ESCAPE_H

#include <jansson.h>
#include <stdio.h>

#include "ref/core/text.h"

typedef enum {
    OPC_FOR_TERMINAL,
    OPC_FOR_MARKUP, /* XML and HTML, in content or in a quoted attribute */
    OPC_FOR_TAP,    /* a test point's description */
    OPC_FOR_BASH,   /* between $' and ' */
} opc_medium;

/* One line: control characters, newlines among them, and bytes that are not UTF-8 become \xNN. */
void opc_put(FILE *out, opc_medium medium, const char *text);
void opc_putf(FILE *out, opc_medium medium, const char *format, ...) OPC_PRINTF(3, 4);

/* The same, but newlines and tabs stay. */
void opc_put_block(FILE *out, opc_medium medium, const char *text);

/* The first `most` lines, each after `prefix` and each cut to a length that can be read. */
void opc_put_lines(FILE *out, opc_medium medium, const char *prefix, const char *text, int most);

/* Undoes the \xNN that those write. */
void opc_unescape(char *text);

/* One word of a shell command, quoted if it needs to be. */
void opc_put_word(FILE *out, const char *word);

/* A JSON string for any bytes; NULL for NULL. */
json_t *opc_json_text(const char *text);

/* For printing: opc_grouped(1200).text is "1,200", and lives to the end of the statement. */
typedef struct {
    char text[32];
} opc_number_string;

opc_number_string opc_grouped(int64_t number);

static inline const char *opc_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
