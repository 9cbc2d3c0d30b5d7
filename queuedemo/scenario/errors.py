"""The errors that a scenario's code can raise and catch."""

from dataclasses import dataclass


class OpError(Exception):
    """The base of TensorFlow's errors."""


class CancelledError(OpError): ...


class DeadlineExceededError(OpError): ...


class FailedPreconditionError(OpError): ...


class InvalidArgumentError(OpError): ...


class OutOfRangeError(OpError): ...


_PYTHONS: list[type[Exception]] = [Exception, ArithmeticError, AssertionError, AttributeError]
_PYTHONS += [IndexError, KeyError, LookupError, NameError, OSError, OverflowError, RuntimeError]
_PYTHONS += [TypeError, ValueError, ZeroDivisionError]
_TENSORFLOWS: list[type[Exception]] = [OpError, *OpError.__subclasses__()]
ERROR_TYPES = {kind.__name__: kind for kind in _TENSORFLOWS + _PYTHONS}

# What local code can raise, through Python or numpy, and so kill its own thread with.
CODE_ERRORS = (
    ArithmeticError,
    AttributeError,
    LookupError,
    NameError,
    OpError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, slots=True, repr=False)
class Error:
    """An error as a value. `thread` and `pc` say where it was first raised."""

    kind: type[Exception]
    message: str
    thread: int = -1
    pc: int = -1

    @property
    def name(self) -> str:
        return self.kind.__name__

    def __repr__(self) -> str:
        return f"{self.name}({self.message!r})" if self.message else f"{self.name}()"

    def __str__(self) -> str:
        return self.message


def as_error(raised: Exception) -> Error:
    # numpy has private subclasses of Python's errors; a student should see the public name.
    kind = next(kind for kind in type(raised).__mro__ if kind in ERROR_TYPES.values())
    return Error(kind, str(raised))
