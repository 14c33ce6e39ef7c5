/* What checks that failed, and a sample of those that passed, had in them. Its size is bounded. */
#ifndef OPC_EVIDENCE_H
#define OPC_EVIDENCE_H

#include "conformance/report/check.h"
#include "conformance/report/wrong_inputs.h"

#define OPC_FEATURES 1280

/* In the order in which they are preferred, when two explain failures equally well. */
typedef enum {
    OPC_FEATURE_TERMS,  /* the sums are at least so long */
    OPC_FEATURE_SITE,   /* the op or the variant */
    OPC_FEATURE_CHOICE, /* a word of a generated kernel's line */
    OPC_FEATURE_KEY,    /* a build or a key's value */
    OPC_FEATURE_POST,
    OPC_FEATURE_FUNCTION, /* that a post-op calls */
    OPC_FEATURE_CLASS,
    OPC_FEATURE_SIZE, /* the output is at least so large */
} opc_feature_kind;

typedef struct {
    uint64_t word[OPC_FEATURES / 64];
} opc_features;

static inline bool opc_has_feature(const opc_features *set, int feature)
{
    return set->word[feature / 64] >> feature % 64 & 1;
}

static inline void opc_toggle_feature(opc_features *set, int feature)
{
    set->word[feature / 64] ^= UINT64_C(1) << feature % 64;
}

typedef struct {
    opc_features features;
    uint64_t key;
} opc_passed;

typedef struct {
    opc_features features;
    int symptom;   /* failures with different ones never share a finding */
    bool asserted; /* the symptom is one assertion of the driver's: all with it have one cause */
    int64_t count; /* once its site is full, a row also stands for later failures like it */
    int64_t known; /* of those, the ones that a baseline expects */
    int rule;      /* as in opc_check */
    uint64_t functions;     /* that its post-ops call */
    opc_input_kinds inputs; /* the first set of its wrong inputs */
    int64_t terms;
    uint64_t key;
    double cost; /* of reducing it */
    char name[96];
    char *check; /* as JSON */
} opc_failed;

/* One variant of one op on one device. */
typedef struct {
    int device;
    uint64_t device_key; /* the same in every run, whatever other devices it has */
    const opc_op *op;
    char *variant;
    /* Its rows are kernels, not checks: a kernel's cases tell of its choices only once. */
    bool is_generated;
    bool is_corpus;     /* each of its kernels shows one fault, and so makes a finding */
    opc_passed *passed; /* each stands for 2^thinning passes */
    int passes, thinning;
    opc_failed *failed;
    int failures;
} opc_site;

/* A zeroed one is empty. */
typedef struct {
    opc_site *site;
    int sites;
    json_t *numbers, *symptoms; /* from names to numbers */
    char feature_name[OPC_FEATURES][64];
    char feature_word[OPC_FEATURES][96]; /* as a condition of a known-fault rule, or "" */
    opc_feature_kind feature_kind[OPC_FEATURES];
} opc_evidence;

/* The site's index, which is `sites` for a new one. Negative if memory has run out. */
int opc_evidence_site(opc_evidence *evidence, int device, const opc_op *op, const char *variant);

opc_status opc_evidence_add(opc_evidence *evidence, int site, const opc_case *c,
                            const opc_check *check, bool known);
void opc_evidence_release(opc_evidence *evidence);

/* How a check failed, in a few words, leaving out what one fault may show in several ways. */
const char *opc_symptom(const opc_check *check);

/* The line of a crash's reason that reports a failed assertion or a panic, or NULL. */
const char *opc_assertion_of(const opc_check *check);

/*
 * The symptom, and the words of any assertion or compiler's error without their numbers and quoted
 * names. Two failures are of one kind if these are equal.
 */
typedef struct {
    char text[512];
} opc_failure_kind;

opc_failure_kind opc_failure_kind_of(const opc_check *check);

#endif
