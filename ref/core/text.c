#include "ref/core/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

opc_text opc_text_over(char *buffer, size_t size)
{
    buffer[0] = '\0';
    return (opc_text){buffer, size, 0};
}

void opc_text_add(opc_text *text, const char *format, ...)
{
    size_t room = text->size - text->length;
    va_list args;
    va_start(args, format);
    int wanted = vsnprintf(text->data + text->length, room, format, args);
    va_end(args);
    if (wanted > 0)
        text->length += (size_t)wanted < room ? (size_t)wanted : room - 1;
}

void opc_text_put(opc_text *text, const char *string, size_t length)
{
    size_t room = text->size - text->length - 1, taken = length < room ? length : room;
    memcpy(text->data + text->length, string, taken);
    text->data[text->length += taken] = '\0';
}

static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t before)
{
    freelocale(uselocale(before));
}

void opc_text_add_real(opc_text *text, float value)
{
    char digits[32];
    locale_t before = enter_c_locale();
    for (int precision = 1; precision <= 9; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtof(digits, NULL) == value)
            break;
    }
    if (strstr(digits, "e+") && fabsf(value) < 1e9f)
        snprintf(digits, sizeof digits, "%.0f", value);
    leave_c_locale(before);
    opc_text_add(text, "%s", digits);
}

bool opc_parse_int(const char *string, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(string, &end, 10);
    return end != string && !*end && !errno;
}

bool opc_parse_real(const char *string, float *value)
{
    char *end;
    locale_t before = enter_c_locale();
    *value = strtof(string, &end);
    leave_c_locale(before);
    return end != string && !*end && isfinite(*value);
}

double opc_parse_double(const char *string)
{
    locale_t before = enter_c_locale();
    double value = strtod(string, NULL);
    leave_c_locale(before);
    return value;
}

void opc_sha256_hex(const void *data, size_t bytes, char *hex, int digits)
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char all[2 * SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, bytes, data);
    sha256_digest(&hash, sizeof digest, digest);
    base16_encode_update(all, sizeof digest, digest);
    memcpy(hex, all, (size_t)digits);
    hex[digits] = '\0';
}
