from .results import Sweep as Sweep
from .results import read_sweep as read_sweep
from .sweeping import sweep as sweep
