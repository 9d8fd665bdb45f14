"""Turns an annotated function into a typer command. The function returns the exit status.

typer's rich output is off, as importing rich would slow every `--help` and usage error.
"""

from collections.abc import Callable
from typing import Any, cast

import typer
from typer.core import TyperCommand, TyperGroup

Command = TyperCommand | TyperGroup


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A pasted list item, such as "- Lives in Porto", is an argument and no option."""
        items = [word for word in args if word.startswith("- ")]
        if items and "--" not in args:
            args = [*(word for word in args if word not in items), "--", *items]
        return super().parse_args(ctx, args)


def command(
    description: str | None, examples: str, cls: type[TyperCommand] = _Command
) -> Callable[[Callable[..., int]], Command]:
    def build(function: Callable[..., int]) -> Command:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(cls=cls, help=description, epilog=_epilog(examples))(function)
        return cast(Command, typer.main.get_command(app))

    return build


def group(description: str | None, examples: str, **commands: Command) -> Command:
    return TyperGroup(
        commands=dict(commands), help=description, epilog=_epilog(examples), rich_markup_mode=None
    )


def _epilog(examples: str) -> str:
    lines = (f"  {line}" for line in examples.strip().splitlines())
    return "\n".join(["\b", "examples:", *lines])  # \b keeps typer from rewrapping them
