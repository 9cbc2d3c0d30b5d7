"""The keys of a scenario file. A bad value is noted and replaced, so that reading can go on."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from queuedemo.scenario import limits
from queuedemo.scenario.document import Field, read_document
from queuedemo.scenario.errors import ERROR_TYPES, InvalidArgumentError
from queuedemo.scenario.mistakes import Mistake, noting, suggest
from queuedemo.scenario.model import (
    OUTCOMES,
    QUEUE_CLASSES,
    Challenge,
    Code,
    Expectation,
    QueueSpec,
    RunnerSpec,
    Scenario,
    Shape,
    ThreadSpec,
    VariableSpec,
)
from queuedemo.scenario.tensors import DTYPES, to_scalar

FORMAT = 1
RESERVED_NAMES = {
    *("main", "clock", "coord", "sess", "tf", "thread_index", "error"),
    *("print", "sleep", "random", "start_queue_runners"),
}
_KEYS = (
    *("title", "intro", "takeaway", "queues", "variables", "runners", "threads", "coordinator"),
    *("close_session", "main", "schedule", "expect", "challenge", "format"),
)
_DTYPE_ALIASES = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "int": "int32",
    "str": "string",
}
_NO_CODE = Code("pass", ())

T = TypeVar("T")


class _Section:
    """A mapping with fixed keys."""

    def __init__(self, field: Field, known: Collection[str], needs: Collection[str] = ()) -> None:
        self.mistakes = field.document.mistakes
        self.fields: dict[str, Field] = {}
        with noting(self.mistakes):
            self.fields = field.fields(known, needs)

    def get(self, key: str, read: Callable[[Field], T], default: T) -> T:
        with noting(self.mistakes):
            if key in self.fields:
                return read(self.fields[key])
        return default

    def integer(self, key: str, low: int, high: int, default: int) -> int:
        return self.get(key, lambda field: field.integer(low, high), default)


@contextmanager
def _declaring(field: Field, *names: str) -> Iterator[None]:
    """If there is a mistake in here, code that uses these names cannot be judged."""
    document = field.document
    before = len(document.mistakes)
    yield
    if len(document.mistakes) > before:
        document.unread.update(names)


def read_scenario(
    name: str, file: str, data: bytes, ignored: Collection[str] = ()
) -> tuple[Scenario, list[Mistake]]:
    root = read_document(file, data)
    root.entries()  # nothing more can be said of a file that is not a mapping
    with _declaring(root, "coord"):  # an unknown key may be a misspelt `coordinator`
        top = _Section(root, _KEYS, needs=["main"])
        coordinator = top.get("coordinator", Field.flag, False)
    top.fields = {key: field for key, field in top.fields.items() if key not in ignored}
    top.get("format", _format, None)
    taken: set[str] = set()

    def named(key: str, most: int, read: Callable[[Field], T]) -> tuple[T, ...]:
        if key not in top.fields:
            return ()
        specs = []
        with _declaring(root, *top.fields[key].words()):
            entries: list[tuple[Field, Field]] = top.get(key, lambda f: _entries(f, most), [])
        for name, value in entries:
            with _declaring(root, value.name):
                _check_name(name, taken)
                specs.append(read(value))
        return tuple(specs)

    queues = named("queues", limits.QUEUES, _queue)
    scenario = Scenario(
        name=name,
        main=top.get("main", Field.code, _NO_CODE),
        title=" ".join(top.get("title", Field.as_typed, "").split()),
        intro=top.get("intro", Field.text, "").strip(),
        takeaway=top.get("takeaway", Field.text, "").strip(),
        queues=queues,
        variables=named("variables", limits.VARIABLES, _variable),
        runners=named("runners", limits.THREADS, lambda field: _runner(field, queues)),
        threads=named("threads", limits.THREADS, _thread),
        coordinator=coordinator,
        close_session=top.get("close_session", Field.flag, False),
        schedule=top.get("schedule", Field.lines_as_typed, None),
        expect=top.get("expect", _expect, None),
        challenge=top.get("challenge", _challenge, None),
    )
    return scenario._replace(doubtful=frozenset(root.document.unread)), top.mistakes


def _format(field: Field) -> None:
    if field.number() != FORMAT:
        raise field.mistake(f"this queuedemo reads format {FORMAT}", "Install a newer queuedemo.")


def _entries(section: Field, most: int) -> list[tuple[Field, Field]]:
    if section.is_list:
        cause = f"`{section.name}` must be names with their keys, not a list"
        raise section.mistake(cause, "Take away the `- `, and write `NAME: ...`.")
    entries = section.entries()
    if len(entries) > most:
        raise section.mistake(f"a scenario may have at most {most:,} {section.name}")
    return list(entries.values())


def _check_name(key: Field, taken: set[str]) -> None:
    name = key.as_typed()
    # Python reads names in their NFKC form, so code could never mention any other.
    if len(name) > 40 or not name.isidentifier() or name != unicodedata.normalize("NFKC", name):
        fix = "Use up to 40 letters, digits and `_`, as in Python."
        key.note(f"`{name[:40]}` cannot be a name", fix)
        key.document.unread |= key.words()  # code reads `my-queue` as two names
    elif name in taken or name in RESERVED_NAMES or keyword.iskeyword(name):
        key.note(f"the name `{name}` is taken", "Choose another.")
    taken.add(name)


def _queue(field: Field) -> QueueSpec:
    keys = ("capacity", "kind", "dtype", "shape", "min_after_dequeue")
    section = _Section(field, keys, needs=["capacity"])
    capacity = section.integer("capacity", -limits.CAPACITY, limits.CAPACITY, 1)
    floor = section.integer("min_after_dequeue", -limits.CAPACITY, limits.CAPACITY, 0)
    kind = section.get("kind", _kind, "") if "kind" in section.fields else "fifo"
    dtypes: tuple[str, ...] = ("float32",)
    if "dtype" in section.fields:
        dtypes = section.get("dtype", _dtypes, ())
    if not (kind and dtypes):  # the other keys can be judged only by these two
        return QueueSpec(field.name, capacity)
    shape: Shape = (None,) if kind == "padding" else ()
    usual: tuple[Shape | None, ...] = (shape,) * len(dtypes)
    shapes = section.get("shape", lambda field: _shapes(field, kind, len(dtypes)), usual)
    if kind == "priority":
        dtypes, shapes = ("int64", *dtypes), ((), *shapes)
    if floor and kind != "shuffle":
        cause = "only a shuffle queue has a `min_after_dequeue`"
        section.fields["min_after_dequeue"].note(cause, "Add `kind: shuffle`.")
    return QueueSpec(field.name, capacity, kind, dtypes, shapes, floor)


def _kind(field: Field) -> str:
    word = field.as_typed().strip().removeprefix("tf.").removeprefix("queue.").lower()
    if word.startswith("batch"):
        fix = "Use a fifo queue and dequeue_many(n): `queuedemo run batching` shows how."
        raise field.mistake("TensorFlow never shipped a BatchQueue", fix)
    by_class = {name.lower(): kind for kind, name in QUEUE_CLASSES.items()}
    return field.choice(QUEUE_CLASSES, by_class.get(word, word))


def _dtype(field: Field) -> str:
    word = field.as_typed().strip().removeprefix("tf.").removeprefix("np.")
    return field.choice(DTYPES, _DTYPE_ALIASES.get(word, word))


def _dtypes(field: Field) -> tuple[str, ...]:
    if not 1 <= len(field.items()) <= limits.COMPONENTS:
        cause = f"an element has from 1 to {limits.COMPONENTS} components"
        raise field.mistake(cause, "Give one dtype for each.")
    return tuple(map(_dtype, field.items()))


def _shapes(field: Field, kind: str, count: int) -> tuple[Shape | None, ...]:
    is_several = field.is_list and any(item.is_list or _is_any(item) for item in field.items())
    fields = field.items() if is_several else [field] * count
    if len(fields) != count:
        cause = f"there are {len(fields)} shapes for {count} dtype(s)"
        raise field.mistake(cause, "Give one shape for each dtype, such as [[2], []].")
    return tuple(_shape(item, kind) for item in fields)


def _is_any(field: Field) -> bool:
    return field.as_typed().lower() == "any"


def _shape(field: Field, kind: str) -> Shape | None:
    if _is_any(field):
        if kind in ("padding", "priority"):
            raise field.mistake(f"a {kind} queue needs a shape", "Write [] for single numbers.")
        return None
    if not field.is_list or len(field.items()) > 8:
        fix = "Write [] for single numbers, [3] for vectors of three, or `any`."
        raise field.mistake("a shape is a list of up to 8 sizes", fix)
    shape = tuple(
        None if size.is_null else size.integer(0, limits.VALUE_SIZE) for size in field.items()
    )
    if None in shape and kind != "padding":
        fix = "Give the size, or add `kind: padding`."
        raise field.mistake("All shapes must be fully defined, except in a padding queue", fix)
    return shape


def _variable(field: Field) -> VariableSpec:
    value, dtype, resource = field, None, False
    with noting(field.document.mistakes):
        if field.is_mapping:
            section = _Section(field, ("value", "dtype", "resource"), needs=["value"])
            dtype = section.get("dtype", _dtype, None)
            resource = section.get("resource", Field.flag, False)
            if "value" not in section.fields:
                return VariableSpec(field.name, 0, dtype or "float32", resource)
            value = section.fields["value"]
        number = value.number()
        if dtype is None and isinstance(number, int):
            dtype = "int32" if -(2**31) <= number < 2**31 else "int64"
        dtype = dtype or "float32"
        try:
            return VariableSpec(field.name, to_scalar(number, dtype), dtype, resource)
        except (InvalidArgumentError, OverflowError) as error:
            raise value.mistake(str(error), "A variable holds one number of its dtype.") from None
    return VariableSpec(field.name, 0, "float32")


def _runner(field: Field, queues: tuple[QueueSpec, ...]) -> RunnerSpec:
    keys = ("queue", "enqueue_ops", "threads_per_op", "epochs", "registered")
    section = _Section(field, keys, needs=["queue", "enqueue_ops"])
    names = [queue.name for queue in queues]

    def queue_name(field: Field) -> str:
        if (name := field.as_typed()) in field.document.unread:
            return ""
        if name not in names:
            fix = suggest(name, names) or "Declare it under `queues`."
            raise field.mistake(f"there is no queue `{name[:40]}`", fix)
        return name

    return RunnerSpec(
        name=field.name,
        queue=section.get("queue", queue_name, ""),
        ops=section.get("enqueue_ops", _ops, ()),
        threads_per_op=section.integer("threads_per_op", 1, limits.THREADS, 1),
        epochs=section.integer("epochs", 1, 10**9, 0) or None,
        registered=section.get("registered", Field.flag, True),
    )


def _ops(field: Field) -> tuple[Code, ...]:
    if not field.items():
        raise field.mistake("Must provide queue and enqueue_ops.", "List at least one op.")
    is_bracketed = field.is_list and field.place.text.startswith("[", field.place.column)
    ops = []
    for item in field.items():
        unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", item.as_typed())
        if is_bracketed and unquoted.count("(") > unquoted.count(")"):
            fix = "Close the bracket, or put each op on a line of its own, after `- `."
            raise item.mistake("this op is cut short: inside [...] a comma ends it", fix)
        with noting(field.document.mistakes):
            ops.append(item.code())
    return tuple(ops)


def _thread(field: Field) -> ThreadSpec:
    section = _Section(field, ("code", "count", "daemon"), needs=["code"])
    return ThreadSpec(
        name=field.name,
        code=section.get("code", Field.code, _NO_CODE),
        copies=section.integer("count", 1, limits.THREADS, 1),
        daemon=section.get("daemon", Field.flag, False),
    )


def _expectation(section: _Section) -> Expectation:
    def outcomes(field: Field) -> tuple[str, ...]:
        return tuple(item.choice(OUTCOMES) for item in field.items())

    def printed(field: Field) -> tuple[str, ...]:
        texts = [item.as_typed().removesuffix("\n") for item in field.items()]
        return tuple(line for text in texts for line in text.split("\n"))

    def errors(field: Field) -> frozenset[str]:
        return frozenset(
            item.choice(ERROR_TYPES, item.as_typed().removeprefix("tf.errors."))
            for item in field.items()
        )

    return Expectation(
        section.get("outcome", outcomes, ()),
        section.get("printed", printed, None),
        section.get("errors", errors, None),
    )


def _expect(field: Field) -> Expectation:
    return _expectation(_Section(field, ("outcome", "printed", "errors")))


def _challenge(field: Field) -> Challenge:
    target = "printed" if "printed" in field.words() else "outcome"
    section = _Section(field, ("goal", "outcome", "printed"), needs=["goal", target])
    return Challenge(section.get("goal", Field.text, "").strip(), _expectation(section))
