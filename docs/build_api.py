"""``python docs/build_api.py`` rewrites docs/api.md from the docstrings."""

import inspect
import re
from pathlib import Path

import tellapart as ta

PAGE = Path(__file__).with_name("api.md")
HEADER = """# API reference

Made from the docstrings by `python docs/build_api.py`.
`help(ta.NAME)` adds parameters and examples.
"""


def public_names(module):
    names = getattr(module, "__all__", None) or [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]
    return {name: getattr(module, name) for name in sorted(names, key=str.lower)}


def call_form(name, value):
    """The name with its parameters, without types, and with defaults that are plain values."""
    if not (inspect.isfunction(value) or inspect.isfunction(getattr(value, "__init__", None))):
        return name
    parameters = [
        p.replace(annotation=p.empty, default=p.default if is_plain(p.default) else ...)
        for p in inspect.signature(value).parameters.values()
        if p.name != "self"
    ]
    return name + str(inspect.Signature(parameters)).replace("=Ellipsis", "=...")


def is_plain(default):
    return default is inspect.Parameter.empty or isinstance(default, int | float | str | None)


def is_result(value):
    """Whether it is a class that users receive, and do not build."""
    text = value.__doc__ or ""
    return inspect.isclass(value) and "Attributes\n" in text and "Parameters\n" not in text


def definition(value):
    """The docstring up to its first section or example."""
    text = re.split(r"^(?:\w[\w ]*\n-{3,}|>>> )", inspect.getdoc(value) or "", flags=re.M)[0]
    return text.strip().replace("``", "`")


def entries(module, prefix):
    named = public_names(module)
    yield f"## `{prefix}`"
    for name, value in named.items():
        if callable(value):
            title = name if is_result(value) else call_form(name, value)
            yield f"### `{title}`\n\n{definition(value)}"
            methods = [
                f"- `.{call_form(key, member)}`: {definition(member).splitlines()[0]}"
                for key, member in (vars(value) if inspect.isclass(value) else {}).items()
                if inspect.isfunction(member) and member.__doc__ and not key.startswith("_")
            ]
            if methods:
                yield "\n".join(methods)
    for name, value in named.items():
        if inspect.ismodule(value):
            yield from entries(value, f"{prefix}.{name}")


def page():
    return HEADER + "\n" + "\n\n".join(entries(ta, "ta")) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
