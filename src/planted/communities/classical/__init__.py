"""The classical methods, for study and comparison. None is refined by belief propagation."""
