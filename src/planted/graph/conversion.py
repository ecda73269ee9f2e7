from planted.graph.graph import Graph
import numpy as np
def as_graph(g): return g if isinstance(g,Graph) else Graph(np.arange(g.shape[0]),g)
