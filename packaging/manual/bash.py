"""Completion for bash."""

import shlex
from collections.abc import Iterable
from string import Template

from manual.description import Command, Program

# Where it offers no word, `-o default` has bash offer file names.
SCRIPT = Template("""\
_$function() {
  local current=$2 options= valued= words= awaited= position=0 word
  local -A choices=()
  case $((COMP_CWORD > 1)),${COMP_WORDS[1]} in
    0,*) options=$program_options choices[0]=$commands ;;
$cases
  esac
  # Bash makes three words of --name=value, and of s3://bucket.
  local glued=
  for word in "${COMP_WORDS[@]:2:COMP_CWORD > 2 ? COMP_CWORD - 2 : 0}"; do
    if [[ $word == -- ]]; then return
    elif [[ $word == [=:] ]]; then glued=1
    elif [[ $awaited || $glued ]]; then awaited= glued=
    elif [[ " $valued " == *" $word "* ]]; then awaited=$word
    elif [[ $word != -* ]]; then ((++position))
    fi
  done
  if [[ -z $awaited && $current == -* ]]; then words=$options; else words=${choices[${awaited:-$position}]-}; fi
  [[ -z $words ]] || compopt +o default
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _$function $program
""")


def quoted(words: Iterable[str]) -> str:
    return shlex.quote(" ".join(words))


def case(command: Command) -> str:
    settings = [f"options={quoted(option.name for option in command.options)}"]
    settings.append(f"valued={quoted(option.name for option in command.options if option.value)}")
    for place, argument in [*enumerate(command.positionals), *((option.name, option) for option in command.options)]:
        if argument.choices:
            settings.append(f"choices[{place}]={quoted(argument.choices)}")
    return f"    1,{command.name}) {' '.join(settings)} ;;"


def script(program: Program) -> str:
    return SCRIPT.safe_substitute(
        function=program.name.replace("-", "_"),
        program=program.name,
        program_options=quoted(option.name for option in program.options),
        commands=quoted(command.name for command in program.commands),
        cases="\n".join(map(case, program.commands)),
    )
