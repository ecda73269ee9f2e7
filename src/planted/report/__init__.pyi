from .communities import page as page
from .figures import plot_adjacency as plot_adjacency
from .figures import plot_graph as plot_graph
from .figures import plot_sizes as plot_sizes
from .figures import plot_spectrum as plot_spectrum
