"""Reads CUDA source into statements that stay the same under new names, layout, comments and order.

tree-sitter finds the statements and the names that are declared, even in a file that does not compile.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from cudalab.base.decoding import plain_source
from cudalab.similarity.shapes import describe, digest, tokens_of, wording_of

MOST_BYTES = 256 << 10  # of one answer, with its headers

_CUDA = Language(tree_sitter_cuda.language())
_PARSER = Parser(_CUDA)
_DECLARED = Query(
    _CUDA,
    """
    (declaration declarator: (identifier) @name)
    (init_declarator declarator: (identifier) @name)
    (parameter_declaration declarator: (identifier) @name)
    (optional_parameter_declaration declarator: (identifier) @name)
    (for_range_loop declarator: (identifier) @name)
    (pointer_declarator declarator: [(identifier) (field_identifier)] @name)
    (array_declarator declarator: [(identifier) (field_identifier)] @name)
    (function_declarator declarator: [(identifier) (field_identifier)] @name)
    (reference_declarator (identifier) @name)
    (structured_binding_declarator (identifier) @name)
    (field_declaration declarator: (field_identifier) @name)
    (type_parameter_declaration (type_identifier) @name)
    (type_definition declarator: (type_identifier) @name)
    (alias_declaration name: (type_identifier) @name)
    (struct_specifier name: (type_identifier) @name body: (_))
    (class_specifier name: (type_identifier) @name body: (_))
    (enum_specifier name: (type_identifier) @name)
    (enumerator name: (identifier) @name)
    (namespace_definition name: (namespace_identifier) @name)
    (namespace_alias_definition name: (namespace_identifier) @name)
    (preproc_def name: (identifier) @name)
    (preproc_function_def name: (identifier) @name)
    (preproc_params (identifier) @name)
    """,
)
_LISTS = re.compile(
    r"translation_unit|compound_statement|(field_)?declaration_list|template_declaration|(case|labeled)_statement"
    r"|else_clause|preproc_(if|ifdef|else|elif)|ERROR"
)
_IGNORED_NODES = {"preproc_include", "preproc_call", "using_declaration"}


@dataclass(frozen=True)
class Statement:
    """A simple statement, one declarator, or the head of a loop, a branch or a function."""

    file: str
    start: int  # in bytes
    end: int
    size: int  # its names, numbers and operators
    # Its shape; its outline with how its variables were defined; and its outline with that of the head above it.
    traits: tuple[int, int, int]
    wording: tuple[int, int]  # as from `wording_of`
    function: int  # where the function that it is in ends, or 0


@dataclass
class Reading:
    sources: dict[str, bytes]
    statements: list[Statement]
    # For each file, where it can be cut between functions, in bytes.
    cuts: dict[str, list[int]]
    borrowed: set[str]  # the tokens that it uses and does not declare


def _plain(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """As valid UTF-8 with one kind of line end, and no longer than is compared."""
    sources, room = {}, MOST_BYTES
    for name, content in files.items():
        sources[name] = plain_source(content[:room])
        room = max(room - len(content), 0)
    return sources


def read(files: Mapping[str, bytes], borrowed: Set[str] = frozenset()) -> Reading:
    """The `borrowed` names are a library's, even if these files declare them."""
    sources = _plain(files)
    trees = {file: _PARSER.parse(source).root_node for file, source in sources.items()}
    declared = {file: _declared_names(root, sources[file]) for file, root in trees.items()}
    own = {name for names in declared.values() for _, name in names} - set(borrowed)
    reading = Reading(sources, [], {}, set())
    for file, root in trees.items():
        cuts = reading.cuts[file] = []
        names = declared[file]
        outlines: dict[int, int] = {}  # of the statements so far, by their start
        definitions: dict[str, int] = {}  # of the current function's variables
        function_end = previous_end = 0
        for piece in _pieces(root, sources[file]):
            if piece.start >= function_end:
                definitions = {}
                if piece.function_end:
                    function_end = piece.function_end
                    cuts += max(previous_end, *cuts[-1:], 0), function_end
            previous_end = piece.end
            if not (tokens := tokens_of(piece.text)):
                continue
            used = tuple(dict.fromkeys(token for token in tokens if token in own))
            shape, outline, size = describe(tokens, used)
            outlines[piece.start] = outline
            if piece.start < function_end:
                here = names[bisect_left(names, (piece.start, "")) : bisect_left(names, (piece.end, ""))]
                definitions |= {name: digest(outline, position) for position, (_, name) in enumerate(here)}
            defined_by = sorted(definitions.get(name, 0) for name in used)
            traits = shape, digest(outline, defined_by), digest(outline, outlines.get(piece.head))
            reading.borrowed.update(tokens)
            function = function_end if piece.start < function_end else 0
            statement = Statement(file, piece.start, piece.end, size, traits, wording_of(piece.text), function)
            reading.statements.append(statement)
    reading.borrowed -= own
    return reading


@dataclass
class _Piece:
    start: int
    end: int
    text: bytes
    head: int  # the start of the piece that it stands under
    function_end: int = 0  # if it is a function's head


def _pieces(root: Node, source: bytes) -> Iterator[_Piece]:
    """In the file's order. It does not recurse, since a file may nest to any depth."""
    waiting = [(root, -1)]
    while waiting:
        node, head = waiting.pop()
        kind, start, end = node.type, node.start_byte, node.end_byte
        if kind == "comment":
            continue
        if kind in _IGNORED_NODES:
            yield _Piece(start, end, b"", head)
        elif _LISTS.fullmatch(kind):
            waiting += [(child, head) for child in reversed(node.named_children)]
        elif body := node.child_by_field_name("body") or node.child_by_field_name("consequence"):
            inner = body.start_byte
            yield _Piece(start, inner, source[start:inner].rstrip(), head, end * (kind == "function_definition"))
            waiting += [(child, start) for child in reversed(node.named_children) if child.start_byte >= inner]
        elif kind == "declaration" and len(parts := node.children_by_field_name("declarator")) > 1:
            type_name = source[start : parts[0].start_byte]
            for part in parts:
                yield _Piece(part.start_byte, part.end_byte, type_name + source[part.start_byte : part.end_byte], head)
        else:
            yield _Piece(start, end, source[start:end], head)


def _declared_names(root: Node, source: bytes) -> list[tuple[int, str]]:
    """A field counts both as `name` and as `.name`."""
    names = []
    # Not from the root, which in a broken file may have so many stray tokens that a query takes quadratic time.
    found = (node for part in root.named_children for node in QueryCursor(_DECLARED).captures(part).get("name", []))
    for node in found:
        name = source[node.start_byte : node.end_byte].decode(errors="replace")
        names.append((node.start_byte, name))
        if node.type == "field_identifier" and name not in ("x", "y", "z"):
            names.append((node.start_byte, f".{name}"))
    return sorted(names)
