"""Running trials in processes of their own, here or on a cluster."""
