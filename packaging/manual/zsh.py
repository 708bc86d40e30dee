"""Completion for zsh."""

import re
import shlex
from string import Template

from manual.description import Argument, Command, Program

SCRIPT = Template("""\
#compdef $program

local curcontext=$curcontext state state_descr line
local -A opt_args
local -a subcommands=(
  $commands
)
_arguments -C $program_options '1: :->command' '*:: :->arguments' && return
case $state,$words[1] in
  command,*) _describe command subcommands ;;
$cases
esac
""")


def escaped(text: str) -> str:
    return re.sub(r"[][:\\$`]", r"\\\g<0>", text)


def values(argument: Argument) -> str:
    return f"({' '.join(argument.choices)})" if argument.choices else "_files" if argument.value == "text" else " "


def option(argument: Argument) -> str:
    excludes = f"({' '.join(argument.excludes)})" if argument.excludes else ""
    start, summary = excludes + "*" * argument.repeats + argument.name, f"[{escaped(argument.help)}]"
    return shlex.quote(f"{start}={summary}:value:{values(argument)}" if argument.value else start + summary)


def positional(argument: Argument) -> str:
    start = "*:" if argument.repeats else ":" if argument.required else "::"
    return shlex.quote(f"{start}{escaped(argument.help)}:{values(argument)}")


def case(command: Command) -> str:
    words = ["_arguments -S", *map(option, command.options), *map(positional, command.positionals)]
    return f"  arguments,{command.name}) " + " \\\n    ".join(words) + " ;;"


def script(program: Program) -> str:
    return SCRIPT.safe_substitute(
        program=program.name,
        program_options=" ".join(map(option, program.options)),
        commands="\n  ".join(shlex.quote(f"{command.name}:{command.help}") for command in program.commands),
        cases="\n".join(map(case, program.commands)),
    )
