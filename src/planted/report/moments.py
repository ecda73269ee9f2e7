"""Reports of topic, mixture and hidden Markov models."""

from typing import Any

import numpy as np

from planted.moments.chains import HiddenChain
from planted.moments.documents import Topics
from planted.moments.mixtures import Mixture
from planted.moments.views import Views
from planted.report.clustering import cluster_sections
from planted.report.sections import Section, table_of
from planted.report.style import INK, SIGNAL, axes, colours, figure_of


def topic_sections(_: Any, result: Topics) -> list[Section]:
    ax, numbers = axes(None, 9, 2.6), np.arange(len(result.weights))
    ax.bar(numbers, result.weights, color=colours(numbers))
    ax.set(xlabel="Topic", ylabel="Share of the documents")
    words = np.array([", ".join(top) for top in result.top_words(15)], object)
    table = table_of({"topic": numbers, "share": result.weights, "words": words})
    return [Section("The topics", "The words are those that most set a topic apart.", figure_of(ax), table)]


def mixture_sections(points: Any, result: Mixture) -> list[Section]:
    sections = cluster_sections(points, result.labels)
    if result.evidence:
        ax = axes(None, 8, 3)
        ax.plot(np.arange(len(result.evidence.bic)) + 1, result.evidence.bic, "o-", color=INK, markersize=3)
        ax.axvline(result.k, color=SIGNAL)
        ax.set(xlabel="Components", ylabel="BIC")
        sections.append(
            Section("Why this many?", "BIC weighs the fit against the parameters. Lower is better.", figure_of(ax))
        )
    return sections


def view_sections(views: Any, result: Views) -> list[Section]:
    return cluster_sections(np.column_stack(views), result.labels)


def chain_sections(_: Any, result: HiddenChain) -> list[Section]:
    sections = []
    for heading, caption, table in (
        ("Transitions", "The chance of moving from each row's state to each column's.", result.transitions),
        ("Emissions", "For each row's state, the chance of each symbol, or the mean of each value.", result.emissions),
    ):
        ax = axes(None, 7, 3.5)
        figure_of(ax).colorbar(ax.imshow(table[:, :500], aspect="auto", cmap="Blues", interpolation="none"))
        sections.append(Section(heading, caption, figure_of(ax)))
    ax = axes(None, 9, 2.4)
    ax.plot(max(result.states, key=len)[:1000], drawstyle="steps-post", color=INK, linewidth=0.8)
    ax.set(xlabel="Step", ylabel="State")
    return [*sections, Section("A path", "The likeliest states at the start of the longest sequence.", figure_of(ax))]
