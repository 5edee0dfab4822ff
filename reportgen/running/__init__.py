"""How work is run: on this process and its helpers, with progress, cancelling and time limits."""
