"""What runs inside a worker process: one method on one fold, or on one point of a scaling curve."""
