/* A domain: the cases that are like an example, and that a user's constraints accept. */
#ifndef OPC_DOMAIN_H
#define OPC_DOMAIN_H

#include "ref/search/sizes.h"

/* Holds no allocation. */
struct opc_domain {
    opc_case example;
    const opc_key *keys[OPC_MAX_KEYS];
    int key_count;
    uint64_t varied; /* a bit for each of `keys` that the user named */
    bool nan_given;  /* by the example's line */
    opc_sizes sizes;
    opc_case_test accepts; /* or NULL */
    void *context;
};

/* `vary` is NULL, or names of keys with commas between them. There are no constraints yet. */
opc_status opc_domain_read(const char *example, const char *vary, opc_domain *domain);

/* Refuses a case that is not like the example, and says how. It does not ask `accepts`. */
opc_status opc_domain_compare(const opc_domain *domain, const opc_case *c);

/*
 * Visits `count` cases, the example first if it is accepted, and after each its twins. With a count
 * of 0 it visits only the example and its twins. A callback that gives a negative number ends it.
 */
opc_status opc_draw_around(const opc_domain *domain, int count, uint64_t seed, opc_case_test visit,
                           void *context);

/* Leaves in `c` the smallest case of the domain that was found to fail. */
void opc_shrink_within(const opc_domain *domain, opc_case *c, opc_case_test fails, void *context);

/* Gives each key that the example leaves to follow a varied one, as pad_end does, that value. */
void opc_domain_follow(const opc_domain *domain, opc_case *c);

/*
 * A key that the example gives, such as dims=8, turns into "auto" at a size where that means the
 * same. This gives it its value back, so that it does not follow the next size.
 */
void opc_domain_keep_derived(const opc_domain *domain, opc_case *c);

#endif
