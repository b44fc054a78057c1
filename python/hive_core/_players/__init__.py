"""What UHP, matches and `verify` share about players: limits, functions and other programs."""
