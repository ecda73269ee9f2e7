"""The UAI competitions' files of graphical models, and of evidence."""

import math

from planted.core.errors import InputError
from planted.core.words import quoted
from planted.io.sources import PathLike, blaming
from planted.io.tokens import Tokens
from planted.markov.model import Model


def read_uai(path: PathLike) -> Model:
    """Read a Markov or Bayesian network. Its tables are used as written, normalised or not."""
    with blaming(path):
        tokens = Tokens(path)
        if (kind := tokens.word("the heading")).upper() not in ("MARKOV", "BAYES"):
            raise tokens.refusal(f"a UAI file starts with MARKOV or BAYES, not {quoted(kind)}.")
        states = tokens.wholes(tokens.whole("the number of variables"), "the list of states")
        scopes = []
        for at in range(tokens.whole("the number of factors")):
            scopes.append(tokens.wholes(tokens.whole(f"the scope of factor {at}"), f"the scope of factor {at}"))
            if max(scopes[-1], default=-1) >= len(states):
                raise tokens.refusal(
                    f"factor {at} names variable {max(scopes[-1])}, and the last is {len(states) - 1}."
                )
        tables = []
        for at, scope in enumerate(scopes):
            size, needed = tokens.whole(f"the table of factor {at}"), math.prod(states[each] for each in scope)
            if size != needed:
                raise tokens.refusal(
                    f"the table of factor {at} has {size:,} entries, and its variables need {needed:.6g}."
                )
            tables.append(tokens.numbers(size, f"the table of factor {at}"))
        tokens.end("the last table")
        return Model(states, zip(scopes, tables, strict=True))


def read_evidence(path: PathLike) -> dict[int, int]:
    """Read a count, and that many pairs of a variable and its state. An older form starts with 1, for one sample."""
    with blaming(path):
        tokens = Tokens(path)
        if tokens.left % 2 == 0 and tokens.whole("the number of samples") != 1:
            raise tokens.refusal("evidence is a count, and then that many pairs of a variable and its state.")
        pairs, observed = tokens.wholes(2 * tokens.whole("the count"), "the evidence"), dict[int, int]()
        tokens.end("the last observation")
        for variable, state in zip(pairs[::2], pairs[1::2], strict=True):
            if observed.setdefault(variable, state) != state:
                raise InputError(f"variable {variable} is observed in two states.")
        return observed
