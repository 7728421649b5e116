"""Quotes, amounts and dates in running text, whatever their spelling."""
