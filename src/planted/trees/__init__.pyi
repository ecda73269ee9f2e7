from . import models as models
from . import theory as theory
from .methods import METHODS as METHODS
from .reconstruction import Reconstruction as Reconstruction
from .reconstruction import reconstruct as reconstruct
from .tree import Tree as Tree
