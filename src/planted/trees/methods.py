"""The table of methods."""

from planted.core.methods import Method, MethodTable

METHODS = MethodTable(
    "planted.trees",
    Method("auto", "votes:beliefs", "Belief propagation."),
    Method("bp", "votes:beliefs", "Belief propagation, which is exact on a tree."),
    Method("majority", "votes:majority", "The commonest observed label."),
    Method("recursive-majority", "votes:recursive_majority", "Each node takes the commonest vote of its children."),
)
