"""What every reproduction shares: the shape of its findings, and how they are shown and saved."""
