from . import models as models
from .inference import Assignment as Assignment
from .inference import most_likely as most_likely
from .methods import METHODS as METHODS
from .model import Model as Model
