"""The man page."""

import re

from manual.description import Argument, Command, Program

CLOSING = r""".SH EXIT STATUS
.TP
.B 0
The command is done, and its result is on disk.
.TP
.B 1
It failed. The message on standard error names the cause and the remedy.
.TP
.B 2
The command line is wrong.
.SH SEE ALSO
.BR sprout (1),
.BR sprout\-ops (1)
.PP
The guides are in
.I share/doc/sprout
under the prefix that Sprout is installed in.
"""


def text(words: str) -> str:
    """So that it is shown, and can be copied, as written."""
    for plain, escaped in ("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("~", r"\(ti"), ("^", r"\(ha"), ("`", r"\(ga"):
        words = words.replace(plain, escaped)
    return re.sub(r"^\.", r"\\&.", words, flags=re.MULTILINE)


def usage(argument: Argument) -> str:
    if not argument.name.startswith("-"):
        return rf"\fI{text(argument.name)}\fR" + "..." * argument.repeats
    word = "N" if argument.value == "number" else argument.name.rpartition("-")[2].upper()
    value = text("|".join(argument.choices)) or rf"\fI{word}\fR"
    return rf"\fB{text(argument.name)}\fR" + (rf"\~{value}" if argument.value else "")


def entry(argument: Argument) -> list[str]:
    sentences = [argument.help]
    if argument.choices and not argument.name.startswith("-"):
        sentences.append(f"One of: {', '.join(argument.choices)}")
    if argument.default:
        sentences.append(f"The default is {argument.default}")
    if argument.excludes:
        sentences.append(f"Not with {' or '.join(argument.excludes)}")
    return [".TP", usage(argument), *(text(sentence) + "." for sentence in sentences)]


def section(program: Program, command: Command, shared: list[Argument]) -> list[str]:
    options = [option for option in command.options if option not in shared]
    words = [usage(each) if each.required else f"[{usage(each)}]" for each in command.positionals]
    words += [usage(option) for option in options if option.required]
    if not all(option.required for option in options):
        words.append(r"[\fIOPTION\fR...]")
    lines = [f".SS {text(command.name)}", " ".join([rf"\fB{text(program.name)} {text(command.name)}\fR", *words])]
    lines += [".PP", text(command.help) + "."]
    for argument in command.positionals + options:
        lines += entry(argument)
    return lines + [".PP", "Example:", ".IP", text(command.example)]


def page(program: Program) -> str:
    name = text(program.name)
    shared = [each for each in program.commands[0].options if all(each in other.options for other in program.commands)]
    lines = [f'.TH {name.upper()} 1 "" "Sprout {program.version}" "Sprout Manual"', ".nh", ".ad l"]
    lines += [".SH NAME", rf"{name} \- {text(program.help[0].lower() + program.help[1:].rstrip('.'))}"]
    lines += [".SH SYNOPSIS", rf"\fB{name}\fR \fICOMMAND\fR [\fIARGUMENT\fR...]", ".br"]
    lines += [rf"\fB{name}\fR " + " | ".join(map(usage, program.options)), ".SH OPTIONS", "Every command takes these."]
    for option in shared:
        lines += entry(option)
    lines.append(".SH COMMANDS")
    for command in program.commands:
        lines += section(program, command, shared)
    return "\n".join(lines) + "\n" + CLOSING
