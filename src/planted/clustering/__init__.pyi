from . import models as models
from .means import Clustering as Clustering
from .means import certify as certify
from .means import kmeans as kmeans
from .medians import Medoids as Medoids
from .medians import kmedian as kmedian
from .methods import MEDIAN_METHODS as MEDIAN_METHODS
from .methods import METHODS as METHODS
