"""The panel, the audit and their evidence."""
