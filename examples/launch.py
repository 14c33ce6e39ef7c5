"""Has opcert run an OpenCL kernel on every installed driver. Usage: launch.py [CASES]"""

import sys
from typing import Any

import opcert

SOURCE = """
kernel void linear(global const float *src, global const float *weights, global float *dst,
                   int n, int k)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (column >= n)
        return;
    float4 sum = 0;
    for (int i = 0; i < k / 4; i++)
        sum += vload4(i, src + row * k) * vload4(i, weights + column * k);
    dst[row * n + column] = sum.x + sum.y + sum.z + sum.w;
}
"""


def linear(case: opcert.Case, src: Any, weights: Any) -> opcert.Launch:
    m, (n, k) = len(src), weights.shape
    args = [src, weights, case.output(), n, k]
    return opcert.Launch(SOURCE, "linear", args, ((n + 15) // 16 * 16, m), (16, 1))


report = opcert.check(
    linear,
    "matmul src=4x64 weights=8x64 transpose=weights",
    accepts=lambda case: case.params["src"][-1] % 4 == 0,
    cases=int(sys.argv[1]) if sys.argv[1:] else 200,
)
sys.exit(not report.ok)
