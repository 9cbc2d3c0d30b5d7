"""The keys of a scenario file. A bad value is noted and replaced, so that reading can go on."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Collection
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
    *("main", "clock", "coord", "sess", "tf", "thread_index"),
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
        before = len(self.mistakes)
        with noting(self.mistakes):
            self.fields = field.fields(known)
        if len(self.mistakes) == before:  # or else the missing key is likely the misspelt one
            for key in needs:
                if key not in self.fields:
                    cause = f"{field.name} has no `{key}`"
                    self.mistakes.append(field.mistake(cause, f"Add `{key}: ...`."))

    def get(self, key: str, read: Callable[[Field], T], default: T) -> T:
        with noting(self.mistakes):
            if key in self.fields:
                return read(self.fields[key])
        return default

    def integer(self, key: str, low: int, high: int, default: int) -> int:
        return self.get(key, lambda field: field.integer(low, high), default)


def read_scenario(name: str, file: str, data: bytes) -> tuple[Scenario, list[Mistake]]:
    root = read_document(file, data)
    root.entries()  # nothing more can be said of a file that is not a mapping
    top = _Section(root, _KEYS, needs=["main"])
    top.get("format", _format, None)
    taken: set[str] = set()

    def named(key: str, most: int, read: Callable[[Field], T]) -> tuple[T, ...]:
        fields: list[Field] = top.get(key, lambda field: _named_fields(field, most, taken), [])
        return tuple(read(field) for field in fields)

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
        coordinator=top.get("coordinator", Field.flag, False),
        close_session=top.get("close_session", Field.flag, False),
        schedule=top.get("schedule", Field.code, None),
        expect=top.get("expect", _expect, None),
        challenge=top.get("challenge", _challenge, None),
    )
    return scenario, top.mistakes


def _format(field: Field) -> None:
    if field.number() != FORMAT:
        raise field.mistake(f"this queuedemo reads format {FORMAT}", "Install a newer queuedemo.")


def _named_fields(section: Field, most: int, taken: set[str]) -> list[Field]:
    entries = section.entries()
    if len(entries) > most:
        raise section.mistake(f"a scenario may have at most {most:,} {section.name}")
    for name, (key, _) in entries.items():
        with noting(section.document.mistakes):
            # Python reads names in their NFKC form, so code could never mention any other.
            is_name = name.isidentifier() and name == unicodedata.normalize("NFKC", name)
            if not is_name or len(name) > 40:
                fix = "Use up to 40 letters, digits and `_`, as in Python."
                raise key.mistake(f"`{name[:40]}` cannot be a name", fix)
            if name in taken or name in RESERVED_NAMES or keyword.iskeyword(name):
                raise key.mistake(f"the name `{name}` is taken", "Choose another.")
        taken.add(name)
    return [value for _, value in entries.values()]


def _queue(field: Field) -> QueueSpec:
    keys = ("capacity", "kind", "dtype", "shape", "min_after_dequeue")
    section = _Section(field, keys, needs=["capacity"])
    kind = section.get("kind", _kind, "fifo")
    dtypes: tuple[str, ...] = section.get("dtype", _dtypes, ("float32",))
    shape: Shape = (None,) if kind == "padding" else ()
    usual: tuple[Shape | None, ...] = (shape,) * len(dtypes)
    shapes = section.get("shape", lambda field: _shapes(field, kind, len(dtypes)), usual)
    if kind == "priority":
        dtypes, shapes = ("int64", *dtypes), ((), *shapes)
    floor = section.integer("min_after_dequeue", -limits.CAPACITY, limits.CAPACITY, 0)
    if floor and kind != "shuffle":
        cause = "only a shuffle queue has a `min_after_dequeue`"
        section.mistakes.append(
            section.fields["min_after_dequeue"].mistake(cause, "Add `kind: shuffle`.")
        )
    capacity = section.integer("capacity", -limits.CAPACITY, limits.CAPACITY, 1)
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
    if not field.items():
        raise field.mistake("an element needs at least one `dtype`")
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
        dtype = dtype or ("int32" if type(number) is int else "float32")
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
        if (name := field.as_typed()) not in names:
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
    ops = tuple(item.code() for item in field.items())
    for op, item in zip(ops, field.items(), strict=True):
        if item is not field and field.place.text[field.place.column :].startswith("["):
            bare = re.sub(r"'[^']*'|\"[^\"]*\"", "", op.text)
            if bare.count("(") != bare.count(")"):
                fix = "Put each op on a line of its own, after `- `."
                raise item.mistake("inside [...] YAML splits an op at its comma", fix)
    return ops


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
    section = _Section(field, ("goal", "outcome", "printed"), needs=["goal"])
    target = _expectation(section)
    if not section.fields.keys() & {"outcome", "printed"}:
        raise field.mistake("a challenge needs an `outcome` or `printed` to reach")
    return Challenge(section.get("goal", Field.text, "").strip(), target)
