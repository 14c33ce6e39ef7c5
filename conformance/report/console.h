/* Standard output during a run: lines of news, under which a terminal keeps a progress bar. */
#ifndef OPC_CONSOLE_H
#define OPC_CONSOLE_H

#include <stdio.h>

#include "conformance/report/tally.h"

typedef struct {
    bool tap, gtest, terminal;
    bool bar_shown;
    double started, next_progress; /* seconds */
    int64_t planned;               /* checks */
    double soak_seconds;
} opc_console;

opc_console opc_console_start(const json_t *run, bool tap, bool gtest);

/* Whole lines that are safe on a terminal. In TAP they become diagnostics. */
void opc_console_print(opc_console *console, const char *lines);

/* Cheap enough to call for every check. */
void opc_console_progress(opc_console *console, const opc_counts *total);

#endif
