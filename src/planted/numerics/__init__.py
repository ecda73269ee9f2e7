"""Solvers and vector arithmetic that the families share."""
