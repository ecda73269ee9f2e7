"""One self-contained HTML page for any result."""

from functools import cache
from pathlib import PurePath
from pkgutil import resolve_name
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from planted.core.errors import InputError
from planted.core.progress import announce
from planted.core.result import Result
from planted.report.style import data_url

# For each kind of result, its page's heading and the function that gives its sections.
PAGES = {
    "Spectrum": ("Spectrum of", "spectra:sections"),
    "Labelling": ("Labels for", "parities:sections"),
    "Clique": ("A clique in", "cliques:sections"),
    "Biclique": ("A block in", "cliques:block_sections"),
    "Clustering": ("Clusters in", "clustering:sections"),
    "Medoids": ("Clusters in", "clustering:sections"),
    "Completion": ("Completing", "recovery:completion_sections"),
    "SparseSignal": ("A sparse signal for", "recovery:sparse_sections"),
    "Decoding": ("Decoding with", "recovery:decoding_sections"),
    "Alignment": ("Aligning", "recovery:alignment_sections"),
    "Decomposition": ("Components of", "recovery:tensor_sections"),
    "Topics": ("Topics in", "moments:topic_sections"),
    "Mixture": ("A mixture for", "moments:mixture_sections"),
    "Views": ("Classes in", "moments:view_sections"),
    "HiddenChain": ("Hidden states in", "moments:chain_sections"),
    "Reconstruction": ("The root of", "sections:root_sections"),
    "Cut": ("A cut of", "parities:sections"),
    "Assignment": ("The most likely assignment of", "parities:assignment_sections"),
}


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader("planted.report"), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters["data_url"] = data_url
    return templates


def page(data: Any, result: Result, *, title: str = "the data", comparison: Any = None) -> str:
    """Return a page that explains a result to someone who is no specialist.

    Args:
        data: The first argument of the call that gave the result.
        comparison: For groups in a graph, what `result.compare` returned.
    """
    announce("drawing the report")
    kind, shared = type(result).__name__, {"title": PurePath(title).name, "result": result}
    if kind == "Communities":
        contents = resolve_name("planted.report.communities:contents")(data, result)
        return _templates().get_template("communities.html").render(comparison=comparison, **contents, **shared)
    if kind not in PAGES:
        raise InputError(f"there is no report for a {kind}.")
    heading, location = PAGES[kind]
    sections = resolve_name(f"planted.report.{location}")(data, result)
    return _templates().get_template("result.html").render(heading=heading, sections=sections, **shared)
