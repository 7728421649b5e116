"""Measure judges and auditors on work whose truth is known."""
