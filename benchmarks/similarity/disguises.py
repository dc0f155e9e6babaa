"""Independent answers to four labs, and disguised copies of them.

The answers are model-written, each afresh and in another style. A file holds several: `==== N` starts one, and
`-- NAME` starts what it has for the reference's region of that name, or for the `top` of the file.
"""

import random
import re
from pathlib import Path

import tree_sitter_cuda
from tree_sitter import Language, Parser

from cudalab.curriculum.labs import find_lab

PARSER = Parser(Language(tree_sitter_cuda.language()))
WORD = re.compile(r"\b[A-Za-z_]\w*")
DECLARED = re.compile(
    r"(?:\b(?:int|unsigned|float4?|long|auto|bool|dim3|size_t|cudaEvent_t|cudaDeviceProp|void|struct|Level|define)"
    r"[\s*&]+(?:const\s+)?)+(\w+)"
)
KEPT = {"x", "y", "z", "w", "main", "data", "size", "start", "stop", "result", "int", "const", "long", "unsigned"}


def regions_of(lab_id):
    text = (Path(__file__).parent / "answers" / f"{lab_id}.txt").read_text()
    answers = [re.split(r"(?m)^-- (\S+)\n", answer) for answer in re.split(r"(?m)^==== \d+\n", text)[1:]]
    return [dict(zip(parts[1::2], parts[2::2], strict=True)) for parts in answers]


def source_of(lab_id, regions):
    reference = find_lab(lab_id).reference.read_text()
    filled = re.sub(r"(?s)// BEGIN ([\w-]+).*?// END [^\n]*\n", lambda region: regions[region[1]], reference)
    return filled.replace("#include <vector>\n", "#include <vector>\n" + regions.get("top", ""))


def independent(lab_id):
    return [source_of(lab_id, regions) for regions in regions_of(lab_id)]


def renamed(source, rng):
    """Even the skeleton's names."""
    names = sorted(set(DECLARED.findall(source)) - KEPT)
    new = {name: f"n{number}" for name, number in zip(names, rng.sample(range(9999), len(names)), strict=True)}
    return re.sub(r"(?m)^#include.*|(?<!::)\b\w+", lambda word: new.get(word[0], word[0]), source)


def reformatted(source, rng):
    def respace(found):
        return found[0] if found[0][0] in '#/"' else found[0].strip() + rng.choice(["", " ", "\n", "\n\t"])

    return re.sub(r'#.*\n|//.*\n|"(?:\\.|[^"\\])*"|\s*[;,{}]\s*|\s+[=?]\s+', respace, source)


def recommented(source, rng):
    source = re.sub(r"//.*", "", source)
    return re.sub(r"(?m);$", lambda _: rng.choice([";", ";  // as in lecture", "; /* int k = 0; */"]), source)


def reordered(source, rng):
    """Shuffles the functions, and swaps neighbouring statements unless one writes what the other names."""

    def written(node):
        return set(re.findall(r"(\w+)(?:\[.*?\])*\s*(?:[-+*/<>]*=(?!=)|[;,])", node.text.decode()))

    def commute(first, second):
        texts = [node.text.decode() for node in (first, second)]
        if any(re.search(r"__sync|return|<<<|cuda|CUDA|launch|#|//", text) for text in texts):
            return False
        return not (written(first) & set(WORD.findall(texts[1])) or written(second) & set(WORD.findall(texts[0])))

    def rewrite(node):
        children = list(node.children)
        if node.type == "translation_unit":
            functions = [child for child in children if child.type in ("function_definition", "template_declaration")]
            children = [child for child in children if child not in functions] + rng.sample(functions, len(functions))
        elif node.type == "compound_statement":
            for _ in range(3):
                for at in range(1, len(children) - 2):
                    if rng.random() < 0.6 and commute(children[at], children[at + 1]):
                        children[at : at + 2] = children[at + 1], children[at]
        elif not any(child.type.endswith(("statement", "definition", "clause")) for child in children):
            return node.text.decode()
        return ("\n" if node.type in ("translation_unit", "compound_statement") else " ").join(map(rewrite, children))

    return rewrite(PARSER.parse(source.encode()).root_node)


def padded(source, rng):
    lines = [f"v = v * {rng.randrange(9999)} + (v >> {rng.randrange(31)});" for _ in range(60)]
    return source + "int unused(int v) {\n" + "\n".join(lines) + "\nreturn v;\n}\n"


def retouched(source, rng):
    """Small changes within statements, each at half of the places where it could be made."""
    for pattern, replacement in (
        (r"(\w+)\+\+", r"\1 += 1"),
        (r"(?m)^(\s*)(?:const )?int ", r"\1long "),
        (r"\((\w+) < (\w+)\)", r"(\2 > \1)"),
        (r"\b0\.0?f\b", "0"),
        (r"blockIdx\.(\w) \* ([\w.]+)", r"\2 * blockIdx.\1"),
        (r"(?<![\w.*])(\w+) \+= ", r"\1 = \1 + "),
    ):
        source = re.sub(pattern, lambda found, new=replacement: rng.choice([found[0], found.expand(new)]), source)
    return source


def disguised(source, rng):
    for disguise in recommented, reordered, renamed, reformatted:
        source = disguise(source, rng)
    return source


DISGUISES = {
    "renamed": renamed,
    "reformatted": reformatted,
    "recommented": recommented,
    "reordered": reordered,
    "retouched": retouched,
    "all four": disguised,
    "all four, and padded": lambda source, rng: disguised(padded(source, rng), rng),
    "all four, and retouched": lambda source, rng: disguised(retouched(source, rng), rng),
}


def copy_of(source, disguise="all four", seed=0):
    return DISGUISES[disguise](source, random.Random(seed))
