"""One file for each thing that a user can do. The command line and `Archive` both call these."""
