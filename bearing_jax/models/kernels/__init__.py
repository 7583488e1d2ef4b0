"""The operations of `models.plain`, each in the form that is fastest on its platform.

XLA's CPU convolution, pooling and transposed products are slow, so a CPU has forms of its own.
"""
