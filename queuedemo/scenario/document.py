"""YAML bytes as a tree of fields, each of which knows its place and converts its own text.

No YAML type is guessed: `no`, `010` and `1:30` stay text until a field asks for a number or a flag.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import yaml

from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import Mistake, Place, keyboard_slip, suggest
from queuedemo.scenario.model import Code

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_BLOCK_ADVICE = "Start code or long text with `|`, and indent it on the lines below."


class Document(yaml.BaseLoader):
    """One file. It refuses deep nesting and alias bombs while it is being composed."""

    def __init__(self, file: str, data: bytes) -> None:
        super().__init__(data)
        self.file = file
        self.lines = re.split("\r\n|[\n\r\x85\u2028\u2029]", self.buffer.strip("\0\ufeff"))
        self.mistakes: list[Mistake] = []
        self._depth = 0
        self._size = 0
        self._sizes: dict[int, int] = {}

    def place(self, mark: Any) -> Place:
        line = min(mark.line, len(self.lines) - 1)
        return Place(self.file, line + 1, mark.column, self.lines[line])

    def compose_node(self, parent: Any, index: Any) -> Any:
        place = self.place(self.peek_event().start_mark)  # type: ignore[no-untyped-call]
        if self._depth > limits.YAML_DEPTH:
            raise Mistake(f"a file may nest at most {limits.YAML_DEPTH} deep", place=place)
        is_alias, before = self.check_event(yaml.AliasEvent), self._size
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if is_alias:  # one that is not measured yet points into itself
            self._size += self._sizes.get(id(node), limits.EXPANDED_CHARACTERS)
        else:
            self._size += 10 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
            self._sizes[id(node)] = self._size - before
        if self._size > limits.EXPANDED_CHARACTERS:
            most = f"{limits.EXPANDED_CHARACTERS:,} characters"
            raise Mistake(f"with its aliases written out, a file may hold {most}", place=place)
        return node

    def syntax_mistake(self, error: yaml.MarkedYAMLError) -> Mistake:
        places = [self.place(mark) for mark in (error.problem_mark, error.context_mark) if mark]
        # YAML often notices a slip only on the line after it.
        above = places[0].line - 1
        before = [Place(self.file, above, 0, self.lines[above - 1])] if above else []
        for place in places + before:
            if slip := _slip_outside_text(place):
                return slip
        fix = "Check the indentation, and that brackets and quotes are closed."
        if "mapping values" in str(error.problem):
            fix = f"Put text that has a colon in quotes. {_BLOCK_ADVICE}"
        elif "another document" in str(error.problem):
            fix = "Keep one scenario in a file."
        cause = ", ".join(filter(None, (error.context, error.problem)))
        unclosed = "flow" in cause or "quoted" in cause or "simple key" in cause
        return Mistake(f"this is not valid YAML: {cause}", fix, places[-1 if unclosed else 0])


def _slip_outside_text(place: Place) -> Mistake | None:
    """Chinese punctuation is at home in a title or a takeaway, so there it is not blamed."""
    is_prose = re.match(r" *(title|intro|takeaway|goal): | *[^\x00-\x7f]{4}", place.text)
    return None if is_prose else keyboard_slip(place)


def read_document(file: str, data: bytes) -> "Field":
    if len(data) > limits.FILE_BYTES:
        raise Mistake(f"a scenario may have at most {limits.FILE_BYTES:,} bytes", place=Place(file))
    try:
        document = Document(file, data)
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        cause = f"this is not UTF-8 or UTF-16 text ({error.reason})"
        raise Mistake(cause, "Save the file as UTF-8.", Place(file, line)) from None
    try:
        root = document.get_single_node()
    except yaml.MarkedYAMLError as error:
        raise document.syntax_mistake(error) from None
    except (ValueError, OverflowError):  # PyYAML's own, for an escape such as "\UFFFFFFFF"
        place = document.place(document.get_mark())
        raise Mistake("this escape is not a character", place=place) from None
    if root is None:
        raise Mistake("the file is empty", "`queuedemo new FILE` writes one to edit.", Place(file))
    return Field(document, root, "the scenario")


class Field:
    def __init__(self, document: Document, node: yaml.Node, name: str) -> None:
        self.document = document
        self.node = node
        self.name = name

    @property
    def place(self) -> Place:
        return self.document.place(self.node.start_mark)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_null(self) -> bool:
        is_plain = isinstance(self.node, yaml.ScalarNode) and not self.node.style
        return is_plain and self.node.value in ("", "~", "null", "Null", "NULL", "None")

    def mistake(self, cause: str, fix: str = "") -> Mistake:
        return Mistake(cause, fix, self.place)

    def _wrong(self, cause: str, fix: str = "") -> Mistake:
        return _slip_outside_text(self.place) or self.mistake(cause, fix)

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.mistake(f"`{self.name}` must be text", "Put it in quotes.")
        return str(self.node.value)

    def as_typed(self) -> str:
        """Text, also where YAML took an unquoted line such as [1 2] for a list."""
        start, end = self.node.start_mark, self.node.end_mark
        if isinstance(self.node, yaml.ScalarNode) or start is None or end is None:
            return self.text()
        return self.place.text[start.column : end.column if end.line == start.line else None]

    def number(self) -> int | float:
        for kind in (int, float):
            with suppress(ValueError):
                return kind(self.as_typed())
        raise self._wrong(f"`{self.name}` must be a number, not `{self.as_typed()[:40]}`")

    def integer(self, low: int, high: int) -> int:
        number = self.number()
        if not low <= number <= high or number != int(number):
            raise self.mistake(f"`{self.name}` must be a whole number from {low:,} to {high:,}")
        return int(number)

    def flag(self) -> bool:
        if (word := self.as_typed().strip().lower()) not in _FLAGS:
            raise self._wrong(f"`{self.name}` must be true or false")
        return _FLAGS[word]

    def choice(self, choices: Collection[str], word: str | None = None) -> str:
        word = self.as_typed().strip() if word is None else word
        for choice in choices:
            if choice.lower() == word.lower():
                return choice
        raise self._wrong(f"`{self.name}` cannot be `{word[:40]}`", suggest(word, choices))

    def items(self) -> list["Field"]:
        """A list's entries. A lone value counts as a list of one."""
        if not self.is_list:
            return [self]
        return [Field(self.document, node, self.name) for node in self.node.value]

    def entries(self) -> dict[str, tuple["Field", "Field"]]:
        """A mapping's keys and values, with `<<` merged in."""
        if self.is_null:
            return {}
        if not self.is_mapping:
            fix = "Write `key: value`, with a space after the colon."
            raise self._wrong(f"`{self.name}` must be a set of keys and values", fix)
        merged: dict[str, tuple[Field, Field]] = {}
        own: dict[str, tuple[Field, Field]] = {}
        for key_node, value_node in self.node.value:
            key = Field(self.document, key_node, "key")
            name = key.as_typed()
            value = Field(self.document, value_node, name)
            if name == "<<":
                for source in value.items():
                    merged = source.entries() | merged
            elif name in own:
                cause = f"`{name}` is given twice; the first is on line {own[name][0].place.line}"
                self.document.mistakes.append(key.mistake(cause, "Keep one of the two."))
            else:
                own[name] = key, value
        return merged | own

    def fields(self, known: Collection[str]) -> dict[str, "Field"]:
        """The values of a mapping with fixed keys. A key left empty counts as not given."""
        found = {}
        for name, (key, value) in self.entries().items():
            if name not in known:
                fix = "Put a space after the colon." if ":" in name else suggest(name, known)
                cause = f"`{name[:40]}` is not a key of {self.name}"
                self.document.mistakes.append(key._wrong(cause, fix))
            elif not value.is_null:
                found[name] = value
        return found

    def code(self) -> Code:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.mistake(f"`{self.name}` must be code", _BLOCK_ADVICE)
        text = re.sub("\r\n?", "\n", self.text()).rstrip()
        start, lines = self.place, self.document.lines
        if self.node.style == "|":
            rows = range(start.line, len(lines))
        elif self.node.end_mark and self.node.end_mark.line + 1 > start.line:
            rows = range(start.line - (self.node.style != ">"), len(lines))
        else:
            column = start.column + bool(self.node.style)
            return Code(text, (start._replace(column=column),))
        places = [
            Place(start.file, row + 1, max(0, lines[row].find(line)), lines[row])
            for row, line in zip(rows, text.split("\n"), strict=False)
        ]
        return Code(text, tuple(places) or (start,))
