"""Where test positions come from: the rule cases, steered games and random set-ups."""
