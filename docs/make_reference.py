"""Writes reference.md from the docstrings: ``python docs/make_reference.py``."""

import importlib
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("reference.md")
MODULES = ("hanbetsu", "hanbetsu.metrics", "hanbetsu.plot", "hanbetsu.dask")
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
PROSE_SECTIONS = ("Notes", "References")


def entries(text: str) -> Iterator[str]:
    """A numpydoc list as Markdown bullets."""
    for entry in re.split(r"\n(?=\S)", text.strip()):
        head, _, description = entry.partition("\n")
        name, _, kind = head.partition(" : ")
        title = f"`{name}` ({kind})" if kind else name
        yield f"- {title}: {' '.join(description.split())}".removesuffix(": ")


def markdown(item: Any) -> str:
    summary, *sections = SECTION.split((inspect.getdoc(item) or "").replace("``", "`"))
    parts = [summary.strip()]
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            parts.append(f"```pycon\n{text.strip()}\n```")
        else:
            parts += [f"*{title}*", text.strip() if title in PROSE_SECTIONS else "\n".join(entries(text))]
    return "\n\n".join(parts)


def call(name: str, item: Any) -> str:
    parameters = inspect.signature(item).parameters.values()
    bare = [
        parameter.replace(annotation=parameter.empty) for parameter in parameters if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(bare)}"


def members(cls: type, skipped: type | None = None) -> Iterator[str]:
    """The public methods and properties, but for those that ``skipped`` has too."""
    for name in dir(cls):
        member = getattr(cls, name)
        if (
            name.startswith("_")
            or hasattr(tuple, name)
            or (skipped and member is getattr(skipped, name, None))
        ):
            continue
        if inspect.isfunction(member) or inspect.ismethod(member):
            yield f"#### `{call(name, member)}`\n\n{markdown(member)}"
        elif isinstance(member, property) and member.__doc__:
            yield f"#### `{name}`\n\n{markdown(member)}"


def sections() -> Iterator[str]:
    from hanbetsu._base import Classifier

    yield "# API reference\n\nWritten from the docstrings by `python docs/make_reference.py`."
    yield "## Every model\n\n### Shared methods and attributes"
    yield from members(Classifier)
    for module in map(importlib.import_module, MODULES):
        yield f"## `{module.__name__}`\n\n{markdown(module)}"
        for name in module.__all__:
            item = getattr(module, name)
            if inspect.isbuiltin(item):  # pybind11 puts the signature in the docstring.
                signature, _, text = item.__doc__.partition("\n")
                yield f"### `{re.sub(r': [^,)]*| -> .*', '', signature)}`\n\n{text.strip()}"
            elif callable(item):
                is_result = inspect.isclass(item) and not issubclass(item, Classifier)
                yield f"### `{name if is_result else call(name, item)}`\n\n{markdown(item)}"
            if inspect.isclass(item):
                yield from members(item, Classifier)


def page() -> str:
    return "\n\n".join(sections()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
