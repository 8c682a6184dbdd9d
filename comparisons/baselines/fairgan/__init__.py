"""FairGAN and a FairGAN+-style variant. They make up tables and cannot transform a row."""

from .generation import FairGAN, FairGANPlus

__all__ = ["FairGAN", "FairGANPlus"]
