"""`boundtui completion`. The scripts are made from the parser, and start no Python when Tab is pressed."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from shlex import quote
from typing import NamedTuple

from boundtui.cli.output import result

_REFS = "git for-each-ref --format='%(refname:short)' refs/heads refs/remotes refs/tags 2>/dev/null"
_KINDS = {"DIR": "folder", "PATH": "file", "ENTRY": "file", "REV": "ref"}


class Argument(NamedTuple):
    """An option, or with no `flag` a positional argument."""

    flag: str
    about: str
    kind: str  # what follows: "choice", "file", "folder", "ref", "text", or nothing
    choices: str


Commands = Mapping[str, list[Argument]]  # "" is boundtui itself


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=list(_SHELLS), help="the shell to print a script for")
    parser.epilog = """\
examples:
  eval "$(boundtui completion bash)"      in ~/.bashrc
  eval "$(boundtui completion zsh)"       in ~/.zshrc, after compinit
  boundtui completion fish > ~/.config/fish/completions/boundtui.fish"""


def run(args: Namespace) -> int:
    from boundtui.cli import COMMANDS, build_parser

    top = build_parser()
    parsers = next(action.choices for action in top._actions if isinstance(action.choices, dict))
    commands = {name: _words(parser) for name, parser in {"": top, **parsers}.items()}
    result("".join(f"{line}\n" for line in _SHELLS[args.shell](commands, COMMANDS)))
    return 0


def _words(parser: ArgumentParser) -> list[Argument]:
    def kind(action: Action) -> str:
        return "" if action.nargs == 0 else "choice" if action.choices else _KINDS.get(str(action.metavar), "text")

    return [
        Argument(flag, action.help or "", kind(action), " ".join(action.choices or ()))
        for action in parser._actions
        if action.help != SUPPRESS
        for flag in action.option_strings or [""]
    ]


def _bash(commands: Commands, summaries: Mapping[str, str]) -> Iterator[str]:
    yield """\
_boundtui() {
    local now=${COMP_WORDS[COMP_CWORD]} last=${COMP_WORDS[COMP_CWORD-1]} command= words= word at
    [[ $now == = ]] && now=
    [[ $last == = ]] && last=${COMP_WORDS[COMP_CWORD-2]}
    for ((at = 1; at < COMP_CWORD; at++)); do
        case ${COMP_WORDS[at]} in -C) ((++at)) ;; -*) ;; *) command=${COMP_WORDS[at]}; break ;; esac
    done
    COMPREPLY=()
    case $command/$last in"""
    for name, words in commands.items():
        for word in (word for word in words if word.flag and word.kind):
            # With no reply, bash falls back to file names.
            then = {"choice": f"words={quote(word.choices)}", "ref": f"words=$({_REFS})"}.get(word.kind, "return")
            yield f"        {name}/{word.flag}) {then} ;;"
        flags, choices = (" ".join(word.flag for word in words if word.flag), _positional(words))
        otherwise = f"[[ $now == -* ]] && words={quote(flags)} || words={quote(choices or flags)}"
        yield f"        {name}/*) {otherwise} ;;"
    # Not `compgen -W`, which would run a `$(...)` in a branch's name.
    yield """\
    esac
    while IFS= read -r word; do
        [[ -n $word && $word == "$now"* ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
    done <<<"${words// /$'\\n'}"
    return 0
}
complete -o default -F _boundtui boundtui"""


def _positional(words: list[Argument]) -> str:
    return " ".join(word.choices for word in words if not word.flag and word.choices)


def _zsh(commands: Commands, summaries: Mapping[str, str]) -> Iterator[str]:
    actions = {"file": "_files", "folder": "_files -/", "ref": "_boundtui_refs", "text": " "}

    def spec(word: Argument) -> str:
        value = f":value:{actions.get(word.kind) or f'({word.choices})'}" if word.kind else ""
        about = word.about.replace("[", r"\[").replace("]", r"\]")
        equals = "=" * bool(word.kind and word.flag.startswith("--"))
        return quote(f"*{word.flag}{equals}[{about}]{value}" if word.flag else value)

    yield f'#compdef boundtui\n_boundtui_refs() {{ compadd -- ${{(f)"$({_REFS})"}} }}'
    yield "_boundtui() {\n    local context state state_descr line\n    local -A opt_args"
    yield f"    local -a known=({' '.join(quote(f'{name}:{about}') for name, about in summaries.items())})"
    yield f"    _arguments {' '.join(spec(word) for word in commands[''] if word.flag)} ':: :->name' '*:: :->rest'"
    yield "    case $state/$words[1] in\n        name*) _describe command known ;;"
    for name in summaries:
        yield f"        rest/{name}) _arguments {' '.join(map(spec, commands[name]))} ;;"
    yield '    esac\n}\nif [[ $funcstack[1] == _boundtui ]]; then _boundtui "$@"; else compdef _boundtui boundtui; fi'


def _fish(commands: Commands, summaries: Mapping[str, str]) -> Iterator[str]:
    values = {"file": "-r -F", "folder": "-x -a '(__fish_complete_directories)'", "text": "-x", "": ""}
    values["ref"] = f"-x -a {quote(f'({_REFS})')}"
    yield """\
function __boundtui_in
    set -l words (commandline -opc)[2..-1]
    while test "$words[1]" = -C; and set -q words[3]
        set words $words[3..-1]
    end
    string match -q -- '-*' "$words[1]"; and set words
    test "$words[1]" = "$argv[1]"
end
complete -c boundtui -f"""
    for name, about in summaries.items():
        yield f"complete -c boundtui -n __boundtui_in -a {name} -d {quote(about)}"
    for name, words in commands.items():
        start = f"complete -c boundtui -n {quote(f'__boundtui_in {name}')}"
        for word in words:
            if word.flag:
                flag = f"-l {word.flag[2:]}" if word.flag.startswith("--") else f"-s {word.flag[1:]}"
                value = values.get(word.kind, f"-x -a {quote(word.choices)}")
                yield f"{start} {flag} -d {quote(word.about)} {value}".rstrip()
            elif name and word.choices:
                yield f"{start} -a {quote(word.choices)}"


_SHELLS = {"bash": _bash, "zsh": _zsh, "fish": _fish}
