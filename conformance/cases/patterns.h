/* The regular expressions of --filter and --exclude: extended, and in any letter case. */
#ifndef OPC_PATTERNS_H
#define OPC_PATTERNS_H

#include <regex.h>

#include "ref/core/base.h"

/* A zeroed one is empty, and matches nothing. */
typedef struct {
    int count;
    regex_t *item;
    char hash[33]; /* of their text, which a regex_t does not keep */
} opc_patterns;

opc_status opc_patterns_add(opc_patterns *patterns, const char *option, const char *pattern);

/* Whether any of them matches a part of the text. */
bool opc_patterns_match(const opc_patterns *patterns, const char *text);

void opc_patterns_release(opc_patterns *patterns);

#endif
