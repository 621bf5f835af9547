import sys


def main() -> None:
    try:
        from indexer.cli.app import app, run
    except KeyboardInterrupt:
        sys.exit(130)
    run(app)


if __name__ == "__main__":
    main()
