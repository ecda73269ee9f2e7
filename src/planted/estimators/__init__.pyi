from .annotation import annotate as annotate
from .communities import Communities as Communities
