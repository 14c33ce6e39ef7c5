"""One pytest item for each case: pytest with_pytest.py"""

# mypy: allow-untyped-decorators
from typing import Any

import numpy as np
import opcert


@opcert.cases("convert src=4x100 type=f16 post=abs", cases=20)
def test_abs(case: opcert.Case, src: Any) -> None:
    case.check(np.abs(src, out=case.output()))
