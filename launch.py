"""Runs bearing_jax from a checkout. Installed, the same program is `bearing-jax`."""

import sys

from bearing_jax.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
