from . import models as models
from .algebra import khatri_rao as khatri_rao
from .algebra import similarity as similarity
from .data import Coordinates as Coordinates
from .decomposition import Decomposition as Decomposition
from .decomposition import decompose as decompose
from .methods import METHODS as METHODS
