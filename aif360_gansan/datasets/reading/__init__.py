"""Users' files: first their cells as stored (`opening`), then what each column's cells mean (`kinds`)."""
