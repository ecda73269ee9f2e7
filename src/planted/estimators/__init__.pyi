from .annotation import annotate as annotate
from .clustering import KMeans as KMeans
from .clustering import KMedoids as KMedoids
from .communities import Communities as Communities
from .latent import GaussianMixture as GaussianMixture
from .latent import LowRankImputer as LowRankImputer
from .latent import Topics as Topics
