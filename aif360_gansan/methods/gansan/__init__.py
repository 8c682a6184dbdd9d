"""GANSan: a sanitizer trained against a discriminator that tries to read the group."""
