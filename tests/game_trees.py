"""Short ways to build and to read a game's variations."""


def vary(node, *moves, preface="", comments=None, marks=None):
    """Add a variation after `node`, with annotations by ply, and give its first node."""
    line = [node]
    for move in moves:
        line.append(line[-1].add(move))
    line[1].preface = preface
    for each in line[1:]:
        each.comment = (comments or {}).get(each.ply, "")
        each.marks = (marks or {}).get(each.ply, "")
    return line[1]


def variations(game):
    """For each ply of the main line that has any, the moves of the lines that replace it."""
    return {
        fork.ply + 1: [[node.move for node in first.line()] for first in fork.children[1:]]
        for fork in game.root.line()
        if len(fork.children) > 1
    }
