"""opcert.cases: a pytest item for each case."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._case import Case
from ._check import Failure
from ._errors import Error, Mismatch
from ._search import Example, Function, Options, Search, attempt, kind_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def cases(example: Example, **options: Unpack[Options]) -> Callable[[Function], Function]:
    """Gives pytest one item for each case that check() would run, with the same options.

    The test takes `case`, and any inputs and fixtures by name. It calls `case.check(output)`, or
    returns the output. The first failure of each kind is shrunk.
    """
    import pytest

    search = Search(example, **options)
    drawn = [case._fresh() for case in search.cases]
    input_names = {name for case in drawn for name in list(case._fresh().tensors)[:-1]}

    def decorate(test: Function) -> Function:
        signature, shrunk = inspect.signature(test), set()
        if "case" not in signature.parameters:
            raise Error(f"{test.__name__} needs a parameter named case")
        parameters = signature.parameters.values()
        takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
        wanted = input_names if takes_all else input_names & set(signature.parameters)

        @functools.wraps(test)
        def item(*self: Any, case: Case, **fixtures: Any) -> None:
            __tracebackhide__ = True

            def call(case: Case) -> Any:
                __tracebackhide__ = True
                inputs = {name: case.inputs[name] for name in wanted if name in case.tensors}
                try:
                    output = test(*self, case=case, **inputs, **fixtures)
                except pytest.skip.Exception as skip:
                    raise NotImplementedError(skip.msg) from None
                if output is None and case._passed is None and not case.tensors["dst"]._handed_out:
                    raise _Unjudged
                return output

            try:
                return attempt(call, case._fresh())
            except _Unjudged:
                return warnings.warn(
                    f"{test.__name__} gave opcert no output to judge", stacklevel=1
                )
            except NotImplementedError as reason:
                pytest.skip(str(reason))
            except Mismatch as mismatch:
                fault = Mismatch(str(mismatch))
            failure = Failure(search, call, "function", case, fault)
            is_new = kind_of(fault.cause) not in shrunk
            shrunk.add(kind_of(fault.cause))
            pytest.fail(str(failure) if is_new else failure._text(case, fault), pytrace=False)

        kept = [p for p in parameters if p.name not in wanted]
        item.__signature__ = signature.replace(parameters=kept)  # type: ignore[attr-defined]
        marked: Function = pytest.mark.parametrize("case", drawn, ids=lambda c: c._fresh().id)(item)
        return marked

    return decorate


class _Unjudged(Exception):
    """The test neither checked, returned nor took an output."""
