"""The saved-model format. Use it through a method's `save` and `aif360_gansan.load`."""
