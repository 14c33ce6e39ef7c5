/* Made-up runs: real cases and variants, with the verdicts that a test chooses. */
#ifndef OPC_REPORT_FIXTURE_H
#define OPC_REPORT_FIXTURE_H

#include "conformance/cases/level.h"
#include "conformance/report/recorder.h"
#include "ref/tests/support.h"

/* A checked fixture: the test runs in an empty folder, with its standard output in a file. */
void enter_scratch(void);
void leave_scratch(void);

/* A whole `full` run of one driver, named "gpu", and one host tier. */
opc_run_info made_up_run(void);

opc_recorder *open_recorder(const opc_run_info *run, opc_recorder_options options);

/* Records variant `direct` of the convert case with this seed. */
void record(opc_recorder *recorder, int seed, const char *device, opc_outcome status);
const char *id_of(int seed);

/* Valid until the next call. "stdout" is what has been printed. */
const char *contents(const char *path);
void write_text(const char *path, const char *mode, const char *format, ...) OPC_PRINTF(3, 4);
int occurrences(const char *text, const char *part);

#define ck_assert_holds(path, part)                                                      \
    ck_assert_msg(strstr(contents(path), part), "%s lacks \"%s\":\n%.3000s", path, part, \
                  contents(path))

#endif
