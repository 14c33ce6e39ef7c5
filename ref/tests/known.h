/* The cases of known_answers.json, for the tests of anything that computes an op. */
#ifndef OPC_TEST_KNOWN_H
#define OPC_TEST_KNOWN_H

#include "ref/tests/guarded.h"

#define OPC_KNOWN_ANSWERS 37

typedef struct {
    opc_case c;
    opc_inputs inputs; /* guarded */
    void *expected;    /* dense */
    double within;     /* how far off an output may be */
    char shows[128];
} opc_known_answer;

void opc_known_answer_load(int index, opc_known_answer *known);
void opc_known_answer_release(opc_known_answer *known);

/* Fails the test, naming `who`, unless the dense output has the known values. */
void opc_known_answer_check(const opc_known_answer *known, const void *dense, const char *who);

#endif
