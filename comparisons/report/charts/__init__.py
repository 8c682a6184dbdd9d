"""The charts of the HTML report, as inline SVG."""
