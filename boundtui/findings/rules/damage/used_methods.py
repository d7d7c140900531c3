"""Methods that were deleted, though a file that did not change still calls them.

Without types a call cannot be tied to its method, so this speaks only where the text leaves no doubt: the type gets
no methods from elsewhere, and the caller says which type its variable has.
"""

import re
from collections.abc import Sequence, Set

from boundtui.findings.edits import FileEdit
from boundtui.findings.expressions import words
from boundtui.languages.outline import Outline, Symbol

# Ways to have methods that the file does not spell out: look-ups at run time, generators, and Rust's traits.
_HIDDEN_METHODS = r"__getattr|setattr\(|\bProxy\(|\.prototype\b|Object\.assign\(|lombok|\bDeref\b|macro_rules!"
# Methods that every value of a language has, or that Rust derives or supplies through a standard trait.
_BUILT_IN = r"__\w+__|toString|equals|hashCode|valueOf|constructor|clone|default|to_string|from|into|try_\w+|eq|cmp"


def lost_methods(old: Outline, new: Outline, edit: FileEdit, edits: Sequence[FileEdit]) -> set[Symbol]:
    """The methods that a type lost, and that cannot have come to it in another way."""
    lost = {
        symbol
        for symbol in old.symbols
        if symbol.callable and symbol.owner in new.defines and not re.fullmatch(_BUILT_IN, symbol.name)
    }
    lost = {symbol for symbol in lost if symbol.name not in new.names and symbol.name not in new.methods}
    if not lost or re.search(_HIDDEN_METHODS, edit.after):
        return set()
    may_have_moved = words("\n".join(other.added for other in edits))
    return {symbol for symbol in lost if symbol.name not in may_have_moved and _stands_alone(symbol.owner, new, edit)}


def _stands_alone(owner: str, outline: Outline, edit: FileEdit) -> bool:
    """Whether a type has no base, embedded type, trait or decorator that could supply the method."""
    symbol = next(each for each in outline.symbols if each.name == owner and not each.owner)
    lines = edit.after.split("\n")
    name = re.escape(owner)
    has_base = rf"\b(?:class|interface|enum|record|trait) {name}\b(?:\(|[^{{\n]*(?:\s+(?:extends|implements)\b|: \w))"
    has_trait = rf"\bimpl\b[^{{]*\bfor {name}\b"
    is_decorated = rf"(?m)^@(?!dataclass).*\n(?:export )?(?:public |final )*class {name}\b"
    if re.search(f"{is_decorated}|{has_base}|{has_trait}", edit.after):
        return False
    definition = "\n".join(lines[symbol.line - 1 : symbol.end])
    embeds_a_type = r"(?m)(?:^|\{)[ \t]*\*?[\w.]+(?:\[.*\])?[ \t]*(?://.*|`.*|\})?$"
    return not (re.search(rf"{name}\S* struct\b", definition) and re.search(embeds_a_type, definition))


def called_methods(methods: Set[Symbol], user_text: str) -> set[Symbol]:
    """Those that the text calls on their type, or on a variable that holds nothing but that type."""
    code = re.sub(r"(?m)(?:^|\s)(?://|# |/?\* ).*", "", user_text)
    return {method for method in methods if _is_called(method, code)}


def _is_called(method: Symbol, code: str) -> bool:
    owner = re.escape(method.owner)
    call = rf"(?:\.|::){re.escape(method.name)}\("
    if re.search(rf"\b{owner}(?:\([^()]*\))?{call}", code):
        return True
    receivers = set(re.findall(rf"(?<![\w.])(\w+){call}", code)) - {"self", "this"}
    return any(_holds_only(receiver, owner, code) for receiver in receivers)


def _holds_only(variable: str, owner: str, code: str) -> bool:
    """Whether the variable is made as, or declared as, that type, and is never given anything else."""
    qualifier = r"(?:\w+(?:\.|::))*"
    made = rf"(?:new |&)?{qualifier}(?:New)?{owner}(?:::new|::default)?(?:<[^<>]*>)?[({{](?!.*\)\s*\.)"
    values = re.findall(rf"(?<![\w.]){variable}(?:: [^=\n]+)? :?= (.*)", code)
    if not all(re.match(made, value) for value in values):
        return False
    declared = rf"\b{owner} {variable}\b|\b{variable}(?:: &?(?:mut )?| \*?){qualifier}{owner}\b(?![.:])"
    return bool(values or re.search(declared, code))
