"""One converter a format. Each has `read(data, out)`."""
