"""The program, as `boundtui` and as `python -m boundtui`."""

import gc
import sys


def run() -> None:
    # Imports and screen updates make many objects and little garbage, so frequent collections only slow them down.
    gc.set_threshold(100_000)
    from boundtui.cli import main

    code = main()
    gc.freeze()  # skips the collection at exit
    sys.exit(code)


if __name__ == "__main__":
    run()
