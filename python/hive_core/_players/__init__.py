"""The one notion of a player, the one of a limit, and the UHP client that drives a program."""
