"""Writing a changed cell just as its column writes the others, so that it does not stand out."""
