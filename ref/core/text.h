/* Text built in a buffer of fixed size, and numbers as case lines spell them. */
#ifndef OPC_TEXT_H
#define OPC_TEXT_H

#include <string.h>

#include "ref/core/base.h"

/* What does not fit is cut off. The buffer always ends in NUL. */
typedef struct {
    char *data;
    size_t size;
    size_t length;
} opc_text;

opc_text opc_text_over(char *buffer, size_t size);
void opc_text_add(opc_text *text, const char *format, ...) OPC_PRINTF(2, 3);

/* Without the cost of a format: a level writes the lines of a million drafts. */
void opc_text_put(opc_text *text, const char *string, size_t length);

static inline void opc_text_puts(opc_text *text, const char *string)
{
    opc_text_put(text, string, strlen(string));
}

/* The fewest digits that read back as the same f32, whatever the process's locale. */
void opc_text_add_real(opc_text *text, float value);

/* Both take the whole string or nothing. A real must be finite. */
bool opc_parse_int(const char *string, int64_t *value);
bool opc_parse_real(const char *string, float *value);

/* For a string that opc_parse_real() has taken. */
double opc_parse_double(const char *string);

/* The SHA-256 of `data`, cut to `digits` hex digits (at most 64) and ended with NUL. */
void opc_sha256_hex(const void *data, size_t bytes, char *hex, int digits);

#endif
