from .assessment import Assessment as Assessment
from .assessment import assess as assess
from .methods import METHODS as METHODS
from .recovery import recover as recover
from .result import Communities as Communities
from .result import GroupEvidence as GroupEvidence
from .comparison import Comparison as Comparison
