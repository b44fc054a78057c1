"""The live board, on which a game is played, studied and edited in a browser.

Python draws every position and decides every rule. The scripts in `assets/` only show what they are
given.
"""
