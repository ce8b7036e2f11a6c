"""Checks that the headers keep to their layers, and prints file:line for each breach."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from cpp_header import Header, Name

ROOT = "include/mrjoin"
IMPLEMENTATION = "implementation"
STOPS_COMPILATION = "mrjoin needs exceptions"  # No such file exists.
BASE_FILES = ("version.hpp", "config.hpp", "platform/compiler.hpp")
LAYER_OF_FILE = {
    "lookup_file.hpp": "join.hpp",
    "test_bench.hpp": "join.hpp",
    "table_join.hpp": "table",
    "implementation.hpp": IMPLEMENTATION,
}
# The lowest first. Compression and formats stand apart: a program opts into them, so no layer may
# use them.
LAYERS = (
    "base",
    "platform",
    "core",
    "report",
    "io",
    "engine",
    "join",
    "operators",
    "plan",
    "mapreduce",
    "join.hpp",
    "table",
    "cluster",
)
MAY_USE = {layer: LAYERS[: rank + 1] for rank, layer in enumerate(LAYERS)} | {
    "compression": ("base", "platform", "core", "io", "compression"),
    "formats": (*LAYERS[:-1], "compression", "formats"),
    IMPLEMENTATION: (*LAYERS, "compression", IMPLEMENTATION),
}

STDIO = (
    "f(?:d|re)?open|fclose|fflush|fread|fwrite|fseek|ftell|fileno|f?gets|f?getc|getchar|f?puts"
    "|f?putc|putchar|v?f?printf|f?scanf|perror|setv?buf|tmpfile|popen|pclose"
)
SYSTEM_CALL = re.compile(
    rf"""(?:(?<![\w>)\]])|(?<=\(void\)))::(?!operator\b)\w+(?=\s*\()
       | \bstd::(?:j?thread|async|getenv|signal|raise|system|rename|filesystem|{STDIO})\b
       | \berrno\b
       | \bstd::(?:basic_)?(?:[io]?fstream|filebuf)\b
       | \bstd::remove(?=\([^,;]*;)  # The algorithm has more arguments.
       | (?<![\w.>:])(?:{STDIO})(?=\()""",
    re.VERBOSE,
)
COMPRESSION_CALL = re.compile(r"::(?:ZSTD_|LZ4|snappy_|isal_|inflate|deflate|crc32|adler32|zError)")
COMPRESSION_HEADER = re.compile(r"zlib|zstd|lz4|snappy|brotli|isa-l|archive")
FORMAT_HEADER = re.compile(r"simdjson")
# The names of systems and processors, and the compilers' extensions.
RESERVED_NAME = re.compile(r"\b(?:asm|_[A-Z]\w*|__(?!cpp_|VA_|has_include)\w+)\b|#pragma (?!once)")
CLUSTER_WORD = re.compile(r"\w*(?:cluster|remote|spark|yarn)\w*", re.IGNORECASE)
NAMES_TABLES = "io/folders/whole_table.hpp"  # It refuses the output of a Spark stream.
LONG_OPTION = re.compile(r"(?<!-)--[a-z][\w-]*")
SPELLS_OPTIONS = ("core/messages/option_names.hpp", "cluster/flags.hpp", "cluster/submit/")

Findings = Iterator[tuple[int, str]]  # An offset in the header, and what is wrong there.


def declaring_header(path: str) -> str:
    return path.replace("-inl.hpp", ".hpp")


def layer_of(path: str) -> str:
    top = declaring_header(path).split("/")[0]
    return "base" if path in BASE_FILES else LAYER_OF_FILE.get(top, top)


def may_use(header: Header, path: str) -> bool:
    return layer_of(path) in MAY_USE.get(layer_of(header.path), ())


class Library:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self.headers = {path: Header(path, source) for path, source in sorted(sources.items())}
        self.defined_in = {
            mention.name: header.path
            for header in self.headers.values()
            for mention in header.classes
            if mention.kind == "definition"
        }

    def look_up(self, scope: Name, written: Name) -> Name:
        """The class that a name means in a scope, or the name itself if it is none of ours."""
        outwards = [scope[:depth] + written for depth in range(len(scope), -1, -1)]
        after_using = ("mrjoin", "detail", *written)
        return next((name for name in (*outwards, after_using) if name in self.defined_in), written)


def includes_go_down(header: Header, _: Library) -> Findings:
    if layer_of(header.path) not in MAY_USE:
        yield 0, "is in no layer"
        return
    for offset, path in header.own_includes:
        if not may_use(header, path) and path != STOPS_COMPILATION:
            yield offset, f"includes {path}, which its layer may not use"


def declarations_go_down(header: Header, library: Library) -> Findings:
    for mention in header.classes:
        if mention.kind == "declaration":
            name = mention.name
        elif mention.kind == "friend":
            name = library.look_up(mention.scope, mention.written)
        else:
            continue
        if (path := library.defined_in.get(name)) and not may_use(header, path):
            yield mention.offset, f"declares {name[-1]}, which {path} defines in a higher layer"


def only_platform_calls_the_system(header: Header, _: Library) -> Findings:
    if header.path.startswith("platform/"):
        return
    for reserved in RESERVED_NAME.finditer(header.code):
        yield reserved.start(), f"uses {reserved[0]} outside platform/"
    compresses = layer_of(header.path) == "compression"
    for call in SYSTEM_CALL.finditer(header.code):
        if not (compresses and COMPRESSION_CALL.match(call[0])):
            yield call.start(), f"uses {call[0]} outside platform/"
    for offset, name in header.other_includes:
        allowed = (
            (compresses and COMPRESSION_HEADER.match(name))
            or (layer_of(header.path) == "formats" and FORMAT_HEADER.match(name))
            or (header.path, name) == ("table/unicode.hpp", "utf8proc.h")
        )
        if name.endswith(".h") and not allowed:
            yield offset, f"includes <{name}> outside platform/"


def only_cluster_knows_clusters(header: Header, _: Library) -> Findings:
    if layer_of(header.path) not in ("cluster", IMPLEMENTATION) and header.path != NAMES_TABLES:
        for word in CLUSTER_WORD.finditer(header.text):
            yield word.start(), f"says {word[0]} outside cluster/"


def options_are_spelled_once(header: Header, _: Library) -> Findings:
    if not declaring_header(header.path).startswith(SPELLS_OPTIONS):
        for string in header.strings:
            for option in LONG_OPTION.finditer(string[0]):
                offset = string.start() + option.start()
                yield offset, f"spells {option[0]} outside core/messages/option_names.hpp"


def public_classes_have_public_bases(header: Header, library: Library) -> Findings:
    for mention in header.classes:
        for base in mention.bases:
            found = library.look_up(mention.scope, base)
            is_meant_as_base = "bases" in found or found[-1] == "Interface"
            if "detail" not in mention.name and "detail" in found and not is_meant_as_base:
                yield mention.offset, f"{mention.name[-1]} derives from {base[-1]}, in detail"


def twins_are_included(header: Header, library: Library) -> Findings:
    if not header.path.endswith("-inl.hpp"):
        return
    includers = [path for path, other in library.headers.items() if other.includes(header.path)]
    if declaring_header(header.path) not in includers:
        yield 0, f"is not included by {declaring_header(header.path)}"
    if sum(layer_of(path) == IMPLEMENTATION for path in includers) != 1:
        yield 0, "is not included by implementation.hpp, in just one of its parts"


RULES: tuple[Callable[[Header, Library], Findings], ...] = (
    includes_go_down,
    declarations_go_down,
    only_platform_calls_the_system,
    only_cluster_knows_clusters,
    options_are_spelled_once,
    public_classes_have_public_bases,
    twins_are_included,
)


def breaches(sources: Mapping[str, str]) -> list[str]:
    """Takes each header's text by its path under include/mrjoin."""
    library = Library(sources)
    return [
        f"{ROOT}/{header.path}:{header.line(offset)}: {message} [{rule.__name__}]"
        for header in library.headers.values()
        for rule in RULES
        for offset, message in rule(header, library)
    ]


def main() -> int:
    root = Path(__file__).resolve().parent.parent / ROOT
    found = breaches(
        {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in root.rglob("*.hpp")}
    )
    for breach in found:
        print(breach)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
