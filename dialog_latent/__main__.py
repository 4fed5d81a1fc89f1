import sys

from dialog_latent.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
