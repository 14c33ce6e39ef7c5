import argparse
import signal
import sys

from .._errors import Error
from . import lines


def dimension(text: str) -> tuple[str, int]:
    name, _, size = (part.strip() for part in text.rpartition("="))
    if not name or not size.isdecimal() or int(size) >= 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=SIZE, with a size below 2**31")
    return name, int(size)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m opcert.model",
        description="Prints the distinct case lines of a model, for `opcert run --cases FILE`.",
    )
    parser.add_argument("file", metavar="FILE", help="an ONNX or GGUF model")
    parser.add_argument(
        "--dim",
        type=dimension,
        action="append",
        default=[],
        metavar="NAME=SIZE",
        help="a size that an ONNX model leaves open; for GGUF, tokens (1) or context (256)",
    )
    arguments = parser.parse_args()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        text = "\n".join(lines(arguments.file, dict(arguments.dim)))
    except (Error, OSError) as error:
        reason = getattr(error, "strerror", error)
        print(f"opcert.model: {arguments.file}: {reason}", file=sys.stderr)
        return 2
    print(text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
