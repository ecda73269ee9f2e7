from . import models as models
from . import theory as theory
from .grids import Grid as Grid
from .methods import METHODS as METHODS
from .recovery import recover as recover
from .result import Labelling as Labelling
