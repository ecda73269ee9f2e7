from . import models as models
from .completing import Completion as Completion
from .completing import complete as complete
from .methods import METHODS as METHODS
