/* Splits failures into groups, each with a rule that sets it apart from the checks that passed. */
#ifndef OPC_GROUPING_H
#define OPC_GROUPING_H

#include "conformance/report/evidence.h"

typedef struct {
    const opc_site *site;
    const opc_failed *row;
    int group;
} opc_suspect;

typedef struct {
    opc_features rule;   /* what sets its failures apart */
    opc_features common; /* all that they share */
    int64_t failures;
    int64_t least_terms;
    bool long_sums; /* the length of their sums explains them */
    bool mostly;    /* the rule holds for most of its failures, and not for all */
} opc_group;

/* The last takes whatever the others leave. */
#define OPC_MAX_GROUPS 24

/*
 * Takes all failures of one device and symptom, either of generated kernels or of the others. Sets
 * each one's group, and counts the groups.
 */
int opc_group_failures(const opc_evidence *evidence, opc_suspect *suspects, int count,
                       opc_group groups[OPC_MAX_GROUPS]);

#endif
