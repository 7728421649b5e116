"""A workbook in which a lawyer rules on verdicts and flags, and the import of those rulings."""
