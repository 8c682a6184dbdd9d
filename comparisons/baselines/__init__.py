"""What our methods are compared with, each as an AIF360 Transformer in a file of its own."""
