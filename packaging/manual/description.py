"""A program's command line, as its hidden --describe prints it (core/cli/command_line.cpp)."""

import json
import subprocess
from dataclasses import dataclass


@dataclass(frozen=True)
class Argument:
    name: str  # "--repo" or "DIR"
    help: str
    value: str  # "text" or "number"; empty for a flag
    choices: list[str]
    default: str
    required: bool
    repeats: bool
    excludes: list[str]


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    example: str
    positionals: list[Argument]
    options: list[Argument]


@dataclass(frozen=True)
class Program:
    name: str
    help: str
    version: str
    options: list[Argument]
    commands: list[Command]


def describe(path: str) -> Program:
    found = json.loads(subprocess.run([path, "--describe"], stdout=subprocess.PIPE, check=True).stdout)
    commands = []
    for command in found["commands"]:
        arguments = [Argument(**argument) for argument in command["arguments"]]
        options = [argument for argument in arguments if argument.name.startswith("-")]
        positionals = [argument for argument in arguments if argument not in options]
        commands.append(Command(command["name"], command["help"], command["example"], positionals, options))
    options = [Argument(**argument) for argument in found["arguments"]]
    return Program(found["name"], found["help"], found["version"], options, commands)
