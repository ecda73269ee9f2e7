from . import models as models
from .cutting import Cut as Cut
from .cutting import bisect as bisect
from .cutting import max_cut as max_cut
from .methods import BISECTION_METHODS as BISECTION_METHODS
from .methods import METHODS as METHODS
