"""The algorithms, each written once for both front ends: arrays in, arrays out. Internal."""
