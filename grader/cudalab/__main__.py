"""The entry point of the command."""

import signal


def main() -> None:
    # While modules load there is nothing to tidy up, and Python's own handler would print a traceback.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from cudalab import cli

    cli.main()


if __name__ == "__main__":
    main()
