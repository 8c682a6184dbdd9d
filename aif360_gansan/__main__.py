"""`python -m aif360_gansan`."""

from .cli import main

if __name__ == "__main__":
    main()
