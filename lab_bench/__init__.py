"""Measure legal AI agents by the LAB-AA v1.1 method."""
