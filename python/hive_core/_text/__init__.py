"""Text for people to read: words for a game, and a position as a terminal shows it."""
