"""The SVG elements of a position, which pictures, the static page and the live board all use."""
