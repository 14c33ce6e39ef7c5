class Error(ValueError):
    """A mistake in the use of opcert, such as a bad case line. It is never a kernel's failure."""

    __module__ = "opcert"


class Mismatch(AssertionError):
    """What a kernel did is not a right answer. The text is its cause, a colon, and the details."""

    __module__ = "opcert"

    @property
    def cause(self) -> str:
        return str(self).partition(":")[0]
