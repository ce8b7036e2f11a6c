"""Reads as much of a C++ header as the rules of the layers need."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Name = tuple[str, ...]  # With its namespaces and classes, the outermost first.

# Numbers are matched so that the quote in 1'000 opens no character literal.
COMMENT_OR_LITERAL = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)
      | (?P<string>R"(?P<mark>\w*)\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*")
      | \b\d[\w']*|'(?:\\.|[^'\\\n])+'""",
    re.DOTALL | re.VERBOSE,
)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"]+)', re.MULTILINE)
QUALIFIED = r"(?:::)?\w+(?:::\w+)*"
LANDMARK = re.compile(
    rf"""\bnamespace\s+(?P<namespace>{QUALIFIED})\s*\{{
       | \bfriend\s+(?:(?:class|struct|union)\s+)?(?P<friend>{QUALIFIED})\s*(?:<[^;(]*>)?\s*;
       | \b(?:class|struct|union)\s+(?:\[\[.*?\]\]\s*|alignas\(.*?\)\s*)*(?P<type>{QUALIFIED})
       | [{{}}]""",
    re.VERBOSE,
)
AFTER_CLASS_NAME = re.compile(r"\s*(?:final\s*)?(?:;|(?::(?P<bases>[^;{]*))?\{)")
BASE = re.compile(rf"(?:^|,)\s*(?:(?:public|protected|private|virtual)\s+)*({QUALIFIED})")


@dataclass(frozen=True)
class ClassMention:
    kind: Literal["definition", "specialisation", "declaration", "friend"]
    offset: int
    scope: Name
    written: Name
    bases: tuple[Name, ...] = ()

    @property
    def name(self) -> Name:
        return self.scope + self.written


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def split_name(text: str) -> Name:
    return tuple(text.removeprefix("::").split("::"))


def class_head(code: str, start: int) -> str:
    """From `start` to the first `{` or `;` outside brackets, with what is in brackets blanked."""
    head, angles, parentheses = "", 0, 0
    for character in code[start : start + 2000]:
        parentheses += character == "("
        angles += character == "<" and not parentheses
        inside = angles or parentheses
        head += " " if inside else character
        angles -= character == ">" and not parentheses
        parentheses -= character == ")"
        if min(angles, parentheses) < 0 or (character in "{;" and not inside):
            break
    return head


class Header:
    """`path` is relative to include/mrjoin. `text` has no comments, and `code` no literals either.

    Both keep every offset.
    """

    def __init__(self, path: str, source: str) -> None:
        self.path = path
        self.text = COMMENT_OR_LITERAL.sub(lambda m: blank(m[0]) if m["comment"] else m[0], source)
        self.code = COMMENT_OR_LITERAL.sub(lambda m: blank(m[0]), source)
        self.strings = [m for m in COMMENT_OR_LITERAL.finditer(source) if m["string"]]
        self.own_includes: list[tuple[int, str]] = []
        self.other_includes: list[tuple[int, str]] = []
        for include in INCLUDE.finditer(self.text):
            offset, (bracket, name) = include.start(), include.groups()
            if name.startswith("mrjoin/"):
                self.own_includes.append((offset, name.removeprefix("mrjoin/")))
            elif bracket == '"':
                beside = posixpath.join(posixpath.dirname(path), name)
                self.own_includes.append((offset, posixpath.normpath(beside)))
            else:
                self.other_includes.append((offset, name))
        self.classes = list(self._find_classes())

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def includes(self, path: str) -> bool:
        return any(included == path for _, included in self.own_includes)

    def _find_classes(self) -> Iterator[ClassMention]:
        scopes: list[Name] = [()]
        position = 0
        while found := LANDMARK.search(self.code, position):
            position, scope = found.end(), scopes[-1]
            if found["namespace"]:
                scopes.append(scope + split_name(found["namespace"]))
            elif found["friend"]:
                yield ClassMention("friend", found.start(), scope, split_name(found["friend"]))
            elif found[0] == "{":
                scopes.append(scope)
            elif found[0] == "}":
                scopes = scopes[:-1] or [()]  # Both branches of an #if may close one brace.
            elif head := AFTER_CLASS_NAME.fullmatch(class_head(self.code, position)):
                written = split_name(found["type"])
                if head[0].endswith(";"):
                    yield ClassMention("declaration", found.start(), scope, written)
                    continue
                yield ClassMention(
                    "specialisation" if self.code[position] == "<" else "definition",
                    found.start(),
                    scope,
                    written,
                    tuple(map(split_name, BASE.findall(head["bases"] or ""))),
                )
                scopes.append(scope + written)
                position += head.end()
