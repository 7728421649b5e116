# No model: code decides each criterion's `check`, and traces amounts, dates and quotations to the sources.
# These scores are not comparable with a panel's.
format_version: 1
judges: [offline]
auditor: offline
