"""`boundtui completion`. The scripts are made from the parser, and start no Python when Tab is pressed."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Iterator
from shlex import quote
from typing import Literal, NamedTuple

from boundtui.cli.output import exact_result

ValueKind = Literal["none", "choice", "file", "folder", "ref", "text"]

_KIND_BY_METAVAR: dict[str, ValueKind] = {"DIR": "folder", "PATH": "file", "ENTRY": "file", "REV": "ref"}
_LIST_REFS = "git for-each-ref --format='%(refname:short)' refs/heads refs/remotes refs/tags 2>/dev/null"


class Argument(NamedTuple):
    """An option, or with an empty `flag` a positional argument."""

    flag: str
    help: str
    value: ValueKind
    choices: str  # separated by spaces


class CommandSyntax(NamedTuple):
    """A command and its arguments. `boundtui` itself has an empty name."""

    name: str
    summary: str
    arguments: list[Argument]

    @property
    def options(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.flag]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=list(_SCRIPTS), help="the shell to print a script for")
    parser.epilog = """\
examples:
  eval "$(boundtui completion bash)"      in ~/.bashrc
  eval "$(boundtui completion zsh)"       in ~/.zshrc, after compinit
  boundtui completion fish > ~/.config/fish/completions/boundtui.fish"""


def run(args: Namespace) -> int:
    parser = args.build_parser()
    subparsers = next(action.choices for action in parser._actions if isinstance(action.choices, dict))
    program = CommandSyntax("", "", _arguments(parser))
    commands = [CommandSyntax(name, summary, _arguments(subparsers[name])) for name, summary in args.summaries.items()]
    script = _SCRIPTS[args.shell](program, commands)
    exact_result("".join(f"{line}\n" for line in script))
    return 0


def _arguments(parser: ArgumentParser) -> list[Argument]:
    arguments = []
    for action in parser._actions:
        if action.help == SUPPRESS:
            continue
        choices = " ".join(action.choices or ())
        for flag in action.option_strings or [""]:
            arguments.append(Argument(flag=flag, help=action.help or "", value=_value_kind(action), choices=choices))
    return arguments


def _value_kind(action: Action) -> ValueKind:
    if action.nargs == 0:
        return "none"
    if action.choices:
        return "choice"
    return _KIND_BY_METAVAR.get(str(action.metavar), "text")


# bash

_BASH_START = """\
_boundtui() {
    local now=${COMP_WORDS[COMP_CWORD]} last=${COMP_WORDS[COMP_CWORD-1]} command= words= word at
    [[ $now == = ]] && now=
    [[ $last == = ]] && last=${COMP_WORDS[COMP_CWORD-2]}
    for ((at = 1; at < COMP_CWORD; at++)); do
        case ${COMP_WORDS[at]} in -C) ((++at)) ;; -*) ;; *) command=${COMP_WORDS[at]}; break ;; esac
    done
    COMPREPLY=()
    case $command/$last in"""
# A loop and not `compgen -W`, which would run a `$(...)` in a branch's name.
_BASH_END = """\
    esac
    while IFS= read -r word; do
        [[ -n $word && $word == "$now"* ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
    done <<<"${words// /$'\\n'}"
    return 0
}
complete -o default -F _boundtui boundtui"""


def _bash(program: CommandSyntax, commands: list[CommandSyntax]) -> Iterator[str]:
    yield _BASH_START
    for command in (program, *commands):
        for option in command.options:
            if option.value != "none":
                yield f"        {command.name}/{option.flag}) {_bash_value(option)} ;;"
        yield f"        {command.name}/*) {_bash_flags_or_positionals(command)} ;;"
    yield _BASH_END


def _bash_value(option: Argument) -> str:
    if option.value == "choice":
        return f"words={quote(option.choices)}"
    if option.value == "ref":
        return f"words=$({_LIST_REFS})"
    return "return"  # with no reply, bash falls back to file names


def _bash_flags_or_positionals(command: CommandSyntax) -> str:
    flags = " ".join(option.flag for option in command.options)
    choices = " ".join(argument.choices for argument in command.arguments if not argument.flag and argument.choices)
    return f"[[ $now == -* ]] && words={quote(flags)} || words={quote(choices or flags)}"


# zsh

_ZSH_ACTIONS = {"file": "_files", "folder": "_files -/", "ref": "_boundtui_refs", "text": " "}


def _zsh(program: CommandSyntax, commands: list[CommandSyntax]) -> Iterator[str]:
    known = " ".join(quote(f"{command.name}:{command.summary}") for command in commands)
    yield "#compdef boundtui"
    yield f'_boundtui_refs() {{ compadd -- ${{(f)"$({_LIST_REFS})"}} }}'
    yield "_boundtui() {"
    yield "    local context state state_descr line"
    yield "    local -A opt_args"
    yield f"    local -a known=({known})"
    yield f"    _arguments {' '.join(map(_zsh_spec, program.options))} ':: :->name' '*:: :->rest'"
    yield "    case $state/$words[1] in"
    yield "        name*) _describe command known ;;"
    for command in commands:
        yield f"        rest/{command.name}) _arguments {' '.join(map(_zsh_spec, command.arguments))} ;;"
    yield "    esac"
    yield "}"
    yield 'if [[ $funcstack[1] == _boundtui ]]; then _boundtui "$@"; else compdef _boundtui boundtui; fi'


def _zsh_spec(argument: Argument) -> str:
    """One argument, as `_arguments` describes it."""
    value = ""
    if argument.value != "none":
        value = ":value:" + _ZSH_ACTIONS.get(argument.value, f"({argument.choices})")
    if not argument.flag:
        return quote(value)
    equals = "=" if value and argument.flag.startswith("--") else ""
    description = argument.help.replace("[", r"\[").replace("]", r"\]")
    return quote(f"*{argument.flag}{equals}[{description}]{value}")


# fish

_FISH_START = """\
function __boundtui_in
    set -l words (commandline -opc)[2..-1]
    while test "$words[1]" = -C; and set -q words[3]
        set words $words[3..-1]
    end
    string match -q -- '-*' "$words[1]"; and set words
    test "$words[1]" = "$argv[1]"
end
complete -c boundtui -f"""
_FISH_VALUES = {
    "none": "",
    "file": "-r -F",
    "folder": "-x -a '(__fish_complete_directories)'",
    "ref": "-x -a " + quote(f"({_LIST_REFS})"),
    "text": "-x",
}


def _fish(program: CommandSyntax, commands: list[CommandSyntax]) -> Iterator[str]:
    yield _FISH_START
    for command in commands:
        yield f"complete -c boundtui -n __boundtui_in -a {command.name} -d {quote(command.summary)}"
    for command in (program, *commands):
        start = "complete -c boundtui -n " + quote(f"__boundtui_in {command.name}")
        for argument in command.arguments:
            if argument.flag:
                yield f"{start} {_fish_option(argument)}"
            elif command is not program and argument.choices:
                yield f"{start} -a {quote(argument.choices)}"


def _fish_option(option: Argument) -> str:
    flag = f"-l {option.flag[2:]}" if option.flag.startswith("--") else f"-s {option.flag[1:]}"
    value = _FISH_VALUES.get(option.value, f"-x -a {quote(option.choices)}")
    return f"{flag} -d {quote(option.help)} {value}".rstrip()


_SCRIPTS = {"bash": _bash, "zsh": _zsh, "fish": _fish}
