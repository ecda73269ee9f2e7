"""The graph type, and conversion to it from objects in memory."""
