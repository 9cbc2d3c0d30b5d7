"""YAML bytes as a tree of fields, each of which knows its place and converts its own text.

No YAML type is guessed: `no`, `010` and `1:30` stay text until a field asks for a number or a flag.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import yaml

from queuedemo.scenario import limits
from queuedemo.scenario.formatting import printable
from queuedemo.scenario.mistakes import (
    TOO_BIG,
    BadInput,
    Mistake,
    Place,
    keyboard_slip,
    nearest,
    note,
    slip_at,
    suggest,
)
from queuedemo.scenario.model import Code

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_BLOCK_ADVICE = "Start code or long text with `|`, and indent it on the lines below."
_SYNTAX_ADVICE = {  # by words of PyYAML's message
    "mapping values": f"Check the indentation, or put text with a colon in quotes. {_BLOCK_ADVICE}",
    "another document": "Keep one scenario in a file.",
    "flow": "Close each [ and {. Between them, put code that has brackets or commas in quotes.",
    "scanning an alias": "For `[...] * 2`, list the ops once and add `threads_per_op: 2`.",
    "block end": "Line this up with the lines that it belongs to.",
    "undefined alias": "Name a value with &NAME before using it as *NAME.",
    "simple key": "Write `key: value`. If this line is code, indent it like the lines above it.",
    "character '`'": "Delete the ``` lines that came with a copy from Markdown.",
    "cannot start any token": "Put text that starts with this character in quotes.",
    "": "Check the indentation, and that brackets and quotes are closed.",
}
_SURE_SLIP = re.compile(r"(?=\t)|[ -]*[a-z_][a-z0-9_]*(?=：)")  # ends where the slip is


class Document(yaml.BaseLoader):
    """One file. It refuses deep nesting and alias bombs while it is being composed."""

    def __init__(self, file: str, data: bytes) -> None:
        super().__init__(data)
        self.file = file
        self.lines = re.split("\r\n|[\n\r\x85\u2028\u2029]", self.buffer.strip("\0\ufeff"))
        self.mistakes: list[Mistake] = []
        self.unread: set[str] = set()  # names that a part with a mistake may have declared
        self._depth = 0
        self._values = 0
        self._characters = 0
        self._sizes: dict[int, tuple[int, int]] = {}  # the values and characters in each node

    def place(self, mark: Any) -> Place:
        line = min(mark.line, len(self.lines) - 1)
        return Place(self.file, line + 1, mark.column, self.lines[line])

    def compose_node(self, parent: Any, index: Any) -> Any:
        place = self.place(self.peek_event().start_mark)  # type: ignore[no-untyped-call]
        if self._depth > limits.YAML_DEPTH:
            raise Mistake(f"a file may nest at most {limits.YAML_DEPTH} deep", TOO_BIG, place)
        is_alias = self.check_event(yaml.AliasEvent)
        values, characters = self._values, self._characters
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if is_alias:  # one that is not measured yet points into itself, and so has no end
            self._grow(*self._sizes.get(id(node), (limits.YAML_VALUES, 0)), place)
        else:
            text = node.value if isinstance(node, yaml.ScalarNode) else ""
            self._grow(1, len(printable(text)), place)
            self._sizes[id(node)] = self._values - values, self._characters - characters
        return node

    def _grow(self, values: int, characters: int, place: Place) -> None:
        self._values += values
        self._characters += characters
        if self._values > limits.YAML_VALUES or self._characters > limits.EXPANDED_CHARACTERS:
            most = f"{limits.YAML_VALUES:,} values and {limits.EXPANDED_CHARACTERS:,} characters"
            raise Mistake(f"with its aliases written out, a file may hold {most}", TOO_BIG, place)

    def syntax_mistakes(self, error: yaml.MarkedYAMLError) -> list[Mistake]:
        """YAML stops at the first. Whoever slipped on the keyboard has often done so again."""
        found = [self._syntax_mistake(error)]
        for number, line in enumerate(self.lines, start=1):
            if slip := _SURE_SLIP.match(line):
                note(found, slip_at(Place(self.file, number, slip.end(), line)))
        return found

    def _syntax_mistake(self, error: yaml.MarkedYAMLError) -> Mistake:
        places = [self.place(mark) for mark in (error.problem_mark, error.context_mark) if mark]
        # YAML often notices a slip only on the line after it.
        above = places[0].line - 1
        before = [Place(self.file, above, 0, self.lines[above - 1])] if above else []
        for place in places + before:
            if slip := _slip_outside_text(place):
                return slip
        if "mapping values" in str(error.problem):
            for place in before:
                if unspaced := re.match(r" *\w+:(?=\S)", place.text):
                    here = place._replace(column=unspaced.end())
                    return Mistake("a colon needs a space after it", "Write `key: value`.", here)
        cause = ", ".join(filter(None, (error.context, error.problem)))
        fix = next(fix for words, fix in _SYNTAX_ADVICE.items() if words in cause)
        is_unclosed = "flow" in cause or "quoted" in cause or "simple key" in cause
        return Mistake(f"this is not valid YAML: {cause}", fix, places[-1 if is_unclosed else 0])


def _slip_outside_text(place: Place) -> Mistake | None:
    """Chinese punctuation is at home in a title or a takeaway, so there it is not blamed."""
    is_prose = re.match(r" *(title|intro|takeaway|goal): | *[^\x00-\x7f]{4}", place.text)
    return None if is_prose else keyboard_slip(place)


def read_document(file: str, data: bytes) -> "Field":
    if len(data) > limits.FILE_BYTES:
        raise Mistake(
            f"a scenario may have at most {limits.FILE_BYTES:,} bytes", TOO_BIG, Place(file)
        )
    try:
        document = Document(file, data)
    except yaml.reader.ReaderError as error:
        if error.encoding == "unicode":  # it was decoded, but holds a control character
            cause = f"character {error.position + 1:,} is the control code U+{error.character:04X}"
            raise Mistake(cause, "Delete it, and save the file as UTF-8.", Place(file)) from None
        line = data.count(b"\n", 0, error.position) + 1
        cause = f"this is not UTF-8 or UTF-16 text ({error.reason})"
        raise Mistake(cause, "Save the file as UTF-8.", Place(file, line)) from None
    try:
        root = document.get_single_node()
    except yaml.MarkedYAMLError as error:
        raise BadInput(document.syntax_mistakes(error)) from None
    except (ValueError, OverflowError):  # an escape such as "\UFFFFFFFF" or "\ud800"
        place = document.place(document.get_mark())
        raise Mistake(
            "an escape here is not a character", "Type the character itself.", place
        ) from None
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
    def _style(self) -> str:
        """How a scalar is written: its quote, `|`, `>`, or nothing."""
        return getattr(self.node, "style", None) or ""

    @property
    def is_null(self) -> bool:
        is_plain = isinstance(self.node, yaml.ScalarNode) and not self._style
        return is_plain and self.node.value in ("", "~", "null", "Null", "NULL", "None")

    def mistake(self, cause: str, fix: str = "") -> Mistake:
        return Mistake(cause, fix, self.place)

    def note(self, cause: str, fix: str = "") -> None:
        note(self.document.mistakes, self.mistake(cause, fix))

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
        cause = f"`{self.name}` must be a number, not `{self.as_typed()[:40]}`"
        raise self._wrong(cause, "Write digits only, such as 1000 or 0.5.")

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
            raise self._wrong(f"{self.name} must be a set of keys and values", fix)
        own: dict[str, tuple[Field, Field]] = {}
        for key_node, value_node in self.node.value:
            key = Field(self.document, key_node, "key")
            name = key.as_typed()
            value = Field(self.document, value_node, name)
            if name in own:
                cause = f"`{name}` is given twice; the first is on line {own[name][0].place.line}"
                key.note(cause, "Keep one of the two.")
                self.document.unread |= value.words()
            else:
                own[name] = key, value
        merged: dict[str, tuple[Field, Field]] = {}
        for source in own.pop("<<")[1].items() if "<<" in own else ():
            for name, entry in source.entries().items():
                merged.setdefault(name, entry)
        return merged | own

    def words(self) -> set[str]:
        """The keys of a mapping, or of a list of mappings. Anything else gives its text."""
        if self.is_list:
            return {word for item in self.items() for word in item.words()}
        if self.is_mapping:
            return {key.value for key, _ in self.node.value if isinstance(key, yaml.ScalarNode)}
        return set(re.findall(r"\w+", self.text()))

    def fields(self, known: Collection[str], needs: Collection[str]) -> dict[str, "Field"]:
        """The values of a mapping with fixed keys. A key left empty counts as not given."""
        if not (self.is_mapping or self.is_null):
            fix = f"Write `key: value`, with a space after the colon. Its keys: {', '.join(known)}."
            raise self._wrong(f"{self.name} must be a set of keys and values", fix)
        found, meant = {}, set()
        for name, (key, value) in self.entries().items():
            if name not in known:
                fix = "Put a space after the colon." if ":" in name else suggest(name, known)
                note(
                    self.document.mistakes,
                    key._wrong(f"`{name[:40]}` is not a key of {self.name}", fix),
                )
                meant.add(nearest(re.split("[:：]", name)[0], known))
                self.document.unread |= {name, *value.words()} if value.is_mapping else set()
            elif not value.is_null:
                found[name] = value
        for needed in needs:
            if needed not in found and needed not in meant:
                self.note(f"{self.name} has no `{needed}`", f"Add `{needed}: ...`.")
        return found

    def code(self) -> Code:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.mistake(
                f"`{self.name}` must be code, but YAML read it as a list or as keys", _BLOCK_ADVICE
            )
        text = re.sub("\r\n?", "\n", self.text()).rstrip()
        places = [
            place._replace(column=max(place.column, place.text.find(line, place.column)))
            for place, line in zip(self._lines(), text.split("\n"), strict=False)
        ]
        return Code(text, tuple(places) or (self.place,))

    def lines_as_typed(self) -> Code:
        """Text in which line breaks mean nothing, with those that YAML folds away put back."""
        if self.is_list or self.is_mapping:
            raise self.mistake(
                f"`{self.name}` must be text", "Write it with no brackets or dashes."
            )
        places = self._lines()
        if self._style != ">" or not places:
            return self.code()
        return Code("\n".join(place.text[place.column :] for place in places), tuple(places))

    def _lines(self) -> list[Place]:
        """Where a scalar's text starts, on each line of the file that it covers."""
        start, lines = self.place, self.document.lines
        end = self.document.place(self.node.end_mark)
        is_block = self._style in ("|", ">")
        places = [] if is_block else [start._replace(column=start.column + bool(self._style))]
        for row in range(start.line, end.line - (is_block and end.column == 0)):
            places.append(Place(start.file, row + 1, 0, lines[row]))
        return places
