from .annotation import annotate as annotate
from .clustering import KMeans as KMeans
from .clustering import KMedoids as KMedoids
from .communities import Communities as Communities
