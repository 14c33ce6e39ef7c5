#include "conformance/report/console.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "conformance/report/escape.h"
#include "conformance/report/run.h"

#define BAR 24

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A long run's log gets lines less often. */
static double pause_after(const opc_console *console, double elapsed)
{
    return console->terminal ? 0.1 : fmin(fmax(10, elapsed / 10), 300);
}

opc_console opc_console_start(const json_t *run, bool tap, bool gtest)
{
    const char *kind = getenv("TERM");
    opc_console console = {
        .tap = tap,
        .gtest = gtest,
        .terminal = !tap && !gtest && isatty(STDOUT_FILENO) && !(kind && !strcmp(kind, "dumb")),
        .started = now(),
        .planned = opc_int_field(run, "planned"),
        .soak_seconds = 60 * json_number_value(json_object_get(run, "minutes")),
    };
    console.next_progress = console.terminal ? 0 : console.started + pause_after(&console, 0);
    return console;
}

/* Runners of GoogleTest take any "[word] " for a test's status. */
static void round_brackets(char *line)
{
    for (char *at = line, *open = NULL; *at; at++) {
        open = *at == '[' ? at : open;
        if (*at == ']' && strchr(" \t", at[1])) {
            *at = ')';
            if (open)
                *open = '(';
        }
        open = *at == ']' || *at == ')' ? NULL : open;
    }
}

void opc_console_print(opc_console *console, const char *lines)
{
    if (console->bar_shown) {
        fputs("\r\033[K", stdout);
        console->bar_shown = false;
        console->next_progress = 0;
    }
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        char *line = strndup(lines, length);
        if (line && console->gtest)
            round_brackets(line);
        if (line && (length || !console->tap))
            printf("%s%s\n", console->tap ? "# " : "", line);
        free(line);
        lines += length + (lines[length] == '\n');
    }
    fflush(stdout);
}

void opc_console_progress(opc_console *console, const opc_counts *total)
{
    double time = now(), elapsed = time - console->started;
    if (time < console->next_progress)
        return;
    double done = console->planned        ? (double)total->checks / (double)console->planned
                  : console->soak_seconds ? elapsed / console->soak_seconds
                                          : 0;
    done = fmin(done, 1);
    char buffer[200];
    opc_text line = opc_text_over(buffer, sizeof buffer);
    if (console->terminal)
        opc_text_add(&line, "[%-*.*s] ", BAR, (int)(done * BAR), "########################");
    opc_text_add(&line, "%3d%%  %s", (int)(100 * done), opc_grouped(total->checks).text);
    if (console->planned)
        opc_text_add(&line, " of %s", opc_grouped(console->planned).text);
    opc_text_add(&line, " checks, %s failed, %d:%02d", opc_grouped(total->failures).text,
                 (int)elapsed / 60, (int)elapsed % 60);
    if (console->terminal) {
        struct winsize size = {0};
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
        printf("\r%.*s\033[K", size.ws_col ? size.ws_col - 1 : 79, buffer);
        fflush(stdout);
        console->bar_shown = true;
    } else {
        opc_console_print(console, buffer);
    }
    console->next_progress = time + pause_after(console, elapsed);
}
