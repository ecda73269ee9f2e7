"""`planted theory`: can these groups be found?"""

import json
from typing import Any

import click

import planted
from planted.cli import options as shared
from planted.cli.answering import refuse_given
from planted.core.errors import InputError, probability

MODEL = ("groups", "degree", "snr", "a", "b", "c", "affinity", "sizes")


@click.command(short_help="Say whether groups of a given strength can be found.")
@click.option("--nodes", type=int, metavar="N", help="The graph's size.")
@click.option("--groups", "-k", type=int, metavar="K", help="The number of groups.")
@click.option("--degree", type=float, metavar="C", help="The mean degree, with --snr.")
@click.option("--snr", type=float, metavar="T", help="The signal-to-noise ratio.")
@click.option("--a", "-a", type=float, help="N times the chance of an edge inside a group.")
@click.option("--b", "-b", type=float, help="The same across groups.")
@click.option("--c", "-c", type=float, help="The same inside the second group, if it differs.")
@click.option("--affinity", type=shared.VALUE, metavar="MATRIX", help='The same for each two groups, as "5,1;1,5".')
@click.option("--sizes", type=shared.VALUE, metavar="LIST", help="The groups' proportions, as 1,3.")
@click.option("--share", type=float, metavar="P", help="The smaller of two groups' share. Alone, gives its regions.")
@click.option("--spike", type=float, metavar="STRENGTH", help="Describe the spiked Wigner matrix instead.")
@shared.as_json
def theory(nodes: int | None, share: float | None, spike: float | None, as_json: bool, **model: Any) -> None:
    """Say whether a block model's groups are detectable, and how well.

    Give --degree and --snr, or --a and --b, or --affinity.
    """
    facts = planted.communities.theory
    document: dict[str, Any]
    if spike is not None:
        refuse_given([*MODEL, "share", "nodes"], "--spike describes a large matrix")
        value, overlap = facts.spike(spike)
        document = {"eigenvalue": value, "overlap": overlap, "detectable": spike > 1}
        text = "Yes: the spike leaves the bulk." if spike > 1 else "No: at a strength of 1 or less, the bulk hides it."
        text += f"\nThe top eigenvalue is {value:.4g}, and its vector's squared overlap is {overlap:.3g}."
    elif share is not None and all(value is None for value in model.values()):
        spinodal, possible = facts.unbalanced_thresholds(share)
        document = {"spinodal": spinodal, "possible": possible, "easy": 1.0, "critical_share": facts.CRITICAL_SHARE}
        hard = f"hard from there to 1, and easy above. The spinodal is at {spinodal:.3f}."
        text = f"At large degree, recovery is impossible up to an snr of {possible:.3f}, "
        text += (
            hard if possible < 1 else f"and easy above. A hard region needs a share below {facts.CRITICAL_SHARE:.4f}."
        )
    else:
        if share is not None and model["sizes"] is not None:
            raise InputError("give --share or --sizes, not both.")
        sizes = {} if share is None else {"sizes": [probability("share", share), 1 - share]}
        outlook = facts.outlook(nodes, **(model | sizes))
        document, text = outlook.to_dict(), outlook.summary()
    click.echo(json.dumps(document) if as_json else text)
