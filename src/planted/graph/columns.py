"""Which columns of a table of edges hold the ends and the weight."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from planted.core.errors import InputError
from planted.core.words import quoted

OPTIONS = "--source, --target, --weight or --unweighted"
END_WORDS = [
    pair.split("/")
    for pair in [
        "source/target",
        "from/to",
        "src/dst",
        "src/dest",
        "src/tgt",
        "src/trg",
        "source/dest",
        "source/destination",
        "origin/destination",
        "start/end",
        "head/tail",
        "sender/receiver",
        "sender/recipient",
        "parent/child",
        "ego/alter",
        "citing/cited",
        "caller/callee",
        "follower/followee",
        "follower/followed",
        "u/v",
        "i/j",
    ]
]
WEIGHT_WORDS = {"weight", "weights", "edgeweight", "wt", "w"}
AMOUNT_WORDS = {"value", "score", "combinedscore", "count", "strength", "freq", "frequency", "similarity", "sign", "n"}
INDEX_WORDS = {"", "unnamed0", "index", "id", "edgeid", "edge", "row", "no", "key"}
TIME_WORDS = re.compile(r"(date|unix)?time(stamp)?s?|ts|t|date|year|month|day|(created|updated)(at)?|epoch")


class Content(Enum):
    """What a column's values look like."""

    EMPTY = auto()
    TEXT = auto()
    NUMBERS = auto()
    ROW_NUMBERS = auto()
    TIMES = auto()

    @classmethod
    def of_numbers(cls, numbers: Sequence[float]) -> "Content":
        if len(numbers) > 4 and numbers[0] in (0, 1) and all(n == numbers[0] + at for at, n in enumerate(numbers)):
            return cls.ROW_NUMBERS
        # Unix times from 1985 to 2100, in seconds or finer, and dates written as 20240131.
        spans = [(4.7e8 * unit, 4.1e9 * unit) for unit in (1, 1e3, 1e6, 1e9)] + [(19700101, 21001231)]
        timed = any(low <= min(numbers) < max(numbers) <= high for low, high in spans)
        return cls.TIMES if timed and max(numbers) < 2.5 * min(numbers) else cls.NUMBERS


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """The user's choices. A column is a name from the header, or a position counted from 1."""

    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | None = None
    label: str | int | None = None
    unweighted: bool = False
    bipartite: bool = False
    directed: bool = False

    def __post_init__(self) -> None:
        if self.unweighted and self.weight is not None:
            raise InputError("--weight and --unweighted contradict each other. Give only one.")

    @property
    def columns(self) -> list[str | int]:
        return [column for column in (self.source, self.target, self.weight, self.label) if column is not None]


@dataclass(frozen=True)
class Roles:
    source: int
    target: int
    weight: int | None
    label: int | None
    notice: str


def plain(name: str) -> str:
    """Reduce a header cell to lower-case letters and digits."""
    return re.sub(r"[\W_]", "", name.casefold())


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """Find the two columns whose names say that they are the ends, as source and target, or id_from and id_to, do."""
    names = [plain(name) for name in header[:100]]
    for exact in True, False:
        for first, second in END_WORDS:
            for at, name in enumerate(names):
                affixed = len(first) > 2 and (name.startswith(first) or name.endswith(first))
                partner = name.replace(first, second, 1)
                if (name == first if exact else affixed) and partner in names:
                    return at, names.index(partner)
    return None


def paired_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """Find two columns named like node1 and node2, or gene_a and gene_b."""
    names = [plain(name) for name in header[:100]]
    for at, name in enumerate(names):
        for first, second in "12", "ab", "xy", "01":
            if name.endswith(first) and not name.isdigit() and name[:-1] + second in names:
                return at, names.index(name[:-1] + second)
    return None


def find_column(header: Sequence[str] | None, width: int, column: str | int) -> int:
    """Return the position of the column that a user named or numbered."""
    if header and isinstance(column, str):
        for same in str, plain:
            if (matches := [at for at, name in enumerate(header) if same(name) == same(column)]) and same(column):
                return matches[0]
    if str(column).isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    choices = ", ".join(map(quoted, header[:12])) if header else f"numbered 1 to {width}"
    raise InputError(f"there is no column {quoted(column)}. The columns are {choices}.")


def choose_roles(header: Sequence[str] | None, width: int, content: Callable[[int], Content], wanted: Wanted) -> Roles:
    """Decide each column's role, or refuse where a guess could be wrong."""
    names = [plain(name) for name in header] if header else [None] * width

    def called(column: int) -> str:
        return quoted(header[column]) if header and header[column] else f"column {column + 1}"

    given = wanted.source, wanted.target, wanted.weight, wanted.label
    source, target, weight, label = (None if each is None else find_column(header, width, each) for each in given)
    spare = [at for at in range(width) if at not in (source, target, weight, label) and content(at) != Content.EMPTY]
    ends = header and (named_ends(header) or paired_ends(header))
    candidates = [at for at in ends or () if at in spare]
    if source is None and target is None and len(candidates) < 2 and len(spare) > 2:
        first, numeric = spare[0], [content(at) != Content.TEXT for at in spare[:3]]
        timed = TIME_WORDS.fullmatch(names[first] or "")
        if timed or (names[first] in INDEX_WORDS and (content(first) == Content.ROW_NUMBERS or not names[first])):
            spare = spare[1:]
        elif content(first) == Content.TIMES != content(spare[1]) or numeric == [True, False, False]:
            raise InputError(f"{called(first)} does not look like the nodes. Name the columns with {OPTIONS}.")
    candidates += sorted((at for at in spare if at not in candidates), key=lambda at: _is_weight(names[at]))
    if sum(not _is_weight(names[at]) for at in candidates) < (source is None) + (target is None):
        raise InputError("there is only one column of nodes, and an edge needs two.")
    source = candidates.pop(0) if source is None else source
    target = candidates.pop(0) if target is None else target
    if source == target:
        raise InputError(f"{called(source)} cannot be both the source and the target.")
    others = sorted(candidates)
    if weight is None and not wanted.unweighted:
        weight = _weight_column(names, others, content, called)
    notice = f"Read edges from {called(source)} to {called(target)}, "
    notice += "with no weights." if weight is None else f"weighted by {called(weight)}."
    if ignored := [at for at in others if at != weight]:
        notice += f" Ignored {', '.join(map(called, ignored[:6]))}{' and more' if len(ignored) > 6 else ''}."
    guessed = ignored or (weight is not None and names[weight] not in WEIGHT_WORDS)
    if guessed and not (wanted.columns or wanted.unweighted):
        notice += f" To choose otherwise, pass {OPTIONS}."
    return Roles(source, target, weight, label, notice)


def _is_weight(name: str | None) -> bool:
    return name in WEIGHT_WORDS and name != "w"  # After v, it is a node.


def _weight_column(
    names: Sequence[str | None], others: list[int], content: Callable[[int], Content], called: Callable[[int], str]
) -> int | None:
    numeric = [at for at in others if content(at) in (Content.NUMBERS, Content.ROW_NUMBERS)]
    unexplained = [at for at in numeric if names[at] not in INDEX_WORDS and not TIME_WORDS.fullmatch(names[at] or "")]
    choices = (
        [at for at in others if names[at] in WEIGHT_WORDS]
        or [at for at in others if names[at] in AMOUNT_WORDS and content(at) != Content.TEXT]
        or unexplained
    )
    if len(choices) > 1:
        listed = " or ".join(map(called, choices[:4]))
        raise InputError(f"the weight could be {listed}. Choose with --weight, or pass --unweighted.")
    timed = [at for at in others if content(at) == Content.TIMES and not TIME_WORDS.fullmatch(names[at] or "")]
    if timed and not choices:
        raise InputError(
            f"{called(timed[0])} looks like timestamps, not weights. Pass --unweighted to ignore it, or "
            f"--weight {timed[0] + 1} to use it. --source and --target choose the nodes' columns."
        )
    return choices[0] if choices else None
