"""Writes docs/api.md from the docstrings of the public names.

python -m tests.docs.reference
"""

import inspect
import pkgutil
import re
import textwrap
from collections import Counter
from pathlib import Path

import griffe

import bearing_jax

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/api.md"
INTRODUCTION = """\
# Python reference

Every public name, with its docstring. `python -m tests.docs.reference` writes this page.
[The researcher's path](researchers.md) and [Commands](commands.md#python) show them in use, and the
[glossary](glossary.md) has their terms. `**facts` stands for the keywords of [`Facts`](#facts).
"""
MODULES = ("bearing_jax", "bearing_jax.models", "bearing_jax.methods", "bearing_jax.losses")
INTRODUCED_BY_THEIR_FILES = ("bearing_jax.models", "bearing_jax.methods")
BESIDE_THE_NAMES = {
    "Facts, and what the calls return": [
        "data.facts:Facts",
        "diagnosis.verdict:Verdict",
        "diagnosis.verdict:Fault",
        "monitoring.status:Status",
        "data.inspection:Inspection",
        "data.datasets.fetch:FetchedDataset",
        "api.batches:Batches",
        "training.trainer:Trainer",
    ],
    "The sections of a config": [
        *(f"config:{name}Config" for name in ("Data", "Domain", "Augment", "Model")),
        "hyperparameters:Hyperparameters",
        *(f"config:{name}Config" for name in ("Train", "Finetune")),
    ],
}
WIDTH = 100


def reference():
    package = griffe.load("bearing_jax", search_paths=[ROOT], docstring_parser="google")
    sections = {name: list(public(pkgutil.resolve_name(name))) for name in MODULES} | {
        title: [
            (name.partition(":")[2], pkgutil.resolve_name(f"bearing_jax.{name}")) for name in names
        ]
        for title, names in BESIDE_THE_NAMES.items()
    }
    parts = [INTRODUCTION.strip()]
    for title, members in sections.items():
        parts.append(f"## {title}")
        if title in MODULES:
            parts.append(pkgutil.resolve_name(title).__doc__.strip())
        files = Counter(value.__module__ for _, value in members)
        for name, value in members:
            source = f"{value.__module__}.{value.__name__}".removeprefix("bearing_jax.")
            has_own_file = (
                title in INTRODUCED_BY_THEIR_FILES
                and files[value.__module__] == 1
                and name.lower().endswith(value.__module__.rpartition(".")[2])
            )
            parts += [f"### `{name}`", *entry(package[source], has_own_file)]
    return "\n\n".join(parts) + "\n"


def public(module):
    prefix = "" if module is bearing_jax else f"{module.__name__.rpartition('.')[2]}."
    for name in sorted(module.__all__, key=str.lower):
        if not inspect.ismodule(value := getattr(module, name)):
            yield prefix + name, value


def entry(described, has_own_file):
    introductions = [described.parent.docstring if has_own_file else None, described.docstring]
    members = [each for each in described.members.values() if not each.name.startswith("_")]
    fields = [each for each in members if each.is_attribute and each.annotation]
    if not any(introductions) and not any(each.docstring for each in fields):
        raise ValueError(f"{described.path} is public, and has no docstring.")
    if described.is_function or not fields:
        yield from signature(described)
    for docstring in filter(None, introductions):
        for section in docstring.parsed:
            yield from paragraphs(section)
    if described.is_class and fields:
        yield table(("Field", "Type", "Default", "Meaning"), map(field_row, fields))
    for method in members if described.is_class else ():
        if method.is_function and method.docstring:
            yield f"`{call(method)}`: {one_line(method.docstring.value)}"


def signature(described):
    if described.is_function or len(described.parameters):
        lines = textwrap.wrap(call(described), WIDTH, subsequent_indent="    ")
        yield "\n".join(["```text", *lines, "```"])


def call(described):
    kinds, words = griffe.ParameterKind, []
    for each in described.parameters:
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(each.kind, "")
        if each.kind is kinds.keyword_only and not any(word[0] == "*" for word in words):
            words.append("*")
        default = "" if stars or each.default is None else f"={each.default}"
        default = re.sub("lambda .*", "...", default)
        if each.name not in ("self", "cls"):
            words.append(f"{stars}{each.name}{default}")
    return f"{described.name}({', '.join(words)})"


def paragraphs(section):
    match section.kind.value:
        case "text":
            yield re.sub(r"(?m)^>>> .*(\n.+)*", r"```text\n\g<0>\n```", section.value)
        case "parameters":
            rows = ((f"`{each.name}`", each.description) for each in section.value)
            yield table(("Argument", "Meaning"), rows)
        case "returns":
            yield "**Returns:** " + " ".join(one_line(each.description) for each in section.value)
        case "raises":
            for each in section.value:
                yield f"**Raises** `{each.annotation}` {one_line(each.description)}"
        case other:
            raise ValueError(f"A docstring has a section that this page cannot show: {other}.")


def field_row(field):
    has_default = field.value is not None and not str(field.value).startswith("field(")
    default = f"`{field.value}`" if has_default else ""
    meaning = field.docstring.value if field.docstring else ""
    return f"`{field.name}`", f"`{field.annotation}`", default, meaning


def table(headings, rows):
    lines = ([one_line(cell).replace("|", r"\|") for cell in row] for row in (headings, *rows))
    head, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([head, "|---" * len(headings) + "|", *body])


def one_line(text):
    return " ".join(text.split())


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
