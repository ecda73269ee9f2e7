"""The non-backtracking spectrum: a disc of noise, and a real outlier for each group. Name a graph file to add it."""

import sys
from pathlib import Path

from gallery import finish, panels

import planted
from planted.communities import adversaries, models, spectrum
from planted.report import plot_eigenvalues

GRAPHS = {
    "Erdős–Rényi, degree 4": lambda: models.erdos_renyi(500, degree=4).graph,
    "Two groups, 3 and 2.45": lambda: models.sbm(2000, a=3 + 2.45, b=3 - 2.45).graph,
    "Noise with four 5-cliques": lambda: (
        adversaries.add_cliques(models.erdos_renyi(500, degree=4), count=4, size=5).graph
    ),
    "Overlap, a = 9": lambda: models.overlapping(1200, shared=400, a=9).graph,
    "Overlap, a = 13": lambda: models.overlapping(1200, shared=400, a=13).graph,
}

if __name__ == "__main__":
    graphs = {name: make() for name, make in GRAPHS.items()}
    graphs |= {Path(path).parent.name or path: planted.read_graph(path) for path in sys.argv[1:2]}
    figure, axes = panels(3, 2)
    axes[-1].set_visible(len(graphs) == len(axes))
    for ax, (name, graph) in zip(axes, graphs.items(), strict=False):
        result = spectrum(graph, method="dense")
        plot_eigenvalues(result, ax)
        ax.set_title(name)
        print(f"{name}: bulk {result.bulk_radius:.2f}, outliers {result.outliers.round(2)}")
    finish(figure)
