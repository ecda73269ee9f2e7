from . import models as models
from .bicliques import Biclique as Biclique
from .bicliques import biclique as biclique
from .maximum import Clique as Clique
from .maximum import clique as clique
from .methods import BICLIQUE_METHODS as BICLIQUE_METHODS
from .methods import METHODS as METHODS
