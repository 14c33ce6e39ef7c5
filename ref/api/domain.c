/* The public functions that draw and shrink. A caller's tests run in the caller's float mode. */
#include "ref/search/domain.h"

#include <stdlib.h>

typedef struct {
    opc_case_test test;
    void *context;
    fenv_t *floats; /* the caller's, which its test may change */
} callback;

static int call_back(void *context, const opc_case *c)
{
    const callback *call = context;
    opc_restore_floats(call->floats);
    int answer = call->test ? call->test(call->context, c) : 1;
    *call->floats = opc_reset_floats();
    return answer;
}

static opc_domain with_callback(const opc_domain *domain, callback *accepts, fenv_t *floats)
{
    *accepts = (callback){domain->accepts, domain->context, floats};
    opc_domain copy = *domain;
    copy.accepts = domain->accepts ? call_back : NULL;
    copy.context = accepts;
    return copy;
}

opc_status opc_domain_new(const char *example, const char *vary, opc_case_test accepts,
                          void *context, opc_domain **out)
{
    OPC_DEFAULT_FLOATS;
    if (!example || !out)
        return opc_fail("opc_domain_new: an argument is NULL");
    opc_domain *domain = malloc(sizeof *domain);
    opc_status status = domain ? opc_domain_read(example, vary, domain) : opc_no_memory();
    if (status == OPC_OK) {
        domain->accepts = accepts;
        domain->context = context;
    } else {
        free(domain);
    }
    *out = status == OPC_OK ? domain : NULL;
    return status;
}

void opc_domain_free(opc_domain *domain)
{
    free(domain);
}

opc_status opc_domain_holds(const opc_domain *domain, const opc_case *c)
{
    OPC_DEFAULT_FLOATS;
    if (!domain || !c)
        return opc_fail("opc_domain_holds: an argument is NULL");
    OPC_TRY(opc_domain_compare(domain, c));
    if (call_back(&(callback){domain->accepts, domain->context, &callers_floats_}, c) <= 0)
        return opc_fail("the constraints do not accept it");
    return OPC_OK;
}

opc_status opc_domain_draw(const opc_domain *domain, int count, uint64_t seed, opc_case_test visit,
                           void *context)
{
    OPC_DEFAULT_FLOATS;
    if (!domain || !visit)
        return opc_fail("opc_domain_draw: an argument is NULL");
    if (count < 0)
        return opc_fail("opc_domain_draw: the count is %d", count);
    callback accepts, visitor = {visit, context, &callers_floats_};
    opc_domain guarded = with_callback(domain, &accepts, &callers_floats_);
    return opc_draw_around(&guarded, count, seed, call_back, &visitor);
}

opc_status opc_domain_shrink(const opc_domain *domain, const opc_case *c, opc_case_test fails,
                             void *context, opc_case **out)
{
    OPC_DEFAULT_FLOATS;
    if (!domain || !c || !fails || !out)
        return opc_fail("opc_domain_shrink: an argument is NULL");
    if (!(*out = malloc(sizeof **out)))
        return opc_no_memory();
    **out = *c;
    callback accepts, test = {fails, context, &callers_floats_};
    opc_domain guarded = with_callback(domain, &accepts, &callers_floats_);
    opc_shrink_within(&guarded, *out, call_back, &test);
    return OPC_OK;
}
